"""Panel: readings on a regular grid."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from airahead.data.timeline import Timeline
from airahead.records import record

Floats = NDArray[np.float32]

_CELLS_AT_ONCE = 500_000


@record(eq=False)
class Panel:
    """`values[time, station, variable]`, NaN where nothing was measured. Panels may share them, so never write."""

    values: Floats
    timeline: Timeline
    stations: tuple[str, ...]
    variables: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def between(self, start: int, stop: int) -> "Panel":
        """Steps `start` to `stop`; those outside the grid are unmeasured."""
        if (start, stop) == (0, len(self)):
            return self
        values = np.full((stop - start, *self.values.shape[1:]), np.nan, np.float32)
        first, last = max(start, 0), min(stop, len(self))
        if first < last:
            values[first - start : last - start] = self.values[first:last]
        return replace(self, values=values, timeline=self.timeline.shifted(start))

    def select(self, variables: Sequence[str]) -> "Panel":
        """These variables in this order; one that the panel lacks is unmeasured."""
        if tuple(variables) == self.variables:
            return self
        present = [self.variables.index(name) if name in self.variables else 0 for name in variables]
        values = np.take(self.values, np.array(present, np.intp), axis=2)
        values[:, :, [name not in self.variables for name in variables]] = np.nan
        return replace(self, values=values, variables=tuple(variables))

    def by_station(self, variables: Sequence[str]) -> Floats:
        """What `select` gives, as a new `[station, time, variable]` array."""
        values = np.empty((len(self.stations), len(self), len(variables)), np.float32)
        size = _CELLS_AT_ONCE // max(len(self) * len(self.variables), 1) + 1
        for start in range(0, len(values), size):
            part = replace(self, values=self.values[:, start : start + size].swapaxes(0, 1))
            values[start : start + size] = part.select(variables).values
        return values

    def at(self, stations: Collection[str] | None) -> "Panel":
        """With every other station unmeasured; None keeps all."""
        if stations is None or set(stations) >= set(self.stations):
            return self
        kept = np.isin(self.stations, list(stations))
        return replace(self, values=np.where(kept[:, None], self.values, np.nan))

    def latest(self, origins: NDArray[np.int64]) -> Floats:
        """`[origin, station, variable]`: the last reading in the 24 hours up to each origin, or NaN.

        This is persistence, and a series is forecast from an origin exactly when it has one.
        """
        latest = self.values[origins]
        for age in range(1, self.timeline.steps_per_day):
            origin, station, variable = np.nonzero(np.isnan(latest) & (origins >= age)[:, None, None])
            latest[origin, station, variable] = self.values[origins[origin] - age, station, variable]
        return latest

    def any_measured(self, *axes: int) -> NDArray[np.bool_]:
        """Whether anything was measured along these axes."""
        gaps = np.isnan(self.values)
        if axes == (2,):  # NumPy is slow to reduce a short last axis.
            gaps, axes = np.ascontiguousarray(np.moveaxis(gaps, 2, 0)), (0,)
        return ~np.asarray(gaps.all(axis=axes))

    def completeness(self) -> NDArray[np.float64]:
        """`[station, variable]`: the share of the steps that were measured."""
        shares: NDArray[np.float64] = (~np.isnan(self.values)).mean(axis=0)
        return shares

    def measured_steps(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.any_measured(1, 2))
