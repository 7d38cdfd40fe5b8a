"""Concentrations to index values and categories, by an index's table of breakpoints."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airahead.indices.averaging import Figure

Values = NDArray[np.float64]

# In float32 12.7 is 12.6999998, which must not be truncated to 12.6.
_ROUNDING_ERROR = 2e-6


@dataclass(frozen=True)
class Category:
    name: str
    low: int
    high: int
    meaning: str


@dataclass(frozen=True)
class Scale:
    """One column of an index's table. Below its first band it gives 0."""

    figure: Figure
    unit: float
    """The table's unit, in µg/m³."""
    decimals: int
    """Concentrations are truncated to this many."""
    bands: tuple[tuple[float, float] | None, ...]
    """Each category's lowest and highest concentration, or None where this column does not decide."""


@dataclass(frozen=True)
class Index:
    """The largest of the pollutants' sub-indices. A pollutant needs its first scale; a second can only raise it."""

    name: str
    categories: tuple[Category, ...]
    scales: tuple[Scale, ...]

    def sub_indices(self, figures: Mapping[Figure, ArrayLike]) -> dict[str, Values]:
        """Whole numbers for each pollutant whose figures [µg/m³] are given; NaN where the figure is NaN."""
        found = {}
        for pollutant in dict.fromkeys(scale.figure.variable for scale in self.scales):
            first, *further = (scale for scale in self.scales if scale.figure.variable == pollutant)
            if first.figure in figures:
                values = self._read(first, figures[first.figure])
                for scale in further:
                    values = np.maximum(values, np.nan_to_num(self._read(scale, figures.get(scale.figure, 0))))
                found[pollutant] = values
        return found

    def value(self, figures: Mapping[Figure, ArrayLike]) -> Values:
        """The index over the pollutants that have a figure; NaN where none has."""
        values = np.array(np.nan)
        for sub_index in self.sub_indices(figures).values():
            values = np.fmax(values, sub_index)
        return values

    def category(self, values: ArrayLike) -> NDArray[np.intp]:
        """Each value's position in `categories`; -1 for NaN."""
        lows = [category.low for category in self.categories]
        return np.digitize(np.nan_to_num(values, nan=-1), lows) - 1

    def _read(self, scale: Scale, concentrations: ArrayLike) -> Values:
        digit = 10**scale.decimals
        truncated = np.floor(np.asarray(concentrations, np.float64) / scale.unit * digit * (1 + _ROUNDING_ERROR))
        rows = [(band, category) for band, category in zip(scale.bands, self.categories, strict=True) if band]
        ends = np.round(np.ravel([band for band, _ in rows]) * digit)
        points = np.ravel([(category.low, category.high) for _, category in rows])
        values = np.interp(truncated, ends, points, left=0)
        # The top category's line goes on. A column that stops short of that category stays at its last value.
        if scale.bands[-1]:
            values += np.maximum(truncated - ends[-1], 0) * (points[-1] - points[-2]) / (ends[-1] - ends[-2])
        rounded: Values = np.floor(values + 0.5 + _ROUNDING_ERROR)
        return rounded
