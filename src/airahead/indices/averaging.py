"""The hours and days of a stretch of steps, and the figures that indices and guidelines take over them."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from airahead.data.durations import DAY, HOUR
from airahead.data.gridding import COMPLETENESS
from airahead.data.panel import Floats
from airahead.data.timeline import Timeline
from airahead.indices.windows import NowCast, Rows, nowcasts, running_means, span_means, span_peaks
from airahead.records import record

Period = Literal["hour", "day"]
Dates = NDArray[np.datetime64]


@record
class Figure:
    """A variable's mean over so many `hours`, or each step as it is for 0.

    An hour's figure is the mean that ends with it. A day's is its mean for 24, else the highest of its means.
    """

    variable: str
    hours: float
    first_start: int = 0
    """The local hour at which a day's first window starts. The last ends so long after midnight, or at it."""
    least_hours: int = 18
    """Of 24. A shorter mean needs three quarters of its steps."""
    nowcast: NowCast | None = None

    def possible(self, period: Period, step: timedelta) -> bool:
        """Whether readings so far apart can give it."""
        is_any_step = not self.hours or (period == "day" and self.hours == 24)
        return step <= (DAY if is_any_step else min(self.hours, 1) * HOUR)


@record
class Day:
    """A local calendar day, or a period of 24 hours where the local clock is unknown."""

    start: datetime
    """Of its first step, on the local clock (else in UTC), without a zone."""
    hours: float
    reached_hours: float
    """Fewer than `hours` when the steps end within the day."""


class Calendar:
    """Figures for the `wanted` steps of a timeline, from arrays that hold `lead_in` earlier steps as well.

    Without a local clock, a day begins at step `anchor`. A day is left out unless the steps reach `least_share` of
    the way into it. With `by_step` the periods called hours are single steps.
    """

    def __init__(
        self, timeline: Timeline, wanted: range, lead_in: int, anchor: int, least_share: float, by_step: bool
    ) -> None:
        self._timeline, self._length = timeline, lead_in + len(wanted)
        # Wide enough to hold all of the first day and of the last.
        margin = 2 * timeline.steps_per_day
        positions = np.arange(-margin, self._length + margin)
        steps = positions + wanted.start - lead_in
        clock = timeline.local(timeline.at(steps)).to_numpy()
        step = np.timedelta64(timeline.step)
        on_day = clock if timeline.has_calendar else np.datetime64(0, "us") + (steps - anchor) * step
        # Hours are counted as they pass, so that one which the clock repeats is two.
        self._elapsed = on_day[0] - on_day[0].astype("datetime64[h]") + (positions + margin) * step
        self._margin = margin

        edges = self._edges(HOUR)
        day_edges = _changes(on_day[edges + margin].astype("datetime64[D]"))
        starts, stops = edges[day_edges[:-1]], edges[day_edges[1:]]
        reached = np.minimum(stops, self._length) - starts
        kept = (stops > lead_in) & (reached > 0) & (reached >= least_share * (stops - starts))
        first, wanted_from, last = np.searchsorted(edges, [0, lead_in, self._length - 1], "right") - 1
        self._hour_edges = edges[first : last + 2]
        self._day_starts, self._day_stops = day_edges[:-1][kept] - first, day_edges[1:][kept] - first
        self._wanted_hours = range(wanted_from - first, last + 1 - first)
        self._wanted_steps = range(lead_in, self._length)

        hour_edges = np.arange(lead_in, self._length + 1) if by_step else edges[wanted_from : last + 2]
        bounds = {"hour": (hour_edges[:-1], hour_edges[1:]), "day": (starts[kept], stops[kept])}
        self.starts = {period: steps[both[0] + margin] for period, both in bounds.items()}
        """Each period's first step on the timeline."""
        self.stops = {period: steps[both[1] + margin] for period, both in bounds.items()}
        self.clocks: dict[str, Dates] = {period: clock[both[0] + margin] for period, both in bounds.items()}
        """What the local clock read as each period began."""
        lengths = (np.stack([stops - starts, reached])[:, kept] * (timeline.step / HOUR)).tolist()
        self.days = tuple(map(Day, self.clocks["day"].tolist(), *lengths))

    def possible(self, period: Period, figures: Iterable[Figure]) -> list[Figure]:
        if not len(self.starts[period]):
            return []
        return [figure for figure in dict.fromkeys(figures) if figure.possible(period, self._timeline.step)]

    def figures(self, period: Period, wanted: Iterable[Figure], series: Mapping[str, Floats]) -> dict[Figure, Floats]:
        """`[period, station, path]` for each possible figure, from each variable's `[step, station, path]`."""
        take = self._daily if period == "day" else self._hourly
        return {
            figure: take(figure, series[figure.variable])
            for figure in self.possible(period, wanted)
            if figure.variable in series
        }

    def _hourly(self, figure: Figure, values: Floats) -> Floats:
        if not figure.hours:
            return running_means(values, 1, self._wanted_steps)
        hours, length = self._hours(figure, values), max(int(figure.hours), 1)
        if figure.nowcast:
            return nowcasts(hours, length, self._wanted_hours, figure.nowcast)
        share = figure.least_hours / 24 if length == 24 else COMPLETENESS
        return running_means(hours, length, self._wanted_hours, share)

    def _daily(self, figure: Figure, values: Floats) -> Floats:
        hours, starts, stops = self._hours(figure, values), self._day_starts, self._day_stops
        if figure.hours == 24:
            return span_means(hours, starts, stops, figure.least_hours / 24)
        is_short = np.isnan(span_means(hours[..., :1], starts, stops, figure.least_hours / 24))
        length, first = max(int(figure.hours), 1), figure.first_start
        if first > 0 and self._timeline.has_calendar:
            # Counted back from the day's end, since clocks change in the small hours.
            starts, stops = stops - 24 + first, stops + first
        elif first < 0:
            starts = starts + first
        ends = range(starts[0] + length - 1, stops[-1])
        peaks = span_peaks(running_means(hours, length, ends), starts - starts[0], stops - ends.start)
        return np.where(is_short, np.float32(np.nan), peaks)

    def _hours(self, figure: Figure, values: Floats) -> Floats:
        """Each hour's mean, or the highest of its shorter means. Steps of an hour or more stay as they are."""
        edges = self._hour_edges
        if self._timeline.step >= HOUR:
            return values
        if figure.hours >= 1:
            return span_means(values, edges[:-1], edges[1:])
        parts = self._edges(figure.hours * HOUR)
        edges = np.searchsorted(parts, edges)
        return span_peaks(span_means(values, parts[:-1], parts[1:]), edges[:-1], edges[1:])

    def _edges(self, length: timedelta) -> Rows:
        return _changes(self._elapsed // np.timedelta64(length)) - self._margin


def _changes(labels: NDArray[np.generic]) -> Rows:
    return np.flatnonzero(labels[1:] != labels[:-1]) + 1
