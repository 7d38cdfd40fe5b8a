"""What a forecast says of each day and hour: an index, and the chance of passing the WHO guidelines."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from airahead.data.durations import HOUR
from airahead.data.forecasts import Forecast
from airahead.data.gridding import COMPLETENESS
from airahead.data.panel import Floats
from airahead.indices.averaging import Calendar, Figure, Period
from airahead.indices.engine import Index, overall
from airahead.indices.tables.us import US_AQI
from airahead.indices.tables.who import WHO_GUIDELINES
from airahead.records import record
from airahead.threads import one_thread

_RANGE = np.array([0.1, 0.5, 0.9])
# Today so far, and the start of a window that ends in its first hour.
_LEAD_IN = 32 * HOUR
# Stations are taken a few at a time, so that one variable's paths stay in the processor's cache.
_BLOCK_VALUES = 100_000
# Very many leads get fewer paths, to bound the memory.
_MOST_DRAWS, _LEAST_PATHS = 3_000_000, 100


@record(eq=False)
class Ratings:
    """An index over some periods. Arrays are `[station, period]` in the forecast's order, NaN or -1 without one."""

    index: Index
    aqi: Floats
    """`[station, period, range]`: the 10 % quantile, the median and the 90 % quantile."""
    chances: Floats
    """`[station, period, category]`"""
    leading: NDArray[np.intp]
    """The position, in the forecast's variables, of the pollutant that most often sets the index."""
    rests_on: NDArray[np.bool_]
    """`[station, period, variable]`: the pollutants that the index takes in."""

    @cached_property
    def category(self) -> NDArray[np.intp]:
        """The median's position in the index's categories."""
        return self.index.category(self.aqi[..., 1])

    @cached_property
    def category_chance(self) -> Floats:
        return np.take_along_axis(self.chances, self.category[..., None], axis=-1)[..., 0]

    @cached_property
    def worse_chance(self) -> Floats:
        """Of a category above the median's."""
        worse: Floats = (self.chances * (np.arange(self.chances.shape[-1]) > self.category[..., None])).sum(axis=-1)
        return worse


@record(eq=False)
class Outlook:
    index: Index
    calendar: Calendar
    ratings: dict[Period, Ratings]
    levels: dict[Figure, Floats]
    """`[station, day, range]` in µg/m³, for each figure in `WHO_GUIDELINES` that the forecast allows."""
    chances: dict[Figure, Floats]
    """`[station, day]`: of passing the guideline, for the same figures."""

    @property
    def daily(self) -> Ratings:
        return self.ratings["day"]


