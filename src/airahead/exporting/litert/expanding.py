"""The float operations that LiteRT lacks, written with those that it and its microcontroller edition both have.

Three operations exist only here: `if_above`, `running_max` and `take`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from airahead.exporting.rewriting import rebuilt
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Operand, Tensor, constant, placeholder


def expanded(graph: Graph) -> Graph:
    def rule(position: int, tensor: Tensor) -> Tensor:
        if tensor.operation == "input" and (mask := f"{tensor.attributes['name']}_mask") in graph.inputs:
            # A product would keep the NaN that a failed sensor gives.
            return _if_above(placeholder(mask, *tensor.shape), 0, tensor, 0)
        if tensor.operation in _EXPANSIONS:
            return _EXPANSIONS[tensor.operation](*tensor.inputs, **tensor.attributes)
        return tensor

    return Graph.of(**rebuilt(graph, rule))


def _softplus(x: Tensor) -> Tensor:
    return x.map("relu") + ((x.map("abs") * -1).map("exp") + 1).map("log")


def _normalise(x: Tensor, epsilon: float) -> Tensor:
    centred = x - x.mean(-1)
    return centred / ((centred * centred).mean(-1) + epsilon).map("sqrt")


def _fill(x: Tensor, mask: Tensor, linear: bool) -> Tensor:
    """Finds the times of the readings on either side of each step, counted from 1, and looks them up."""
    steps, channels = x.shape
    time = np.arange(1, steps + 1)[:, None]
    rising, falling = mask * time, mask * time[::-1]

    def reading(at: Tensor) -> Tensor:
        return _take(x * mask, at * channels + np.arange(-channels, 0))

    before = _running_max(rising, backwards=False).maximum(steps + 1 - falling.max(-2).maximum(1))
    if not linear:
        return reading(before)
    after = (steps + 1 - _running_max(falling, backwards=True)).minimum(rising.max(-2).maximum(1))
    return reading(before) + (time - before) / (after - before).maximum(1) * (reading(after) - reading(before))


def _forest(x: Tensor, columns: Tensor, thresholds: Tensor, leaves: Tensor) -> Tensor:
    trees, splits = columns.shape
    first, node = np.arange(trees), constant(np.zeros(trees))
    for _ in range(splits.bit_length()):
        split = node + first * splits
        node = _if_above(_take(x, _take(columns, split)), _take(thresholds, split), 2, 1) + 2 * node
    outputs = leaves.shape[-1]
    rows = (node + (first * (splits + 1) - splits)).expand(-1)
    return _take(leaves, rows, outputs).mean(-2).reshape(outputs)


def _if_above(value: Tensor, threshold: Operand, then: Operand, otherwise: ArrayLike) -> Tensor:
    return Tensor("if_above", value.shape, True, tuple(map(constant, (value, threshold, then, otherwise))))


def _running_max(x: Tensor, backwards: bool) -> Tensor:
    """Along time, of values that are not negative."""
    return Tensor("running_max", x.shape, True, (x,), {"backwards": backwards})


def _take(table: Tensor, rows: Tensor, width: int = 1) -> Tensor:
    """These rows of a table that is read as `[row, width]`, side by side."""
    return Tensor("take", (*rows.shape[:-1], rows.shape[-1] * width), True, (table, rows), {"width": width})


_EXPANSIONS: dict[str, Callable[..., Tensor]] = {
    "softplus": _softplus,
    "normalise": _normalise,
    "fill": _fill,
    "forest": _forest,
}
