"""Giving every channel all of an integer's levels.

A tensor has one scale, so a channel with a small range would get few of them. Each channel is therefore stretched and
shifted where it is made, and the layers that read it undo that in their weights. The function stays the same.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.quantising.cutting import Parts
from airahead.exporting.quantising.observing import Extremes, values, widen
from airahead.exporting.rewriting import LAYERS, rebuilt, sole_readers
from airahead.graph.graphs import Graph, Node
from airahead.graph.tensors import Tensor, constant
from airahead.models.cases import Batch

Change = tuple[Floats, Floats]
"""Each channel's gain and shift: a tensor holds `value × gain + shift`."""

# Relative to the widest channel. One that hardly moved in calibration is often the one that an episode moves.
_MOST_STRETCH = 3


class _Freedom(IntEnum):
    NONE = 0
    GAIN = 1
    GAIN_AND_SHIFT = 2


def equalised(parts: Parts, cases: Batch) -> Parts:
    """`cases` are the trunk's inputs."""
    trunk, extremes = parts.trunk, Extremes()
    for seen in values(trunk, cases):
        widen(extremes, seen)
    changes = _changes(trunk, extremes)

    def inside(position: int, tensor: Tensor) -> Tensor:
        return _absorbing(tensor, changes[trunk.nodes[position].inputs[0]], changes[position])

    ends = {node.attributes["name"]: changes[at] for at, node in enumerate(trunk.nodes) if node.operation == "input"}
    ends |= {name: changes[at] for name, at in trunk.outputs.items()}

    def undone(position: int, tensor: Tensor) -> Tensor:
        if tensor.operation != "input" or tensor.attributes["name"] not in trunk.outputs:
            return tensor
        gain, shift = ends[tensor.attributes["name"]]
        return (tensor - shift) * (1 / gain)

    return Parts(
        Graph.of(**{name: x * ends[name][0] + ends[name][1] for name, x in parts.before.tensors().items()}),
        Graph.of(**rebuilt(trunk, lambda at, tensor: inside(at, tensor) if tensor.operation in LAYERS else tensor)),
        Graph.of(**rebuilt(parts.after, undone)),
    )


def _absorbing(layer: Tensor, given: Change, made: Change) -> Tensor:
    source, kernel, *recurrent, bias = layer.inputs
    weights, offsets = np.asarray(kernel.value, float) / given[0][:, None], np.array(bias.value, float)
    # A GRU's bias has a second row, which belongs to the recurrent kernel.
    np.atleast_2d(offsets)[0] -= (given[1] @ weights).reshape(-1, weights.shape[-1]).sum(axis=0)
    if not recurrent:
        weights, offsets = weights * made[0], offsets * made[0] + made[1]
    return replace(layer, inputs=(source, constant(weights), *recurrent, constant(offsets)))


def _changes(trunk: Graph, extremes: Extremes) -> dict[int, Change]:
    freedom, sole = _freedoms(trunk), sole_readers(trunk)
    changes: dict[int, Change] = {}
    for position, node in enumerate(trunk.nodes):
        width = node.shape[-1] if node.shape else 1
        changes[position] = np.ones(width, np.float32), np.zeros(width, np.float32)
        if not node.batched:
            continue
        if node.operation in ("input", "dense", "conv"):
            if freedom[position]:
                rectified = position in sole and trunk.nodes[sole[position]].operation == "relu"
                changes[position] = _filling(*extremes[sole[position] if rectified else position], freedom[position])
        elif node.operation not in LAYERS and _passes(trunk, node):
            gains, shifts = zip(*(changes[source] for source in node.inputs), strict=True)
            changes[position] = _carried(node, gains), _carried(node, shifts)
    return changes


def _filling(low: Floats, high: Floats, freedom: _Freedom) -> Change:
    """The change that makes each channel reach ±1, or one of the two where it cannot be shifted."""
    centre = (low + high) / 2 * (freedom == _Freedom.GAIN_AND_SHIFT)
    reach = np.maximum(high - centre, centre - low)
    widest = reach.max() or 1
    gain: Floats = np.reciprocal(np.where(reach > 0, np.maximum(reach, widest / _MOST_STRETCH), widest))
    return gain, -centre * gain


def _freedoms(trunk: Graph) -> list[_Freedom]:
    """What all the readers of each value can undo."""
    freedom = [_Freedom.GAIN_AND_SHIFT] * len(trunk.nodes)
    for position, node in reversed(list(enumerate(trunk.nodes))):
        if node.operation in LAYERS:
            allowed = _Freedom.GAIN if np.any(node.attributes.get("padding")) else _Freedom.GAIN_AND_SHIFT
        else:
            allowed = min(_passes(trunk, node), freedom[position])
        for source in node.inputs:
            freedom[source] = min(freedom[source], allowed)
    return freedom


def _passes(trunk: Graph, node: Node) -> _Freedom:
    """What comes through an operation as a change of its result's channels."""
    along_channels = node.attributes.get("axis") == -1
    match node.operation:
        case "relu" | "multiply":
            return _Freedom.GAIN
        case "select" | "pool":
            passes = True
        case "mean" | "max":
            passes = not along_channels
        case "concat":
            passes = along_channels
        case "reshape":
            passes = node.shape[-1] % trunk.nodes[node.inputs[0]].shape[-1] == 0
        case _:
            passes = False
    return _Freedom.GAIN_AND_SHIFT if passes else _Freedom.NONE


def _carried(node: Node, parts: tuple[Floats, ...]) -> Floats:
    if node.operation == "multiply":
        return parts[0] * parts[1]
    if node.operation == "select" and node.attributes["axis"] == -1:
        return np.asarray(parts[0][node.attributes["indices"]])
    return np.resize(np.concatenate(parts), node.shape[-1])
