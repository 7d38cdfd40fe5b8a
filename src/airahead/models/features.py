"""A station's past and the calendar as numbers of order one, for `auto` and `ridge`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from airahead.data.panel import Floats
from airahead.graph.tensors import Tensor, concat
from airahead.models import series
from airahead.models.layout import Layout, Scale
from airahead.models.series import Series

LIMIT = 6.0
"""Features saturate at this many spreads, so that one wild reading cannot carry a forecast away."""


@dataclass(frozen=True)
class Past:
    """The targets' past on the window's own scale: `(square root - level) / spread`."""

    level: Tensor
    spread: Tensor
    last: Tensor
    """`[1, target]`"""
    cycle: Tensor
    """`[lead, target]`: the window's mean at each lead's time of day."""
    yesterday: Tensor
    """`[lead, target]`: the last day's value at that time."""
    summary: Tensor
    """`[1, feature]`: every input's recent course, and the neighbours'."""

    @classmethod
    def of(cls, layout: Layout, steps: int) -> "Past":
        inputs = series.window(layout, steps)
        own = inputs.only(layout.targets).roots()
        level, spread = own.level_and_spread(layout.scales)
        last = own.recent(layout.steps_per_day).last().scaled(level, spread)
        cycle = own.by_period(layout.period).mean().repeated(layout.leads).scaled(level, spread).values
        yesterday = own.recent(layout.period).repeated(layout.leads).scaled(level, spread).filled(cycle)
        parts = [*_course(own, layout.scales, 12), last.values]
        if others := [name for name in layout.inputs if name not in layout.targets]:
            recent = inputs.recent(2 * layout.period).only(others).roots()
            parts += _course(*series.with_wind_components(recent, layout.scales), 7)
        if layout.has_neighbours:
            around = series.neighbours(layout, layout.period).only(layout.targets).roots()
            spans = _spans(around.steps, 6)
            nearby, here = around.means(spans), own.recent(around.steps).means(spans)
            parts += [nearby.scaled(here.filled(level), spread).values, nearby.mask.mean(-2)]
        summary = concat(part.reshape(1, -1) for part in parts).clip(-LIMIT, LIMIT)
        return cls(level, spread, last.values, cycle, yesterday, summary)


def calendar(layout: Layout, clock: Tensor) -> Tensor:
    """Waves of the day, and of the week and the year once the training history holds enough of them."""
    hour, weekday, day = np.eye(3)
    turns = [hour / 24, hour / 12, hour / 8]
    if layout.days >= 42:
        turns += [(weekday + hour / 24) * harmonic / 7 for harmonic in (1, 2)]
    if layout.days >= 365:
        turns.append(day / 365.25)
    angles = 2 * np.pi * np.repeat(turns, 2, axis=0).T
    return (clock @ angles + np.tile([0, np.pi / 2], len(turns))).map("sin")


def _course(past: Series, scales: Mapping[str, Scale], spans: int) -> list[Tensor]:
    """Means over ever longer spans, which of them are missing, and the window against the training set."""
    level, spread = past.level_and_spread(scales)
    usual_level, usual_spread = series.training_scale(scales, past.variables)
    means = past.means(_spans(past.steps, spans)).scaled(level, spread)
    # Squashed, so that a level never seen in training looks like a high one that was.
    unusual = ((level - usual_level) / (2 * usual_spread)).map("tanh") * 2
    missing = 1 - concat([means.mask.select([0], -2), means.mask.mean(-2)], -2)
    return [means.values, missing, unusual, (spread / usual_spread).map("log").map("tanh")]


def _spans(steps: int, count: int) -> Floats:
    """`[span, time]`: the newest steps singly, then spans that grow geometrically into the past."""
    edges = np.unique(np.geomspace(1, steps, count).round())
    span = np.searchsorted(edges, np.arange(steps, 0, -1))
    spans: Floats = (span == np.arange(len(edges))[:, None]).astype(np.float32)
    return spans
