"""Daily figures: the days that follow an origin, and the means that indices and guidelines take over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
from numpy.typing import NDArray

from airahead.data.durations import DAY, HOUR
from airahead.data.gridding import COMPLETENESS
from airahead.data.panel import Floats, Panel


@dataclass(frozen=True)
class Figure:
    """One number a day for a variable: its mean for 24 `hours`, else the highest of its means over so many hours."""

    variable: str
    hours: int
    first_start: int = 0
    """The windows fill the 24 hours from this hour of the local clock."""


@dataclass(frozen=True)
class Day:
    """A local calendar day, or one of the 24-hour periods after the origin where the local clock is unknown."""

    start: datetime
    """Of its first step, on the local clock (else in UTC), without a zone."""
    hours: float
    reached_hours: float
    """Fewer than `hours` when the forecast ends within the day."""


class Days:
    """The days that a forecast reaches into and that can be complete, with the measurements that begin them."""

    def __init__(self, recent: Panel, leads: int) -> None:
        timeline = recent.timeline
        # Wide enough to hold all of the first day and every window of the last.
        margin = 2 * timeline.steps_per_day
        offsets = np.arange(-margin, leads + margin)
        clock = timeline.local(timeline.at(len(recent) + offsets)).to_numpy()
        step = np.timedelta64(timeline.step)
        on_day = clock if timeline.has_calendar else np.datetime64(0, "us") + offsets * step
        self._day, self._hour = np.divmod(on_day.astype("datetime64[h]").astype(np.int64), 24)
        # Hours are counted as they pass, so that one which the clock repeats is two.
        into_hour = on_day[0] - on_day[0].astype("datetime64[h]")
        self._elapsed = (into_hour + (offsets + margin) * step) // np.timedelta64(HOUR)
        self._known = slice(margin + leads)
        self._past = recent.between(len(recent) - margin, len(recent))

        numbers = np.unique(self._day[margin : margin + leads])
        members = self._day == numbers[:, None]
        steps, reached = members.sum(axis=1), members[:, self._known].sum(axis=1)
        kept = reached >= COMPLETENESS * steps
        self._numbers, self._members = numbers[kept], members[kept]
        step_hours = timeline.step / HOUR
        self.days = tuple(
            Day(clock[member.argmax()].item(), member.sum() * step_hours, member[self._known].sum() * step_hours)
            for member in self._members
        )

    def possible(self, figures: Iterable[Figure]) -> list[Figure]:
        """Those whose variable is here, at a step fine enough: a highest mean needs hourly values."""
        step = self._past.timeline.step
        return [
            figure
            for figure in dict.fromkeys(figures)
            if self.days and figure.variable in self._past.variables and step <= (DAY if figure.hours == 24 else HOUR)
        ]

    def figures(self, wanted: Iterable[Figure], futures: Floats, stations: slice = slice(None)) -> dict[Figure, Floats]:
        """`[station, day, path]` for each possible figure; NaN where a day lacks a quarter of its hours.

        `futures[station, path, lead, variable]` go on from the measurements. A series' paths share their gaps.
        """
        found, windows_of = {}, cache(self._windows)
        for figure in self.possible(wanted):
            column = self._past.variables.index(figure.variable)
            past = self._past.values[:, stations, column].T[..., None]
            future = np.ascontiguousarray(futures[..., column].transpose(0, 2, 1))
            daily = self._means(self._members, past, future)
            if figure.hours < 24:
                windows, firsts = windows_of(figure.hours, figure.first_start)
                means = self._means(windows, past, future)
                highest = np.stack([np.fmax.reduce(day, axis=1) for day in np.split(means, firsts[1:], axis=1)], axis=1)
                daily = np.where(np.isnan(daily), np.nan, highest)
            found[figure] = np.where(np.isnan(future[..., :1]).all(axis=1, keepdims=True), np.nan, daily)
        return found

    def _windows(self, hours: int, first_start: int) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """`[window, step]` membership, and each day's first window."""
        since_first = self._hour - (first_start if self._past.timeline.has_calendar else 0)
        starts = np.flatnonzero(
            (np.diff(self._elapsed, prepend=-1) > 0)
            & self._members.any(axis=0)
            & (since_first >= 0)
            & (since_first <= 24 - hours)
        )
        age = self._elapsed - self._elapsed[starts, None]
        return (age >= 0) & (age < hours), np.searchsorted(self._day[starts], self._numbers)

    def _means(self, members: NDArray[np.bool_], past: Floats, future: Floats) -> Floats:
        """`[station, window, path]` from `[station, step, path]`. The past has one path, and is summed only once."""
        before, after = np.split(members[:, self._known].astype(np.float32), [len(self._past)], axis=1)
        past_known, future_known = ~np.isnan(past), ~np.isnan(future[..., :1])
        if not future_known.all():
            future = np.where(future_known, future, 0)
        counts = before @ past_known + after @ future_known
        counts[counts < COMPLETENESS * members.sum(axis=1, keepdims=True)] = np.nan
        means: Floats = (before @ np.where(past_known, past, 0) + after @ future) / counts
        return means
