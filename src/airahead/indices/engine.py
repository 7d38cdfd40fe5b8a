"""Concentrations to index values and categories, by an index's table of breakpoints."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, reduce
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airahead.data.panel import Floats
from airahead.data.units import UNITS
from airahead.data.variables import describe
from airahead.indices.averaging import Dates, Figure, Period
from airahead.records import record

Tone = Literal["teal", "green", "yellow", "orange", "red", "purple", "maroon"]
Mask = NDArray[np.bool_]

# In float32 12.7 is 12.6999998, which must not be truncated to 12.6.
_ROUNDING_ERROR = 1e-6


@record
class Category:
    name: str
    low: int
    high: int
    tone: Tone
    meaning: str = ""
    in_english: str = ""

    @property
    def wording(self) -> str:
        """For a sentence."""
        return f"{self.in_english} ({self.name})" if self.in_english else self.name.lower()

    @property
    def short(self) -> str:
        """For a narrow heading."""
        return self.name.replace("Unhealthy for Sensitive Groups", "Sensitive").removesuffix(" polluted")

    @property
    def key(self) -> str:
        """For a column's name."""
        return re.sub(r"\W+", "_", self.name.lower())


@record
class Scale:
    """One column of an index's table."""

    figure: Figure
    ends: tuple[float, ...]
    """The highest concentration in each band. A column that stops short of the table stays at its last value."""
    decimals: int = 0
    """Concentrations are first cut to this many."""
    unit: str = "ug/m3"
    first_band: int = 0
    """Where `ends` begin. Above 0, the column counts only beyond the first of them."""
    role: Literal["main", "raises", "takes over"] = "main"
    """A pollutant needs its main column. Another can raise it: always, or once the main one is past its ends."""
    since: date = date.min
    until: date = date.max
    """The first day on which it no longer holds."""

    @cached_property
    def size(self) -> float:
        """The table's unit in µg/m³, by the factor that the reader uses, so that ppb come back as they were read."""
        return next(unit.scale for unit in UNITS[self.figure.variable] if unit.name == self.unit)


