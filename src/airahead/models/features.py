"""A station's past and the calendar as numbers of order one, for `auto` and `ridge`."""

from collections.abc import Mapping

import numpy as np

from airahead.data.durations import HOUR
from airahead.data.panel import Floats
from airahead.graph.tensors import Operand, Tensor, apply, concat, constant
from airahead.models import series
from airahead.models.layout import Layout, Scale
from airahead.models.series import Series
from airahead.records import record

MEMORY_HOURS = 12
"""About how long a departure from the daily cycle lasts."""
LIMIT = 6.0
"""Features saturate at this many spreads, so that one wild reading cannot carry a forecast away."""
_BLUR_DAYS = 20


@record
class Past:
    """The targets' past on the window's own scale: `(square root - level) / spread`. Rows are `[1, target]`."""

    steps: int
    level: Tensor
    spread: Tensor
    last: Tensor
    trend: Tensor
    """The change over the last step."""
    day: Tensor
    """The mean of the last 24 hours."""
    usual: Tensor
    """The training set's level; it fades to 0 where the window lies far beyond it, as in a wildfire."""
    pull: Tensor
    """How much further than usual the neighbours now stand above this station."""
    cycle: Tensor
    """`[lead, target]`: the window's mean at each lead's time of day."""
    cycle_now: Tensor
    """The same at the origin's time of day."""
    yesterday: Tensor
    """`[lead, target]`: the last day's value at each lead's time."""
    summary: Tensor
    """`[1, feature]`: every input's recent course, and the neighbours'."""
    changes: Tensor
    """`[1, feature]`: the last steps' changes, here and at each neighbour, enlarged so that a network notices them."""

    @classmethod
    def of(cls, layout: Layout, steps: int) -> "Past":
        inputs = series.window(layout, steps)
        own = inputs.only(layout.targets).roots()
        level, spread = own.level_and_spread(layout.scales)
        today = own.recent(layout.steps_per_day)
        last = today.last().scaled(level, spread).values
        trend = last - own.at([-2]).scaled(level, spread).filled(last)
        by_time = own.by_period(layout.period).mean().repeated(max(layout.leads, layout.period)).scaled(level, spread)
        cycle, cycle_now = by_time.at(range(layout.leads)).values, by_time.at([layout.period - 1]).values
        yesterday = own.recent(layout.period).repeated(layout.leads).scaled(level, spread).filled(cycle)
        usual_level, usual_spread = series.training_scale(layout.scales, layout.targets)
        strangeness = (level - usual_level) * (level - usual_level) / (2 * usual_spread) ** 2
        usual = (usual_level - level) / spread / (1 + strangeness * strangeness)
        parts, pull = [*_course(own, layout.scales, 12), _departures(own, layout.scales, layout.period), last], last * 0
        changes = [_changes(own, 3, spread)]
        if others := [name for name in layout.inputs if name not in layout.targets]:
            rest, scales = series.with_wind_components(inputs.only(others).roots(), layout.scales)
            parts += [*_course(rest.recent(layout.period), scales, 6), _departures(rest, scales, layout.period)]
            changes.append(_changes(rest, 2, series.training_scale(scales, rest.variables)[1]))
        if layout.has_neighbours:
            around = series.neighbours(layout, layout.period).roots()
            here = own.recent(layout.period)
            gap = Series(around.values, around.mask * here.mask, layout.targets).scaled(here.values, spread)
            pull = gap.at([-1]).scaled(gap.mean().values, 1).values
            spans = _spans(layout.period, 6)
            nearby = around.means(spans)
            parts += [nearby.scaled(here.means(spans).filled(level), spread).values, nearby.mask.mean(-2)]
            peers = series.peers(layout, 2).roots()
            latest, unit = (concat([row] * layout.neighbours) for row in (level + last * spread, spread))
            changes += [
                _changes(around, 3, spread),
                _changes(peers, 1, unit),
                peers.at([-1]).scaled(latest, unit / 2).values,
            ]
        summary, recent = (
            concat(part.reshape(1, -1) for part in group).clip(-LIMIT, LIMIT) for group in (parts, changes)
        )
        trend, usual, pull = (term.clip(-LIMIT / 2, LIMIT / 2) for term in (trend, usual, pull))
        day = today.mean().scaled(level, spread).values
        return cls(steps, level, spread, last, trend, day, usual, pull, cycle, cycle_now, yesterday, summary, recent)


