"""Wardana et al. (2021): small CNN-RNN hybrids for hourly PM2.5 on edge devices."""

from collections.abc import Iterator
from functools import partial

from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.papers.blocks import RECURRENT, Study, recurrent_stack
from airahead.models.preparation import Prepared

STUDY = Study(
    "wardana",
    "Wardana et al. (2021)",
    {"window": "8", "wind": "floored", "batch": 32, "steps": 30_000, "patience": 10},
    leaves_out=("rain",),
)
_FILTERS_AND_WIDTHS = ((50, 3), (30, 3), (15, 2), (10, 2), (5, 2))
_SPACE = {"units": (10, 15, 30), "window": ("8", "12", "24"), "rate": (0.0005, 0.001, 0.003)}


def simple(kind: str, data: Prepared, *, units: int = 15, activation: str = "relu") -> Network:
    return data.network(recurrent_stack(data.window, kind, [units], activation))


def hybrid(kind: str, spatial: bool, data: Prepared, *, units: int = 15, activation: str = "relu") -> Network:
    """The pooled features of one or two convolution branches are one step for the layer that follows."""
    branches = [data.window, concat([data.own_targets, *data.peers])] if spatial else [data.window]
    features = concat(map(_branch, branches))
    if kind == "ann":
        return data.network(layers.dense(features, units, activation))
    return data.network(recurrent_stack(features, kind, [units], activation))


def _branch(x: Tensor) -> Tensor:
    if x.shape[0] < (needed := 1 + sum(width - 1 for _, width in _FILTERS_AND_WIDTHS)):
        raise ValueError(f"its five convolutions need {needed} samples, and get {x.shape[0]}")
    for filters, width in _FILTERS_AND_WIDTHS:
        x = layers.conv(x, filters, (width,), "relu")
    return x.mean(-2)


def models() -> Iterator[Model]:
    titles = {kind: direction.title for kind, direction in RECURRENT.items()}
    for kind, title in titles.items():
        yield STUDY.model(kind, partial(simple, kind), f"One {title} layer of 15 units.", _SPACE)
    for spatial in (False, True):
        branches = "Five convolutions each on the station and on the network" if spatial else "Five convolutions"
        for kind, title in {"ann": "dense", **titles}.items():
            name, description = f"cnn-{kind}{'-spatial' * spatial}", f"{branches}, then one {title} layer."
            yield STUDY.model(name, partial(hybrid, kind, spatial), description, _SPACE)
