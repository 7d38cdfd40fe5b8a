"""What a forecast says of each day: the US AQI and the chance of passing the WHO guidelines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.indices.averaging import Day, Days, Figure
from airahead.indices.us import US_AQI
from airahead.indices.who import WHO_GUIDELINES

FIGURES = (*WHO_GUIDELINES, *(scale.figure for scale in US_AQI.scales))

_RANGE = np.array([0.1, 0.5, 0.9])
# Paths are drawn for some stations at a time, and in batches when they are long. Both limits count values.
_BLOCK, _BATCH = 8_000_000, 1_000_000


@dataclass(frozen=True, eq=False)
class DailyOutlook:
    """Arrays are `[station, day]` in the forecast's order, and NaN (or -1) where a day is left out.

    A `range` axis holds the 10 % quantile, the median and the 90 % quantile.
    """

    days: tuple[Day, ...]
    aqi: Floats
    """`[station, day, range]`"""
    category: NDArray[np.intp]
    """The median's position in `US_AQI.categories`."""
    category_chance: Floats
    worse_chance: Floats
    """Of a category above the median's."""
    leading: NDArray[np.intp]
    """The position, in the forecast's variables, of the pollutant that most often sets the AQI."""
    rests_on: NDArray[np.bool_]
    """`[station, day, variable]`: the pollutants that the AQI takes in."""
    levels: dict[Figure, Floats]
    """`[station, day, range]` in µg/m³, for each figure in `WHO_GUIDELINES` that the forecast allows."""
    chances: dict[Figure, Floats]
    """Of passing the guideline, for the same figures."""


def daily_outlook(forecast: Forecast, paths: int = 500, seed: int = 0) -> DailyOutlook:
    """Work out every figure on each sample path, today's from the hours already measured as well, and summarise."""
    days = Days(forecast.recent, forecast.leads)
    shape = len(forecast.stations), len(days.days)
    guided = days.possible(WHO_GUIDELINES)
    outlook = DailyOutlook(
        days.days,
        aqi=np.full((*shape, 3), np.nan, np.float32),
        category=np.full(shape, -1),
        category_chance=np.full(shape, np.nan, np.float32),
        worse_chance=np.full(shape, np.nan, np.float32),
        leading=np.full(shape, -1),
        rests_on=np.zeros((*shape, len(forecast.variables)), bool),
        levels={figure: np.empty((*shape, 3), np.float32) for figure in guided},
        chances={figure: np.empty(shape, np.float32) for figure in guided},
    )
    size = max(_BLOCK // (paths * forecast.mean[0].size), 1)
    for first in range(0, shape[0] if days.possible(FIGURES) else 0, size):
        block = slice(first, first + size)
        figures = _figures_on_paths(forecast, days, block, paths, seed)
        for figure in guided:
            values = figures[figure]
            outlook.levels[figure][block] = _range(values)
            outlook.chances[figure][block] = _chance(values > WHO_GUIDELINES[figure], values)
        _summarise_aqi(figures, forecast.variables, outlook, block)
    return outlook


def _figures_on_paths(forecast: Forecast, days: Days, block: slice, paths: int, seed: int) -> dict[Figure, Floats]:
    counts = [len(part) for part in np.array_split(range(paths), -(-paths * forecast.mean[0].size // _BATCH))]
    batches = [
        days.figures(FIGURES, forecast.paths(count, seed=seed * len(counts) + number, stations=block), block)
        for number, count in enumerate(counts)
    ]
    return {figure: np.concatenate([batch[figure] for batch in batches], axis=-1) for figure in batches[0]}


def _summarise_aqi(
    figures: dict[Figure, Floats], variables: tuple[str, ...], outlook: DailyOutlook, block: slice
) -> None:
    if not (by_pollutant := US_AQI.sub_indices(figures)):
        return
    columns = np.array([variables.index(name) for name in by_pollutant])
    sub_indices = np.stack(list(by_pollutant.values()), axis=2).astype(np.float32)
    aqi = np.fmax.reduce(sub_indices, axis=2)
    outlook.aqi[block] = _range(aqi)
    outlook.category[block] = category = US_AQI.category(outlook.aqi[block, :, 1])
    above = US_AQI.category(aqi) - category[..., None]
    outlook.category_chance[block], outlook.worse_chance[block] = _chance(above == 0, aqi), _chance(above > 0, aqi)
    leading = (sub_indices == aqi[:, :, None]).sum(axis=-1).argmax(axis=-1)
    outlook.leading[block] = np.where(category < 0, -1, columns[leading])
    outlook.rests_on[block, :, columns] = ~np.isnan(sub_indices[..., 0])


def _range(values: Floats) -> Floats:
    """Order statistics rather than interpolation, so that an index stays a whole number."""
    count = values.shape[-1]
    return np.sort(values)[..., np.clip(np.rint(_RANGE * (count + 1)), 1, count).astype(int) - 1]


def _chance(happens: NDArray[np.bool_], values: Floats) -> Floats:
    return np.where(np.isnan(values[..., 0]), np.nan, happens.mean(axis=-1, dtype=np.float32))
