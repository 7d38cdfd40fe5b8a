"""Bekkar et al. (2021): deep recurrent stacks and CNN hybrids for hourly PM2.5."""

from collections.abc import Iterator
from functools import partial

from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.papers.blocks import RECURRENT, Study, recurrent_stack
from airahead.models.preparation import Prepared

STUDY = Study(
    "bekkar",
    "Bekkar et al. (2021)",
    {
        "window": "1d",
        "fill": "linear",
        "input_correlation": 0.1,
        "neighbour_correlation": 0.8,
        "batch": 32,
        "rate_decay": 0.0001,
        "steps": 4000,
        "patience": 10,
    },
)
_SPACE = {"window": ("1d", "7d"), "batch": (24, 32, 64, 128)}


def stack(kind: str, data: Prepared, *, activation: str = "relu", dropout: float = 0.1) -> Network:
    return data.network(recurrent_stack(_inputs(data), kind, (200, 100, 50, 50), activation, dropout))


def cnn(data: Prepared, *, activation: str = "relu") -> Network:
    return data.network(_convolutions(_inputs(data), activation))


def hybrid(kind: str, data: Prepared, *, activation: str = "relu") -> Network:
    return data.network(recurrent_stack(_convolutions(_inputs(data), activation), kind, (100, 50), activation))


def _inputs(data: Prepared) -> Tensor:
    return concat([data.window, *data.peers])


def _convolutions(x: Tensor, activation: str) -> Tensor:
    for filters in (64, 64):
        x = layers.batch_normalise(layers.conv(x, filters, (3,), activation, padding="causal"))
    x = layers.conv(x, 32, (3,), activation, padding="causal")
    # Pooling drops what is left over, which must be the oldest steps and not the newest.
    return layers.pool(x.select(range(x.shape[0] % 3 if x.shape[0] > 3 else 0, x.shape[0]), -2), (3,))


def models() -> Iterator[Model]:
    for kind in ("lstm", "gru", "bilstm", "bigru"):
        description = f"Four {RECURRENT[kind].title} layers of 200, 100, 50 and 50 units."
        yield STUDY.model(kind, partial(stack, kind), description, _SPACE)
    convolutions = "Three causal convolutions with batch normalisation and pooling"
    yield STUDY.model("cnn", cnn, f"{convolutions}.", _SPACE)
    for kind in ("lstm", "gru"):
        description = f"{convolutions}, then two {RECURRENT[kind].title} layers."
        yield STUDY.model(f"cnn-{kind}", partial(hybrid, kind), description, _SPACE)
