"""A graph run by NumPy with its cases abreast: the batch is each array's last axis, not its first.

NumPy pays for every run along the last axis, and with channels last most runs are as short as the list of variables.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from airahead.graph.backends import NUMPY, Array
from airahead.graph.graphs import Graph, Node
from airahead.graph.operations import OPERATIONS, UFUNCS
from airahead.heap import widen_heap

_ALONG_AN_AXIS = ("sum", "mean", "max", "concat", "select")
_UFUNCS: dict[str, np.ufunc] = {name: getattr(np, name) for name in UFUNCS}
_OVERWRITING = {*UFUNCS, "relu"}
_NEVER_A_VIEW = {*_OVERWRITING, "dense", "matmul"}


class _Step(NamedTuple):
    position: int
    function: Callable[..., Array]
    sources: tuple[int, ...]
    spent: tuple[int, ...]
    """The sources that no later step reads."""
    overwritten: int | None = None
    """One that no earlier step read either, so that no view of it is left and it can take the result."""


class Abreast:
    """Gives what `Graph.evaluate` gives, twice as fast. All that does not depend on the batch is worked out once."""

    def __init__(self, graph: Graph) -> None:
        nodes, last_use, fixed = graph.nodes, graph.last_use, dict(graph.arrays)
        uses = Counter(chain.from_iterable(node.inputs for node in nodes))
        self._names, self._outputs, self._steps = tuple(graph.inputs), graph.outputs, list[_Step]()
        for position, node in enumerate(nodes):
            if node.inputs and not node.batched:
                fixed[position] = OPERATIONS[node.operation](NUMPY, *map(fixed.get, node.inputs), **node.attributes)
            elif node.inputs:
                spent = {source for source in node.inputs if last_use[source] == position}
                spare = [source for source in spent if uses[source] == 1 and _can_take(nodes[source], node)]
                self._steps.append(_Step(position, _function(node, nodes), node.inputs, tuple(spent), *spare[:1]))
        self._fixed = {position: array[..., None] for position, array in fixed.items()}
        self._inputs = {position: node for position, node in enumerate(nodes) if node.operation == "input"}
        widen_heap()

    @classmethod
    def of(cls, graph: Graph) -> "Abreast":
        """Made once, for as long as the graph lives."""
        return _MADE.get(graph) or _MADE.setdefault(graph, cls(graph))

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        turned = {name: np.ascontiguousarray(np.moveaxis(inputs[name], 0, -1)) for name in self._names}
        values = {at: turned[node.attributes["name"]][-node.shape[0] :] for at, node in self._inputs.items()}
        values |= self._fixed
        for position, function, sources, spent, overwritten in self._steps:
            arrays = map(values.get, sources)
            values[position] = function(*arrays) if overwritten is None else function(*arrays, out=values[overwritten])
            for source in spent:
                del values[source]
        return {name: np.moveaxis(values[position], -1, 0) for name, position in self._outputs.items()}


_MADE = WeakKeyDictionary[Graph, Abreast]()


def _can_take(source: Node, node: Node) -> bool:
    is_own = source.batched and source.operation in _NEVER_A_VIEW
    return is_own and source.shape == node.shape and node.operation in _OVERWRITING


def _function(node: Node, nodes: Sequence[Node]) -> Callable[..., Array]:
    """A node's operation on arrays that end in the batch axis, which has length 1 in those that have none."""
    if node.operation in _UFUNCS:
        return _UFUNCS[node.operation]
    operation, attributes = partial(OPERATIONS[node.operation], NUMPY), node.attributes
    sources = [nodes[source] for source in node.inputs]
    match node.operation:
        case name if name in _ALONG_AN_AXIS:
            return partial(operation, **attributes | {"axis": attributes["axis"] - 1})
        case "cumsum":
            return partial(_cumsum, axis=attributes["axis"] - 1)
        case "relu":
            # Unlike `maximum` with a scalar, this is vectorised.
            return lambda x, out=None: x.clip(0, np.inf, out)
        case "linear" | "dropout" | "thin":
            return lambda x: x
        case "reshape":
            return lambda x: x.reshape(*node.shape, x.shape[-1])
        case "transpose":
            return partial(operation, axes=[axis - 1 for axis in attributes["axes"]])
        case "dense" if _is_matrix(sources[1]) and not sources[2].batched:
            return _dense
        case "matmul" if _is_matrix(sources[1]):
            return lambda x, right: right[..., 0].T @ x
        case "matmul" if _is_matrix(sources[0]) and len(sources[1].shape) > 1:
            return lambda left, x: (left[..., 0] @ x.reshape(*x.shape[:-2], -1)).reshape(*node.shape, -1)
    return partial(_batch_first, partial(operation, **attributes), [source.batched for source in sources])


def _is_matrix(node: Node) -> bool:
    return not node.batched and len(node.shape) == 2


def _cumsum(x: Array, axis: int) -> Array:
    """Row by row. NumPy's own goes down one strided column at a time."""
    totals = x.copy()
    for before, row in pairwise(np.moveaxis(totals, axis, 0)):
        row += before
    return totals


def _dense(x: Array, kernel: Array, bias: Array) -> Array:
    result = kernel[..., 0].T @ x
    result += bias.repeat(x.shape[-1], axis=-1)
    return result


def _batch_first(operation: Callable[..., Array], batched: list[bool], *arrays: Array) -> Array:
    views = (np.moveaxis(array, -1, 0) if has else array[..., 0] for array, has in zip(arrays, batched, strict=True))
    return np.moveaxis(operation(*views), 0, -1)
