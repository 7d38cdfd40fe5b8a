"""A graph's operations as LiteRT's, in whatever kind of number a subclass chooses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from airahead.exporting.litert import shaping
from airahead.exporting.litert.flatbuffer import Slot, Subgraph
from airahead.exporting.rewriting import RECURRENT, sole_readers, takes_last_step
from airahead.graph.graphs import Graph
from airahead.models.exported.litert_steps import Grid

_ARITHMETIC = {"add": "ADD", "subtract": "SUB", "multiply": "MUL", "divide": "DIV"}
_REDUCTIONS = {"sum": "SUM", "mean": "MEAN", "max": "REDUCE_MAX"}
_FUSING = ("dense", "conv", "add", "subtract", "multiply")


class Operators(ABC):
    def __init__(self, into: Subgraph, graph: Graph) -> None:
        self.into, self.graph = into, graph
        self._sole = sole_readers(graph)

    def write(self, inputs: Mapping[str, Slot]) -> dict[str, Slot]:
        slots: dict[int, Slot] = {}
        for position, node in enumerate(self.graph.nodes):
            if node.operation == "input":
                slots[position] = inputs[node.attributes["name"]]
            elif node.operation in ("dense", "conv"):
                slots[position] = self._layer(position, self.operand(slots, node.inputs[0], position))
            elif node.operation in RECURRENT:
                sequence = self.operand(slots, node.inputs[0], position)
                slots[position] = self.loop(position, sequence, self._only_last_is_read(position))
            elif node.inputs:
                given = [self.operand(slots, source, position) for source in node.inputs]
                slots[position] = self._operation(position, given, **node.attributes)
        return {name: self.operand(slots, position, position) for name, position in self.graph.outputs.items()}

    @abstractmethod
    def grid(self, position: int) -> Grid | None: ...

    @abstractmethod
    def on_grid(self, x: Slot, position: int) -> Slot:
        """The same values, on that node's grid."""

    @abstractmethod
    def operand(self, slots: Mapping[int, Slot], source: int, reader: int) -> Slot:
        """A constant or an earlier result, in the kind of number that its reader computes in."""

    @abstractmethod
    def weights(self, position: int, given: Slot) -> tuple[Slot, Slot]:
        """A layer's kernel as `outputs_first` lays it out, and its bias."""

    @abstractmethod
    def loop(self, position: int, sequence: Slot, last_only: bool) -> Slot: ...

    @abstractmethod
    def function(self, position: int, given: Sequence[Slot]) -> Slot:
        """Any operation that differs between floats and integers."""

    def _operation(self, position: int, given: Sequence[Slot], axis: int = -1, **attributes: Any) -> Slot:
        into, node, x = self.into, self.graph.nodes[position], given[0]
        match node.operation:
            case "relu":
                return x if self._rectifies(node.inputs[0]) else into.result("RELU", [x], kind=self.grid(position))
            case "add" | "subtract" | "multiply" | "divide":
                options = self._activation(position)
                if node.operation in ("add", "subtract"):
                    options["potScaleInt16"] = False
                return into.result(_ARITHMETIC[node.operation], given, _both(given), self.grid(position), **options)
            case "maximum" | "minimum":
                return into.result(node.operation.upper(), [self.on_grid(x, position) for x in given], _both(given))
            case "sum" | "mean" | "max":
                grid = None if node.operation == "max" else self.grid(position)
                inputs, shape = [x, into.indices([len(x.shape) + axis])], shaping.resized(x.shape, axis, 1)
                return into.result(_REDUCTIONS[node.operation], inputs, shape, grid, keepDims=True)
            case "matmul":
                return self._product(position, *given)
            case "pool":
                return self.pooled(shaping.image(into, x), **attributes)
            case "select":
                return shaping.selected(into, x, axis, attributes["indices"])
            case "concat":
                return shaping.concatenated(into, [self.on_grid(x, position) for x in given], axis)
            case "reshape":
                return shaping.viewed(into, x, node.shape)
            case "transpose":
                return shaping.transposed(into, x, *attributes["axes"])
        return self.function(position, given)

    def pooled(self, image: Slot, size: Sequence[int], stride: Sequence[int], reduction: str) -> Slot:
        height, width = [1, *size][-2:]
        shape, options = _sliding(image, (height, width), stride, image.shape[-1])
        code = "MAX_POOL_2D" if reduction == "max" else "AVERAGE_POOL_2D"
        return self.into.result(code, [image], shape, filterHeight=height, filterWidth=width, **options)

    def _layer(self, position: int, x: Slot) -> Slot:
        node, grid, options = self.graph.nodes[position], self.grid(position), self._activation(position)
        kernel, bias = self.weights(position, x)
        if node.operation == "dense":
            options["asymmetricQuantizeInputs"] = not grid and kernel.dtype == np.int8
            shape = shaping.resized(x.shape, -1, node.shape[-1])
            return self.into.result("FULLY_CONNECTED", [x, kernel, bias], shape, grid, keepNumDims=True, **options)
        x = shaping.image(self.into, x, node.attributes["padding"])
        shape, sliding = _sliding(x, kernel.shape[1:3], node.attributes["stride"], node.shape[-1])
        return self.into.result("CONV_2D", [x, kernel, bias], shape, grid, **sliding, **options)

    def _product(self, position: int, left: Slot, right: Slot) -> Slot:
        node = self.graph.nodes[position]
        if len(self.graph.nodes[node.inputs[1]].shape) == 1:
            right = shaping.reshaped(self.into, right, (right.shape[-1], 1))
        rank = max(2, len(left.shape), len(right.shape))
        left, right = (shaping.ranked(self.into, side, rank) for side in (left, right))
        shape = (*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1])
        product = self.into.result("BATCH_MATMUL", [left, right], shape, self.grid(position), adjX=False)
        return shaping.viewed(self.into, product, node.shape)

    def _rectifies(self, position: int) -> bool:
        """Whether this operation also does the relu that follows it."""
        nodes, reader = self.graph.nodes, self._sole.get(position)
        return reader is not None and nodes[position].operation in _FUSING and nodes[reader].operation == "relu"

    def _activation(self, position: int) -> dict[str, Any]:
        kinds = schema.ActivationFunctionType
        return {"fusedActivationFunction": kinds.RELU if self._rectifies(position) else kinds.NONE}

    def _only_last_is_read(self, position: int) -> bool:
        nodes = self.graph.nodes
        return position in self._sole and takes_last_step(nodes[self._sole[position]], nodes[position])


def outputs_first(kernel: Any) -> Any:
    """`[out, in]` for a dense layer, and `[out, height, width, in]` for a convolution."""
    return np.moveaxis(kernel[None] if kernel.ndim == 3 else kernel, -1, 0)


def _both(given: Sequence[Slot]) -> tuple[int, ...]:
    return np.broadcast_shapes(*(slot.shape for slot in given))


def _sliding(
    image: Slot, size: Sequence[int], stride: Sequence[int], channels: int
) -> tuple[list[int], dict[str, Any]]:
    """The shape that a sliding window gives, and the options that say how it slides."""
    strides = [1, *stride][-2:]
    places = ((length - width) // step + 1 for length, width, step in zip(image.shape[1:3], size, strides, strict=True))
    return [1, *places, channels], {"padding": schema.Padding.VALID, "strideH": strides[0], "strideW": strides[1]}
