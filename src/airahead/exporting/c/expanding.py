"""Operations that C has no loop of its own for, rewritten as those that it has."""

import numpy as np

from airahead.exporting.rewriting import rebuilt
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, apply, constant

_FEWEST_COLUMNS = 3


def expanded(graph: Graph) -> Graph:
    return Graph.of(**rebuilt(graph, lambda _, tensor: _expanded(tensor) if tensor.inputs else tensor))


def _expanded(tensor: Tensor) -> Tensor:
    x, attributes = tensor.inputs[0], tensor.attributes
    match tensor.operation:
        case "softmax":
            powers = (x - x.max(-1)).map("exp")
            return powers / powers.sum(-1)
        case "normalise":
            centred = x - _mean(x, -1)
            return centred / (_mean(centred * centred, -1) + float(attributes["epsilon"])).map("sqrt")
        case "mean":
            return _mean(x, attributes["axis"])
        case "pool":
            for axis, (size, stride) in enumerate(zip(attributes["size"], attributes["stride"], strict=True)):
                x = _pooled(x, axis - len(x.shape), size, stride, attributes["reduction"])
            return x
        case "concat" if len(set(tensor.inputs)) == 1:
            return x.select([*range(x.shape[attributes["axis"]])] * len(tensor.inputs), attributes["axis"])
        case "matmul" if not tensor.inputs[1].batched and len(tensor.inputs[1].shape) == 2:
            kernel = tensor.inputs[1]
            return _expanded(apply("dense", x, kernel, np.zeros(kernel.shape[1])))
        case "dense" if tensor.shape[-1] < _FEWEST_COLUMNS:
            # So few columns would leave most lanes idle; these run along the input instead.
            columns = constant(np.asarray(tensor.inputs[1].value).T)
            return (x.expand(-2) * columns).sum(-1).reshape(*tensor.shape) + tensor.inputs[2]
    return tensor


def _mean(x: Tensor, axis: int) -> Tensor:
    return x.sum(axis) * (1 / x.shape[axis])


def _pooled(x: Tensor, axis: int, size: int, stride: int, reduction: str) -> Tensor:
    taps = np.arange(0, x.shape[axis] - size + 1, stride)[:, None] + np.arange(size)
    patches = x.select(taps.ravel().tolist(), axis).reshape(*taps.shape, *x.shape[axis + 1 :], axes=-axis)
    pooled = patches.max(axis) if reduction == "max" else _mean(patches, axis)
    return pooled.reshape(*x.shape[:axis], len(taps), *x.shape[axis + 1 :])
