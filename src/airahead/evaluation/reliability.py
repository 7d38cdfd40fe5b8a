"""Whether the daily figures can be taken at their word: stated chances and ranges against what was measured."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.evaluation.results import Backtest
from airahead.indices import US_AQI, WHO_GUIDELINES
from airahead.indices.averaging import Days
from airahead.indices.outlook import FIGURES, daily_outlook

_PATHS = 100
_BINS = 10
# Origins are thinned to about this many forecast values in all, but stay within these bounds.
_VALUES, _ORIGINS = 500_000, (20, 400)
_AQI = "aqi"
_COLUMNS = ("low", "median", "high", "stated", "measured", "persistence", "repeat")


@dataclass(frozen=True, eq=False)
class DailyReliability:
    """A case is a station and day, from one origin, that was both forecast and measured.

    There are two baselines: `persistence` holds the last reading, and `repeat` plays the last 24 hours again.
    """

    origins: int
    """How many of the backtest's origins were checked."""
    guidelines: pl.DataFrame
    """`variable, cases, base_rate, brier, persistence_brier, repeat_brier, base_rate_brier, coverage80`"""
    guideline_bins: pl.DataFrame
    """`low, high, cases, stated, observed`: the chances of passing a guideline, pollutants pooled."""
    aqi: pl.DataFrame
    """`cases, right, persistence_right, repeat_right, coverage80`: how often the category was right, if any."""
    category_bins: pl.DataFrame
    """Like `guideline_bins`, for the chance given to the AQI's category."""


def daily_reliability(backtest: Backtest) -> DailyReliability:
    """Check `daily_outlook` from origins spread evenly over the backtest."""
    count = min(int(np.clip(_VALUES // backtest.mean[0].size, *_ORIGINS)), len(backtest.origins))
    numbers = np.linspace(0, len(backtest.origins) - 1, count).round().astype(int)
    found = [case for number in numbers.tolist() for case in _cases(backtest, number).items()]
    rows = np.vstack([np.empty((0, len(_COLUMNS))), *(rows for _, rows in found)])
    variables = pl.Series("variable", [name for name, rows in found for _ in rows], pl.String)
    cases = pl.DataFrame(rows, _COLUMNS, orient="row").with_columns(variables).drop_nans()
    covered = pl.col("measured").is_between("low", "high").mean()

    levels = {figure.variable: level for figure, level in WHO_GUIDELINES.items()}
    level = pl.col("variable").replace_strict(levels, return_dtype=pl.Float64)
    chances = cases.filter(pl.col("variable") != _AQI).with_columns(
        (pl.col("persistence", "repeat") > level).cast(pl.Float64), happened=pl.col("measured") > level
    )
    happened = pl.col("happened").cast(pl.Float64)
    guidelines = chances.group_by("variable").agg(
        cases=pl.len(),
        base_rate=happened.mean(),
        brier=((pl.col("stated") - happened) ** 2).mean(),
        **{f"{name}_brier": ((pl.col(name) - happened) ** 2).mean() for name in ("persistence", "repeat")},
        base_rate_brier=happened.var(ddof=0),
        coverage80=covered,
    )

    aqi = cases.filter(variable=_AQI)
    truth = US_AQI.category(aqi["measured"])
    guesses = {"right": "median", "persistence_right": "persistence", "repeat_right": "repeat"}
    aqi = aqi.with_columns(pl.Series(name, US_AQI.category(aqi[guess]) == truth) for name, guess in guesses.items())
    return DailyReliability(
        count,
        guidelines.sort(pl.col("variable").cast(pl.Enum(list(levels)))),
        _bins(chances, "happened"),
        aqi.select(pl.len().alias("cases"), pl.col(*guesses).mean(), coverage80=covered).filter(pl.col("cases") > 0),
        _bins(aqi, "right"),
    )


def _cases(backtest: Backtest, number: int) -> dict[str, Floats]:
    """What was stated at one origin beside what came, as rows of `_COLUMNS` for each guideline and the AQI."""
    forecast = backtest.forecast_at(number)
    outlook = daily_outlook(forecast, _PATHS, seed=number)
    days = Days(forecast.recent, forecast.leads)
    observed = np.where(np.isnan(forecast.mean), np.nan, backtest.observed[number])
    measured = days.figures(FIGURES, observed[:, None])
    baselines = days.figures(FIGURES, _baselines(forecast, backtest.persistence[number]))
    cases = {
        figure.variable: _rows(levels, outlook.chances[figure], measured[figure], baselines[figure])
        for figure, levels in outlook.levels.items()
    }
    if sub_indices := US_AQI.sub_indices(measured):
        # An AQI that lacks one of the forecast's pollutants is another quantity, and would read too low.
        whole = sum(~np.isnan(values) for values in sub_indices.values()) == outlook.rests_on.sum(2, keepdims=True)
        aqi = np.where(whole, US_AQI.value(measured), np.nan)
        cases[_AQI] = _rows(outlook.aqi, outlook.category_chance, aqi, US_AQI.value(baselines))
    return cases


def _baselines(forecast: Forecast, latest: Floats) -> Floats:
    """Two paths: the last reading held, and the last 24 hours repeated with that reading in their gaps."""
    recent, day = forecast.recent, forecast.timeline.steps_per_day
    repeated = recent.between(len(recent) - day, len(recent)).values[np.arange(forecast.leads) % day].swapaxes(0, 1)
    held = np.broadcast_to(latest[:, None], repeated.shape)
    paths = np.stack([held, np.where(np.isnan(repeated), held, repeated)], axis=1)
    return np.where(np.isnan(forecast.mean[:, None]), np.nan, paths)


def _rows(*by_station_and_day: ArrayLike) -> Floats:
    return np.dstack(by_station_and_day).reshape(-1, len(_COLUMNS))


def _bins(cases: pl.DataFrame, outcome: str) -> pl.DataFrame:
    # Rounded first, as 0.7 is a little less in float32.
    number = (pl.col("stated") * _BINS).round(3).floor().clip(upper_bound=_BINS - 1)
    return (
        cases.group_by(low=number / _BINS, high=(number + 1) / _BINS)
        .agg(cases=pl.len(), stated=pl.mean("stated"), observed=pl.mean(outcome))
        .sort("low")
    )
