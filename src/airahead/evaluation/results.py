"""Backtest: forecasts from many origins, beside what was then measured."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.dependence import Dependence
from airahead.data.forecasts import RECENT_DAYS, Forecast, forecast_table
from airahead.data.panel import Floats, Panel
from airahead.data.variables import glossary_order
from airahead.errors import InputError
from airahead.evaluation.objectives import fairmode_scores
from airahead.evaluation.reliability import Reliability, alike_origins, check_outlooks
from airahead.indices import US_AQI, Index
from airahead.scores.events import days_above
from airahead.scores.measures import score

WeatherSource = Literal["none", "forecast", "observed"]

# For `reliability`, origins are thinned to about this many forecast values in all, but stay within these bounds.
_VALUES, _ORIGINS = 2_000_000, (20, 400)


@dataclass(frozen=True, eq=False)
class Backtest:
    """One model's forecasts over a test period. A series that was not forecast from an origin is NaN there."""

    measured: Panel
    """The targets, over the whole history."""
    origins: NDArray[np.int64]
    """Indices into `measured`."""
    mean: Floats
    """`[origin, station, lead, variable]`"""
    quantiles: Floats
    """`[origin, station, lead, variable, quantile]`"""
    dependence: Dependence
    model: str
    weather: WeatherSource = "none"
    """With `observed`, every score is an upper bound on what a real weather forecast would give."""
    notes: tuple[str, ...] = ()
    index: Index | None = None
    """The one asked for, which is scored by hour as well as by day. Without one, the days of the US AQI are."""

    @cached_property
    def observed(self) -> Floats:
        """Shaped like `mean`; NaN where nothing was measured."""
        leads = np.arange(1, self.mean.shape[2] + 1)
        return self.measured.values[self.origins[:, None] + leads].transpose(0, 2, 1, 3)

    @cached_property
    def persistence(self) -> Floats:
        """`[origin, station, variable]`"""
        return self.measured.latest(self.origins)

    @property
    def is_finite(self) -> bool:
        """Whether every series that was due has a forecast, and none ran to infinity."""
        return bool(np.isfinite(self.mean.swapaxes(2, 3)[~np.isnan(self.persistence)]).all())

    @property
    def table(self) -> pl.DataFrame:
        """The forecast table with `observed`."""
        return self.cases.drop("persistence")

    def scores(self, *by: Literal["lead", "day", "station"]) -> pl.DataFrame:
        """Every measure by variable, and further by `lead` (in steps), `day` (of lead, from 1) or `station`."""
        if unknown := set(by) - {"lead", "day", "station"}:
            raise InputError(f"Scores cannot be split by {', '.join(unknown)}. Choose from lead, day and station.")
        if not by:
            return self._overall
        lead = pl.int_range(pl.len(), dtype=pl.Int32) % self.mean.shape[2]
        splits = {"lead": lead + 1, "day": lead // self.measured.timeline.steps_per_day + 1}
        return self._score(self.cases.with_columns(**{name: splits[name] for name in by if name in splits}), *by)

    @property
    def relative_mae(self) -> float:
        """The median's MAE over persistence's with stations pooled, averaged over variables."""
        return self._average("relative_mae")

    @property
    def coverage(self) -> float:
        """The share of measured values within the 80 % interval, averaged over variables."""
        return self._average("coverage80")

    @cached_property
    def reliability(self) -> Reliability:
        """The outlooks' categories, chances and ranges against what came, from origins spread evenly over the test."""
        count = min(int(np.clip(_VALUES // self.mean[0].size, *_ORIGINS)), len(self.origins))
        # No day lies mostly within a shorter horizon.
        if not self.index and 2 * self.mean.shape[2] < self.measured.timeline.steps_per_day:
            count = 0
        numbers = np.linspace(0, len(self.origins) - 1, count).round().astype(int)
        index = self.index or US_AQI
        groups = alike_origins(self.measured.timeline, self.origins[numbers], self.mean.shape[2], index)
        tested = ([(self.forecast_at(at), self.observed[at]) for at in numbers[group]] for group in groups)
        return check_outlooks(tested, index, hourly=self.index is not None)

    @property
    def events(self) -> pl.DataFrame:
        """POD, FAR, CSI and Brier score, beside persistence's, for the index's categories and the WHO guidelines."""
        return self.reliability.events

    @cached_property
    def fairmode(self) -> pl.DataFrame:
        """`variable, day, stations, mqi, persistence_mqi, assessment_mqi, met`: FAIRMODE's indicator, all stations."""
        return fairmode_scores(self.measured, self.origins, self.mean)

    def days_above(self, variable: str, level: float, *by: Literal["day", "station"]) -> pl.DataFrame:
        """POD, FAR and CSI, beside persistence's, for daily means above a level of your own."""
        return days_above(self.cases, variable, level, *by, timezone=self.measured.timeline.timezone)

    def forecast_at(self, number: int) -> Forecast:
        """The forecast from one of `origins`."""
        stop = int(self.origins[number]) + 1
        recent = self.measured.between(stop - RECENT_DAYS * self.measured.timeline.steps_per_day, stop)
        return Forecast(recent, self.mean[number], self.quantiles[number], self.dependence, self.model)

    @cached_property
    def cases(self) -> pl.DataFrame:
        """`table` with `persistence`."""
        panel = self.measured
        return forecast_table(
            panel.timeline,
            self.origins,
            panel.stations,
            panel.variables,
            self.mean,
            self.quantiles,
            observed=self.observed,
            persistence=np.broadcast_to(self.persistence[:, :, None], self.mean.shape),
        )

    @cached_property
    def _overall(self) -> pl.DataFrame:
        return self._score(self.cases)

    def _score(self, cases: pl.DataFrame, *by: str) -> pl.DataFrame:
        order = pl.Enum(sorted(self.measured.variables, key=glossary_order))
        return score(cases.cast({"variable": order}), "variable", *by).cast({"variable": pl.String})

    def _average(self, measure: str) -> float:
        return float(self._overall.select(pl.col(measure).mean().fill_null(np.nan)).item())
