"""The newest readings in memory, series by series, so that a forecast need not read them from the file."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airahead.data.durations import HOUR, MICROSECOND
from airahead.service.store.columns import Columns

_RAW_MICROS, _RAW_INTERVALS = 3 * HOUR // MICROSECOND, 12


class Grain(NamedTuple):
    """How a series is condensed."""

    length: int
    variable: str


class Extent(NamedTuple):
    readings: int
    first: int
    last: int


class Recent:
    """Times are microseconds. `condense` bounds the memory, however often a logger reports."""

    def __init__(self) -> None:
        self._series = defaultdict[int, tuple["array[int]", "array[float]"]](lambda: (array("q"), array("d")))
        self._grains: dict[int, Grain] = {}
        self._crowded_from: dict[int, int] = {}
        self._means_until: dict[int, int] = {}
        self.outdated: dict[int, int] = {}
        """Series whose means no longer hold, and from when. Only the file can put them right."""

    def set_grains(self, grains: Mapping[int, Grain]) -> None:
        for series, grain in grains.items():
            if self._grains.get(series) != grain:
                self._grains[series], self._crowded_from[series] = grain, 0
                if series in self._means_until:
                    self.outdated[series] = 0

    def add(self, rows: Iterable[tuple[int, int, float]]) -> None:
        """`series, time, value`, in any order. A value replaces that of the same time."""
        for series, time, value in rows:
            times, values = self._series[series]
            if series in self._means_until and time < self._means_until[series]:
                self.outdated[series] = min(time, self.outdated.get(series, time))
            elif not times or time > times[-1]:
                if times and series not in self._crowded_from:
                    self._notice(series, time, times[-1])
                times.append(time)
                values.append(value)
            elif times[position := bisect_left(times, time)] == time:
                values[position] = value
            else:
                self._notice(series, time, times[position])
                self._notice(series, time, times[position - 1])
                times.insert(position, time)
                values.insert(position, value)

    def _notice(self, series: int, time: int, neighbour: int) -> None:
        if (grain := self._grains.get(series)) and time // grain.length == neighbour // grain.length:
            self._crowded_from[series] = min(time, self._crowded_from.get(series, time))

    def replace(self, series: Sequence[int], since: int, columns: Columns) -> None:
        """These columns take the place of all that their series hold from `since` on, a round time."""
        counts, new_times, new_values = columns
        ends = counts.cumsum()
        for one, start, stop in zip(series, (ends - counts).tolist(), ends.tolist(), strict=True):
            times, values = self._series[one]
            first = bisect_left(times, since)
            del times[first:], values[first:]
            times.frombytes(new_times[start:stop].tobytes())
            values.frombytes(new_values[start:stop].tobytes())
            self.outdated.pop(one, None)
            if not first or self._crowded_from.get(one, 0) >= since:
                self._crowded_from.pop(one, None)
        owner = np.repeat(series, counts)
        intervals = new_times // np.repeat([self._grains[one].length for one in series], counts)
        for one in np.unique(owner[1:][(np.diff(intervals) == 0) & (np.diff(owner) == 0)]).tolist():
            self._crowded_from.setdefault(one, since)

    def condense(self, newest: int, until: int) -> None:
        """Before `until`, readings that share an interval become one, stamped with its start. The newest stay raw."""
        for series, since in list(self._crowded_from.items()):
            length, variable = self._grains[series]
            before = min(until, newest - max(_RAW_MICROS, _RAW_INTERVALS * length)) // length * length
            if since >= before:
                continue
            times, values = self._series[series]
            part = slice(bisect_left(times, since - since % length), bisect_left(times, before))
            stamps = np.array(times[part.start :], np.int64)
            intervals, count = stamps // length, part.stop - part.start
            starts, first, counts = np.unique(intervals[:count] * length, return_index=True, return_counts=True)
            if len(starts) < count:
                values[part] = array("d", _merged(variable, np.array(values[part]), first, counts).tobytes())
                times[part] = array("q", np.where(counts > 1, starts, stamps[first]).tobytes())
                self._means_until[series] = max(int(starts[-1]) + length, self._means_until.get(series, 0))
            if (np.diff(intervals[count:]) == 0).any():
                self._crowded_from[series] = before
            else:
                del self._crowded_from[series]

    def forget(self, before: int) -> None:
        for times, values in self._series.values():
            count = bisect_left(times, before)
            del times[:count], values[:count]

    def extent(self, series: int, since: int) -> Extent | None:
        times, _ = self._series[series]
        first = bisect_left(times, since)
        return Extent(len(times) - first, times[first], times[-1]) if first < len(times) else None

    def columns(self, since: Mapping[int, int], most: int) -> Columns:
        """Each of these series from its own time on."""
        series = [self._series[one] for one in since]
        firsts = [max(bisect_left(t, time), len(t) - most) for (t, _), time in zip(series, since.values(), strict=True)]
        counts = np.array([len(t) - first for (t, _), first in zip(series, firsts, strict=True)], np.int64)
        times, values = np.empty(counts.sum(), np.longlong), np.empty(counts.sum())
        time_view, value_view, start = times.data, values.data, 0
        for (own_times, own_values), first, stop in zip(series, firsts, counts.cumsum().tolist(), strict=True):
            time_view[start:stop], value_view[start:stop] = own_times[first:], own_values[first:]
            start = stop
        return counts, times.view(np.int64), values


def _merged(
    variable: str, values: NDArray[np.float64], first: NDArray[np.intp], counts: NDArray[np.intp]
) -> NDArray[np.float64]:
    if variable == "wind_direction":
        return np.asarray(np.angle(np.add.reduceat(np.exp(1j * np.radians(values)), first), deg=True).round(6) % 360)
    return np.asarray(np.add.reduceat(values, first) / (1 if variable == "rain" else counts))