@record
class Quorum:
    """The pollutants without which an index is not published."""

    wording: str
    met: Callable[[Mapping[str, Mask], Floats], Mask]
    """From where each of the index's pollutants has a sub-index, and the largest of them."""


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """The largest of the pollutants' sub-indices."""

    name: str
    categories: tuple[Category, ...]
    tops: tuple[int, ...]
    """The index at the upper end of each band."""
    scales: Mapping[Period, tuple[Scale, ...]]
    bands: Literal["apart", "joined", "flat"]
    """Apart: a band begins a digit and a point above the last, and is linear. Joined: bands share their ends, and
    values are rounded up. Flat: a band has one value, and the last has no upper end."""
    subject: str = "Air quality"
    """What the categories' names describe: low is good of pollution, and bad of quality."""
    cuts: Literal["nearest", "down", "up"] = "nearest"
    """How a concentration is cut to a scale's decimals. Up, to fine ones, gives what the uncut one would."""
    goes_on: bool = False
    """Beyond the table, the last band's line continues."""
    quorum: Quorum | None = None
    leads_above: int = -1
    """No leading pollutant is named up to this value."""
    revision: tuple[date, str] | None = None
    """A day on which the bands changed, and what to say of figures before it."""

    def __repr__(self) -> str:
        return f"<Index {self.name}>"

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(figure.variable for figure in self.figures("day")))

    @property
    def by_step(self) -> bool:
        """Whether it rates each reading, not each hour."""
        return not any(figure.hours for figure in self.figures("hour"))

    def figures(self, period: Period) -> list[Figure]:
        return [scale.figure for scale in self.scales[period]]

    def sub_indices(self, period: Period, figures: Mapping[Figure, ArrayLike], dates: Dates) -> dict[str, Floats]:
        """Whole numbers for each pollutant whose figures [µg/m³] are given; NaN where the figure is NaN.

        The local `dates`, which choose the bands, broadcast against the figures.
        """
        found: dict[str, Floats] = {}
        mains = {}
        for scale in self.scales[period]:
            pollutant = scale.figure.variable
            if scale.figure not in figures or (scale.role != "main" and pollutant not in found):
                continue
            if not (holds := (dates >= np.datetime64(scale.since)) & (dates < np.datetime64(scale.until))).any():
                continue
            values, earlier = self._read(scale, figures[scale.figure]), found.get(pollutant, np.float32(np.nan))
            if scale.role == "main":
                mains[pollutant] = scale
            else:
                if scale.role == "takes over":
                    main = mains[pollutant]
                    holds = holds & (self._digits(main, figures[main.figure]) > main.ends[-1] * 10**main.decimals)
                values = np.maximum(earlier, np.fmax(values, 0))
            found[pollutant] = values if holds.all() else np.where(holds, values, earlier)
        return found

    def published(self, sub_indices: Mapping[str, Floats]) -> Mask:
        """Where there is an index, and it rests on the pollutants that its standard asks for."""
        values = overall(sub_indices)
        present = {name: ~np.isnan(sub_indices.get(name, values * np.nan)) for name in self.variables}
        return ~np.isnan(values) & (self.quorum.met(present, values) if self.quorum else True)

    def category(self, values: ArrayLike) -> NDArray[np.intp]:
        """Each value's position in `categories`; -1 for NaN."""
        lows = [category.low for category in self.categories]
        return np.digitize(np.nan_to_num(values, nan=-1), lows) - 1

    def _digits(self, scale: Scale, concentrations: ArrayLike) -> Floats:
        """In units of the table's last digit."""
        nudge = 1 - _ROUNDING_ERROR if self.cuts == "up" else 1 + _ROUNDING_ERROR
        digits = np.asarray(concentrations, np.float32) * (10**scale.decimals / scale.size * nudge)
        whole: Floats = np.ceil(digits) if self.cuts == "up" else np.floor(digits + 0.5 * (self.cuts == "nearest"))
        return whole

    def _read(self, scale: Scale, concentrations: ArrayLike) -> Floats:
        values = _values_by_digit(self, scale)
        # NaN passes the first limit and is caught by the second.
        at = np.fmin(np.minimum(self._digits(scale, concentrations), len(values) - 2), len(values) - 1)
        return values.take(at.astype(np.intp), mode="clip")


def overall(sub_indices: Mapping[str, Floats]) -> Floats:
    """The largest of those that are not NaN."""
    return reduce(np.fmax, sub_indices.values()) if sub_indices else np.array(np.nan, np.float32)


@cache
def _values_by_digit(index: Index, scale: Scale) -> Floats:
    """The sub-index at every concentration that the table tells apart, then NaN. Looking up beats interpolating."""
    ends = np.rint(np.array(scale.ends) * 10**scale.decimals)
    tops = np.array(index.tops[scale.first_band :], float)
    goes_on = index.goes_on and len(ends) == len(tops)
    most = describe(scale.figure.variable).high / scale.size * 10**scale.decimals if goes_on else ends[-1] + 1
    digits = np.arange(most + 1)
    if index.bands == "flat":
        values = tops[np.searchsorted(ends, digits)]
    else:
        gap = int(index.bands == "apart")
        at, points = (np.column_stack([np.r_[0, up[:-1] + gap], up]).ravel() for up in (ends, tops[: len(ends)]))
        values = np.interp(digits, at, points)
        if goes_on:
            values += np.maximum(digits - at[-1], 0) * (points[-1] - points[-2]) / (at[-1] - at[-2])
        values = np.floor(values + 0.5 + 1e-9) if gap else np.ceil(values - 1e-9) + 0
    if scale.first_band:
        values[digits <= ends[0]] = 0
    return np.append(values, np.nan).astype(np.float32)
