"""A recurrent layer's step, written out as dense layers and arithmetic."""

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.rewriting import RECURRENT
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, apply, placeholder


def cell(graph: Graph, position: int) -> Graph:
    """From an `item` of the sequence, `hidden` and an LSTM's `memory` to the last two a step later."""
    node = graph.nodes[position]
    kernel, recurrent, bias = (graph.arrays[source] for source in node.inputs[1:])
    units, activation = len(recurrent), node.attributes["activation"]
    item, hidden = placeholder("item", 1, len(kernel)), placeholder("hidden", 1, units)
    biases = bias if node.operation == "gru" else (bias, np.zeros_like(bias))
    now, before = apply("dense", item, kernel, biases[0]), apply("dense", hidden, recurrent, biases[1])

    def gate(drive: Tensor, index: int) -> Tensor:
        return drive.select(range(index * units, (index + 1) * units))

    both = now + before
    if node.operation == "rnn":
        return Graph.of(hidden=_squashed(both, activation))
    if node.operation == "gru":
        keep, reset = (gate(both, index).map("sigmoid") for index in (0, 1))
        candidate = _squashed(gate(now, 2) + reset * gate(before, 2), activation)
        return Graph.of(hidden=candidate + keep * (hidden - candidate))
    admit, keep, show = (gate(both, index).map("sigmoid") for index in (0, 1, 3))
    memory = keep * placeholder("memory", 1, units) + admit * _squashed(gate(both, 2), activation)
    return Graph.of(hidden=show * _squashed(memory, activation), memory=memory)


def without_single_steps(position: int, layer: Tensor) -> Tensor:
    """A rewriting rule. One step starts from zeros, so it needs no loop, no recurrent kernel and no forget gate."""
    if layer.operation not in RECURRENT or layer.shape[0] > 1:
        return layer
    kernel, _, bias = (np.asarray(part.value) for part in layer.inputs[1:])
    units, activation = layer.shape[1], layer.attributes["activation"]

    def gate(index: int, offsets: Floats, sign: int = 1) -> Tensor:
        # Each gate is a layer of its own, and so gets an integer range of its own.
        part = slice(index * units, (index + 1) * units)
        return apply("dense", layer.inputs[0], sign * kernel[:, part], sign * offsets[part])

    if layer.operation == "rnn":
        return _squashed(gate(0, bias), activation)
    if layer.operation == "gru":
        admit, reset = gate(0, bias.sum(axis=0), -1).map("sigmoid"), gate(1, bias.sum(axis=0)).map("sigmoid")
        return admit * _squashed(gate(2, bias[0]) + reset * bias[1, 2 * units :], activation)
    memory = gate(0, bias).map("sigmoid") * _squashed(gate(2, bias), activation)
    return gate(3, bias).map("sigmoid") * (memory if activation == "relu" else _squashed(memory, activation))


def _squashed(x: Tensor, activation: str) -> Tensor:
    return x if activation == "linear" else x.map(activation)
