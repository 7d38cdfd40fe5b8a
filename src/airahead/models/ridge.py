"""A linear model of the same features as `auto`, with a set of coefficients for each lead."""

import numpy as np

from airahead.data.panel import Floats
from airahead.graph.tensors import Tensor, apply, concat, weight
from airahead.models import series
from airahead.models.features import Past, calendar
from airahead.models.layout import Layout
from airahead.records import record

_MOST_KNOTS = 168


@record
class Ridge:
    """Regresses `residual`, which is `[knot, target]` and 0 outside `mask`, on `features`."""

    layout: Layout
    past: Past
    features: Tensor
    knots: tuple[int, ...]
    """The leads that have coefficients, from 0; with very many leads, those between are interpolated."""

    @property
    def residual(self) -> series.Series:
        truth = series.observed(self.layout).roots().scaled(self.past.level, self.past.spread)
        return truth.scaled(self.past.cycle, 1).at(self.knots)

    def forecast(self, coefficients: Floats, intercepts: Floats) -> Tensor:
        at_knots = apply("dense", self.features, weight(coefficients), weight(intercepts))
        residual = at_knots.reshape(len(self.knots), -1)
        if len(self.knots) < self.layout.leads:
            position = np.interp(np.arange(self.layout.leads), self.knots, range(len(self.knots)))
            left, right = (residual.select(side(position).astype(int).tolist(), -2) for side in (np.floor, np.ceil))
            residual = left + (right - left) * (position % 1)[:, None]
        return series.squares(self.past.level + self.past.spread * (self.past.cycle + residual), self.layout.targets)


def ridge(layout: Layout, *, window: str = "auto") -> Ridge:
    """Ridge regression on the recent past, the neighbours and the calendar."""
    past = Past.of(layout, layout.window(window))
    cycle = past.cycle.select(np.unique(np.linspace(0, min(layout.period, layout.leads) - 1, 8).astype(int)), -2)
    features = concat([past.summary, cycle.reshape(1, -1), calendar(layout, series.clock(layout).select([0], -2))])
    knots = np.arange(layout.leads)
    if layout.leads > _MOST_KNOTS:
        knots = np.unique((np.linspace(0, 1, _MOST_KNOTS) ** 2 * (layout.leads - 1)).round().astype(int))
    return Ridge(layout, past, features, tuple(knots.tolist()))
