"""Network: what a trainable architecture returns, and the losses that it may choose."""

from dataclasses import dataclass

import numpy as np

from airahead.data.quantiles import LEVELS
from airahead.graph.tensors import Tensor, constant
from airahead.models import series
from airahead.models.layout import Layout


@dataclass(frozen=True)
class Network:
    forecast: Tensor
    """In physical units: points `[lead, target]` or quantiles `[lead, quantile, target]`."""
    loss: Tensor
    """Any shape; training lowers its mean."""


def quantile_loss(layout: Layout, roots: Tensor) -> Tensor:
    """The pinball loss of `[thinned lead, quantile, target]` square roots, on measured values only."""
    truth = series.observed(layout).thin().roots()
    _, spread = series.training_scale(layout.scales, layout.targets)
    error = truth.values.expand(-2) - roots
    pinball = error * np.array(LEVELS)[:, None] - error.minimum(0)
    return pinball * (truth.mask / spread).expand(-2)


def absolute_loss(layout: Layout, forecast: Tensor) -> Tensor:
    """The absolute error of `[lead, target]` in physical units, scaled for each target, on measured values only."""
    truth = series.observed(layout)
    centre, spread = series.training_scale(layout.scales, layout.targets)
    low, high = (series.squares(constant(root), layout.targets) for root in (centre, centre + spread))
    return (truth.values - forecast).map("abs") * truth.mask / (high - low)
