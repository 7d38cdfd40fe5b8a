"""What the published architectures have in common."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from airahead.graph import layers
from airahead.graph.tensors import Tensor
from airahead.models.model import Architecture, Model


class Direction(NamedTuple):
    """A kind of recurrent layer."""

    cell: layers.Cell
    both_ways: bool
    title: str


RECURRENT = {
    "rnn": Direction("rnn", False, "RNN"),
    "lstm": Direction("lstm", False, "LSTM"),
    "gru": Direction("gru", False, "GRU"),
    "birnn": Direction("rnn", True, "bidirectional RNN"),
    "bilstm": Direction("lstm", True, "bidirectional LSTM"),
    "bigru": Direction("gru", True, "bidirectional GRU"),
}


def recurrent_stack(x: Tensor, kind: str, units: Iterable[int], activation: str, dropout: float = 0.0) -> Tensor:
    """`[time, channel]` through layers of these sizes to the last one's final state, with dropout between them."""
    cell, both_ways, _ = RECURRENT[kind]
    *inner, final = units
    for size in inner:
        x = layers.dropout(
            (layers.bidirectional if both_ways else layers.recurrent)(x, cell, size, activation), dropout
        )
    if both_ways:
        return layers.bidirectional(x, cell, final, activation, sequence=False)
    return layers.last(layers.recurrent(x, cell, final, activation))


def dense_stack(x: Tensor, units: Iterable[int], activation: str, dropout: float = 0.0) -> Tensor:
    """Dropout comes before each layer."""
    for size in units:
        x = layers.dense(layers.dropout(x, dropout), size, activation)
    return x


class Study(NamedTuple):
    """A paper, and what all its models share."""

    name: str
    source: str
    settings: Mapping[str, Any]
    leaves_out: tuple[str, ...] = ()

    def model(
        self, name: str, architecture: Architecture, description: str, space: Mapping[str, Any], **settings: Any
    ) -> Model:
        # The papers' networks are Keras's, so they start as Keras's do.
        given = {"start": "glorot", "rate": 0.001, **self.settings, **settings}
        return Model(
            f"{self.name}/{name}",
            architecture,
            "jax",
            description,
            self.source,
            True,
            given,
            self.leaves_out,
            space=space,
        )
