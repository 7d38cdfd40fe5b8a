"""Each operation of an inference graph as ONNX nodes.

ONNX Runtime spends longer on starting a small node than on running it, so the aim is few nodes.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.onnx.arithmetic import combine, matmul, reduce
from airahead.exporting.onnx.builder import Builder, Operand, Shape, Value
from airahead.exporting.onnx.lookups import fill, forest
from airahead.exporting.onnx.recurrent import recur
from airahead.exporting.rewriting import RECURRENT

EMITTERS: dict[str, Callable[..., Value]] = {"matmul": matmul, "fill": fill, "forest": forest}
"""Each takes the builder, the result's shape, and the operation's inputs and attributes."""


def _emitter(function: Callable[..., Value]) -> Callable[..., Value]:
    EMITTERS[function.__name__] = function
    return function


def _map(kind: str, onnx: Builder, shape: Shape, x: Value) -> Value:
    return replace(x, name=onnx.node(kind, x.name))


EMITTERS |= {
    name: partial(_map, name.capitalize())
    for name in ("abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "relu", "sigmoid", "softplus")
}
EMITTERS |= {
    name: partial(combine, name[:3].capitalize())
    for name in ("add", "subtract", "multiply", "divide", "maximum", "minimum")
}
EMITTERS |= {cell: partial(recur, cell) for cell in RECURRENT}
EMITTERS |= {name: partial(reduce, f"Reduce{name.capitalize()}") for name in ("sum", "mean", "max")}


@_emitter
def reshape(onnx: Builder, result: Shape, x: Value, *, axes: int, shape: Sequence[int]) -> Value:
    return x.reshaped(result)


@_emitter
def transpose(onnx: Builder, shape: Shape, x: Value, *, axes: Sequence[int]) -> Value:
    order, (first, second) = list(range(len(shape) + 1)), axes
    order[first], order[second] = order[second], order[first]
    return Value(onnx.node("Transpose", onnx.name(x), perm=order), shape, shape)


@_emitter
def concat(onnx: Builder, shape: Shape, *parts: Operand, axis: int) -> Value:
    return Value(onnx.node("Concat", *map(onnx.name, parts), axis=axis), shape, shape)


@_emitter
def select(onnx: Builder, shape: Shape, x: Value, *, axis: int, indices: Sequence[int]) -> Value:
    if list(indices) == list(range(indices[0], indices[-1] + 1)):
        bounds = ([indices[0]], [indices[-1] + 1], [axis])
        return Value(onnx.node("Slice", onnx.name(x), *map(onnx.integers, bounds)), shape, shape)
    return Value(onnx.node("Gather", onnx.name(x), onnx.integers(indices), axis=axis), shape, shape)


@_emitter
def cumsum(onnx: Builder, shape: Shape, x: Value, *, axis: int) -> Value:
    return Value(onnx.node("CumSum", onnx.name(x), onnx.integers(axis)), shape, shape)


@_emitter
def softmax(onnx: Builder, shape: Shape, x: Value) -> Value:
    return Value(onnx.node("Softmax", onnx.name(x), axis=-1), shape, shape)


@_emitter
def normalise(onnx: Builder, shape: Shape, x: Value, *, epsilon: float) -> Value:
    gain = onnx.constant(np.ones(shape[-1]))
    return Value(onnx.node("LayerNormalization", onnx.name(x), gain, epsilon=float(epsilon)), shape, shape)


@_emitter
def dense(onnx: Builder, shape: Shape, x: Value, kernel: Operand, bias: Operand) -> Value:
    rows = onnx.name(x, x.shape[-1:])
    return Value(onnx.node("Gemm", rows, onnx.name(kernel), onnx.name(bias)), shape, shape[-1:])


def _channels_first(
    onnx: Builder, shape: Shape, x: Value, kind: str, *constants: Floats, **attributes: object
) -> Value:
    """ONNX Runtime drops the transposes between two such nodes."""
    places = list(range(1, len(shape)))
    turned = onnx.node("Transpose", onnx.name(x), perm=[0, len(shape), *places])
    result = onnx.node(kind, turned, *map(onnx.constant, constants), output=0, **attributes)
    return Value(onnx.node("Transpose", result, perm=[0, *(axis + 1 for axis in places), 1]), shape, shape)


@_emitter
def conv(
    onnx: Builder,
    shape: Shape,
    x: Value,
    kernel: Floats,
    bias: Floats,
    *,
    stride: Sequence[int],
    padding: Sequence[Sequence[int]],
) -> Value:
    filters, pads = np.moveaxis(kernel, (-1, -2), (0, 1)), np.transpose(padding).ravel().tolist()
    return _channels_first(onnx, shape, x, "Conv", filters, bias, strides=stride, pads=pads)


@_emitter
def pool(onnx: Builder, shape: Shape, x: Value, *, size: Sequence[int], stride: Sequence[int], reduction: str) -> Value:
    kind = {"max": "MaxPool", "mean": "AveragePool"}[reduction]
    return _channels_first(onnx, shape, x, kind, kernel_shape=size, strides=stride)