@one_thread()
def outlook_of(
    forecast: Forecast, index: Index = US_AQI, *, hourly: bool = False, paths: int = 500, seed: int = 0
) -> Outlook:
    """Work out every figure on each sample path, joined to the hours already measured, and summarise."""
    calendar = Calendar(
        forecast.timeline, range(1, forecast.leads + 1), _lead_in(forecast), 1, COMPLETENESS, index.by_step
    )
    wanted: dict[Period, list[Figure]] = {"day": [*WHO_GUIDELINES, *index.figures("day")]}
    if hourly:
        wanted["hour"] = index.figures("hour")
    stations, days = len(forecast.stations), len(calendar.days)
    guided = [figure for figure in calendar.possible("day", WHO_GUIDELINES) if figure.variable in forecast.variables]
    outlook = Outlook(
        index,
        calendar,
        {period: _blank(index, stations, len(calendar.starts[period]), len(forecast.variables)) for period in wanted},
        levels={figure: np.empty((stations, days, 3), np.float32) for figure in guided},
        chances={figure: np.empty((stations, days), np.float32) for figure in guided},
    )
    needed = {figure.variable for period, figures in wanted.items() for figure in calendar.possible(period, figures)}
    if not (columns := [column for column, name in enumerate(forecast.variables) if name in needed]):
        return outlook
    paths = min(paths, max(_MOST_DRAWS // forecast.mean[0].size, _LEAST_PATHS))
    draws, size = forecast.draws(paths, seed), max(_BLOCK_VALUES // (paths * forecast.leads), 1)
    for first in range(0, stations, size):
        block = slice(first, first + size)
        series = joined(forecast, {at: forecast.paths_of(at, draws, block) for at in columns}, block)
        for period, ratings in outlook.ratings.items():
            figures = calendar.figures(period, wanted[period], series)
            sub_indices = index.sub_indices(period, figures, calendar.clocks[period][:, None, None])
            _summarise(sub_indices, forecast.variables, ratings, block)
            for figure in guided if period == "day" else ():
                values = figures[figure]
                outlook.levels[figure][block] = _range(values)
                outlook.chances[figure][block] = _chance(values > WHO_GUIDELINES[figure], values)
    return outlook


def joined(forecast: Forecast, futures: Mapping[int, Floats], stations: slice = slice(None)) -> dict[str, Floats]:
    """For an outlook's calendar: each variable's measurements, then its `futures[column][lead, station, path]`.

    A series that was not forecast is left out altogether.
    """
    lead_in, series = _lead_in(forecast), {}
    past = forecast.recent.values[-lead_in:, stations]
    for column, ahead in futures.items():
        series[forecast.variables[column]] = values = np.empty((lead_in + len(ahead), *ahead.shape[1:]), np.float32)
        values[: lead_in - len(past)] = np.nan
        values[lead_in - len(past) : lead_in], values[lead_in:] = past[:, :, column, None], ahead
        values[:, np.isnan(forecast.mean[stations, 0, column])] = np.nan
    return series


def _lead_in(forecast: Forecast) -> int:
    return -(-_LEAD_IN // forecast.timeline.step)


def _blank(index: Index, stations: int, periods: int, variables: int) -> Ratings:
    return Ratings(
        index,
        aqi=np.full((stations, periods, 3), np.nan, np.float32),
        chances=np.full((stations, periods, len(index.categories)), np.nan, np.float32),
        leading=np.full((stations, periods), -1),
        rests_on=np.zeros((stations, periods, variables), bool),
    )


def _summarise(sub_indices: Mapping[str, Floats], variables: tuple[str, ...], ratings: Ratings, block: slice) -> None:
    if not sub_indices:
        return
    index, aqi = ratings.index, overall(sub_indices)
    ratings.aqi[block] = ranges = _range(aqi)
    reaching = np.stack([_count(aqi >= category.low) for category in index.categories], axis=-1)
    shares = -np.diff(reaching, append=0) / aqi.shape[-1]
    ratings.chances[block] = np.where(np.isnan(ranges[..., :1]), np.nan, shares)
    columns = np.array([variables.index(name) for name in sub_indices])
    leading = np.argmax([_count(values == aqi) for values in sub_indices.values()], axis=0)
    ratings.leading[block] = np.where(ranges[..., 1] > index.leads_above, columns[leading], -1)
    for column, values in zip(columns, sub_indices.values(), strict=True):
        ratings.rests_on[block, :, column] = ~np.isnan(values[..., 0].T)


def _range(values: Floats) -> Floats:
    """Order statistics rather than interpolation, so that an index stays a whole number."""
    count = values.shape[-1]
    return np.sort(values)[..., np.clip(np.rint(_RANGE * (count + 1)), 1, count).astype(int) - 1].swapaxes(0, 1)


def _count(happens: NDArray[np.bool_]) -> NDArray[np.int64]:
    """`[station, period]`: the paths on which it happens. Counting packed bits is several times faster than a sum."""
    counts: NDArray[np.int64] = np.bitwise_count(np.packbits(happens, axis=-1)).sum(axis=-1, dtype=np.int64).T
    return counts


def _chance(happens: NDArray[np.bool_], values: Floats) -> NDArray[np.float64]:
    return np.where(np.isnan(values[..., 0].T), np.nan, _count(happens) / values.shape[-1])