def calendar(layout: Layout, clock: Tensor) -> Tensor:
    """Waves of the day, and of the week once the training history holds enough of them."""
    return waves(clock, weekly=layout.days >= 42)


def season(layout: Layout) -> Tensor:
    """`[1, 2]`: a wave of the year. Training blurs the date, or a network would recall episodes instead of learning."""
    day = series.clock(layout).select([0], -2).select([2])
    return ((day + apply("noise", day * 0 + _BLUR_DAYS)) * (2 * np.pi / 365.25) + [0, np.pi / 2]).map("sin")


def waves(clock: Tensor, *, weekly: bool) -> Tensor:
    hour, weekday, _ = np.eye(3)
    turns = [hour / 24, hour / 12, hour / 8]
    if weekly:
        turns += [(weekday + hour / 24) * harmonic / 7 for harmonic in (1, 2)]
    angles = 2 * np.pi * np.repeat(turns, 2, axis=0).T
    return (clock @ angles + np.tile([0, np.pi / 2], len(turns))).map("sin")


def importance(layout: Layout) -> Tensor:
    """`[thinned lead, 1]` weights for a loss. Errors grow with lead, and would otherwise drown out the first hours."""
    hours = np.arange(1, layout.leads + 1)[:, None] * (layout.step / HOUR)
    by_lead = (1 - np.exp(-hours / MEMORY_HOURS)) ** -0.5
    weights = constant(by_lead / by_lead.mean()).thin()
    if not layout.weather:
        return weights
    # Likewise for the smaller errors that a weather forecast brings, once it has had time to matter.
    return weights * (1 + series.weather(layout).thin().mask.max(-1) * constant(1 - np.exp(-hours / 6)).thin())


def running_means(totals: Tensor, layout: Layout) -> list[Tensor]:
    """Over the last 4, 12 and 36 hours of leads, thinned, from `[lead, variable]` running totals."""
    leads, means = np.arange(layout.leads), []
    for hours in (4, 12, 36):
        span = max(1, round(hours * HOUR / layout.step))
        earlier = totals.select((leads - span).clip(0), -2).thin() * constant((leads >= span)[:, None]).thin()
        means.append((totals.thin() - earlier) * constant(1 / np.minimum(leads + 1, span)[:, None]).thin())
    return means


def _course(past: Series, scales: Mapping[str, Scale], spans: int) -> list[Tensor]:
    """Means over ever longer spans, which of them are missing, and the window against the training set."""
    level, spread = past.level_and_spread(scales)
    usual_level, usual_spread = series.training_scale(scales, past.variables)
    means = past.means(_spans(past.steps, spans)).scaled(level, spread)
    # Squashed, so that a level never seen in training looks like a high one that was.
    unusual = ((level - usual_level) / (2 * usual_spread)).map("tanh") * 2
    missing = 1 - concat([means.mask.select([0], -2), means.mask.mean(-2)], -2)
    return [means.values, missing, unusual, (spread / usual_spread).map("log").map("tanh")]


def _changes(past: Series, steps: int, spread: Operand) -> Tensor:
    steps = min(steps, past.steps - 1)
    later, earlier = past.at(range(-steps, 0)), past.at(range(-steps - 1, -1))
    return (later.values - earlier.values) * later.mask * earlier.mask * 4 / spread


def _departures(past: Series, scales: Mapping[str, Scale], period: int) -> Tensor:
    """The newest reading less the means of the last one, two and four periods and of the whole window."""
    lengths = np.array([1, period, 2 * period, 4 * period, past.steps])
    means = past.means((np.arange(past.steps, 0, -1) <= lengths[:, None]).astype(np.float32))
    now, longer = means.at([0]), means.at(range(1, len(lengths)))
    _, spread = series.training_scale(scales, past.variables)
    return (now.values - longer.values) * now.mask * longer.mask * (2 / spread)


def _spans(steps: int, count: int) -> Floats:
    """`[span, time]`: the newest steps singly, then spans that grow geometrically into the past."""
    edges = np.unique(np.geomspace(1, steps, count).round())
    span = np.searchsorted(edges, np.arange(steps, 0, -1))
    spans: Floats = (span == np.arange(len(edges))[:, None]).astype(np.float32)
    return spans
