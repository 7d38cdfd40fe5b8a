"""Network: what a trainable architecture returns, and the losses that it may choose."""

import numpy as np

from airahead.data.quantiles import LEVELS
from airahead.graph.tensors import Operand, Tensor
from airahead.models import series
from airahead.models.features import Past, importance
from airahead.models.layout import Layout
from airahead.records import record


@record
class Network:
    forecast: Tensor
    """In physical units: points `[lead, target]` or quantiles `[lead, quantile, target]`."""
    loss: Tensor
    """Any shape; training lowers its mean."""


def quantile_network(layout: Layout, past: Past, scaled: Tensor) -> Network:
    """From `[thinned lead, quantile, target]` on the scale of `past`."""
    roots = past.level.expand(-2) + past.spread.expand(-2) * scaled
    return Network(series.squares(roots, layout.targets), quantile_loss(layout, roots, importance(layout)))


def quantile_loss(layout: Layout, roots: Tensor, weights: Operand = 1.0) -> Tensor:
    """The pinball loss of `[thinned lead, quantile, target]` square roots, on measured values only."""
    truth = series.observed(layout).thin().roots()
    _, spread = series.training_scale(layout.scales, layout.targets)
    error = truth.values.expand(-2) - roots
    pinball = error * np.array(LEVELS)[:, None] - error.minimum(0)
    return pinball * (truth.mask / spread * weights).expand(-2)


def squared_loss(layout: Layout, forecast: Tensor) -> Tensor:
    """The squared error of `[lead, target]` in physical units, over each target's variance; measured values only."""
    truth = series.observed(layout)
    error = (truth.values - forecast) * truth.mask / [layout.statistics[name].spread for name in layout.targets]
    return error * error
