"""Forecast: the quantiles issued at one origin, and sample paths through them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.dependence import Dependence
from airahead.data.drift import Drift
from airahead.data.panel import Floats, Panel
from airahead.data.quantiles import COLUMNS, MEDIAN, from_roots, to_roots, weights_at
from airahead.data.timeline import Timeline
from airahead.records import record

RECENT_DAYS = 7


@record
class Skill:
    """A model's mean absolute error beside persistence's, for one variable on the time held back from its fit."""

    variable: str
    cases: int
    mae: float
    persistence_mae: float


@dataclass(frozen=True, eq=False)
class Forecast:
    """What one model expects after one origin. A series that was not forecast is NaN throughout."""

    recent: Panel
    """The targets' measurements up to the origin, which is its last step."""
    mean: Floats
    """`[station, lead, variable]`"""
    quantiles: Floats
    """`[station, lead, variable, quantile]`"""
    dependence: Dependence
    model: str
    skill: tuple[Skill, ...] = ()
    notes: tuple[str, ...] = ()
    drift: Drift | None = None
    """The recent errors that the intervals follow. Given to the next forecast, it spares scoring them again."""

    @property
    def stations(self) -> tuple[str, ...]:
        return self.recent.stations

    @property
    def variables(self) -> tuple[str, ...]:
        return self.recent.variables

    @cached_property
    def timeline(self) -> Timeline:
        """Index 0 is the origin and index n is lead n."""
        return self.recent.timeline.shifted(len(self.recent) - 1)

    @property
    def origin(self) -> datetime:
        """The start of the last interval that the model saw."""
        return self.timeline.start

    @property
    def leads(self) -> int:
        return int(self.mean.shape[1])

    @property
    def horizon(self) -> timedelta:
        return self.leads * self.timeline.step

    @property
    def median(self) -> Floats:
        return self.quantiles[..., MEDIAN]

    @property
    def latest(self) -> Floats:
        """`[station, variable]`: the last reading in the 24 hours up to the origin."""
        latest: Floats = self.recent.latest(np.array([len(self.recent) - 1]))[0]
        return latest

    def of_stations(self, positions: NDArray[np.intp]) -> "Forecast":
        names = tuple(self.stations[position] for position in positions)
        recent = replace(self.recent, values=self.recent.values[:, positions], stations=names)
        return replace(self, recent=recent, mean=self.mean[positions], quantiles=self.quantiles[positions])

    @cached_property
    def table(self) -> pl.DataFrame:
        """`origin, time, station, variable, mean, q05 ... q95`, a row for each series and lead."""
        origins = np.zeros(1, np.int64)
        return forecast_table(
            self.timeline, origins, self.stations, self.variables, self.mean[None], self.quantiles[None]
        )

    def paths(self, count: int = 500, *, seed: int = 0, stations: slice = slice(None)) -> Floats:
        """`[station, path, lead, variable]` possible futures, for figures that span several hours or pollutants.

        Every station gets the same draws, so paths say nothing about how stations vary together.
        """
        draws = self.draws(count, seed)
        by_variable = [self.paths_of(column, draws, stations) for column in range(len(self.variables))]
        return np.stack(by_variable, axis=-1).transpose(1, 2, 0, 3)

    def draws(self, count: int, seed: int) -> Floats:
        """`[variable, lead, quantile, path]`: the weights that turn any station's quantiles into paths."""
        return np.ascontiguousarray(weights_at(self.dependence.draw(count, self.leads, seed)).transpose(2, 1, 3, 0))

    def paths_of(self, column: int, draws: Floats, stations: slice) -> Floats:
        """`[lead, station, path]` for one variable."""
        name = self.variables[column : column + 1]
        roots = to_roots(self.quantiles[stations, :, column], name)
        return from_roots(roots.swapaxes(0, 1) @ draws[column], name)


def forecast_table(
    timeline: Timeline,
    origins: NDArray[np.int64],
    stations: Sequence[str],
    variables: Sequence[str],
    mean: Floats,
    quantiles: Floats,
    **more: Floats,
) -> pl.DataFrame:
    """Arrays `[origin, station, lead, variable]` as rows, leaving out the series that were not forecast."""
    leads = mean.shape[2]
    origin, station, variable = np.nonzero(np.isfinite(mean[:, :, 0]))
    arrays = {"mean": mean, **{name: quantiles[..., rank] for rank, name in enumerate(COLUMNS)}, **more}
    times = timeline.at(np.arange(origins[0], origins[-1] + leads + 1))
    position = origins[origin] - origins[0]
    return pl.DataFrame(
        [
            times.gather(position.repeat(leads)).alias("origin"),
            times.gather((position[:, None] + np.arange(1, leads + 1)).ravel()),
            pl.Series("station", stations, pl.String).gather(station.repeat(leads)),
            pl.Series("variable", variables, pl.String).gather(variable.repeat(leads)),
            *(
                pl.Series(name, array[origin, station, :, variable].ravel(), nan_to_null=True)
                for name, array in arrays.items()
            ),
        ]
    )
