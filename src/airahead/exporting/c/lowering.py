"""A graph as the body of a C function: each operation in turn becomes a view, a formula or a loop."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.c import layers, sequences
from airahead.exporting.c.ordering import frugal_order
from airahead.exporting.c.planning import FORMULAS, Plan
from airahead.exporting.c.products import Kernel
from airahead.exporting.c.program import Program
from airahead.exporting.c.streaming import Columns
from airahead.exporting.c.sweeps import HELD, reduced, scanned, store, stored
from airahead.exporting.c.values import MASK, READING, Cells, Value, cells_of, formula, number, viewed
from airahead.exporting.rewriting import LAYERS, takes_last_step
from airahead.graph.graphs import Graph, Node


def given_inputs(graph: Graph) -> dict[str, tuple[int, ...]]:
    """The arrays that C is given. A series comes with NAN for its gaps, in place of a mask."""
    return {name.removesuffix("_mask"): shape for name, shape in graph.inputs.items()}


def lower(program: Program, graph: Graph, scales: Mapping[int, Floats], *, streaming: bool = False) -> None:
    """`scales` are those of the kernels that are to be integers, by their position."""
    lowering = _Lowering(program, graph, scales, Columns(graph) if streaming else None)
    plan = lowering.plan
    for position in frugal_order(graph, plan):
        lowering.add(position)
    with ExitStack() as loop:
        if plan.tiled:
            loop.enter_context(program.loop(plan.tiles))
        for position in sorted(plan.tiled):
            lowering.add(position)


class _Lowering:
    def __init__(self, program: Program, graph: Graph, scales: Mapping[int, Floats], columns: Columns | None) -> None:
        self.plan = Plan.of(graph, frugal=bool(scales))
        self._program, self._graph, self._scales, self._columns = program, graph, scales, columns
        self._values: dict[int, Value] = {}

    def add(self, position: int) -> None:
        node = self._graph.nodes[position]
        if position in self._graph.arrays and position not in self._graph.outputs.values():
            return
        is_known = position in self._values
        value = self._values[position] if is_known else self._value(position, node)
        for output in self._outputs(position):
            if not isinstance(value, Cells) or value.pointer != output.pointer:
                store(self._program, (output, value))
            value = output
        # Rows that are unevenly placed could not be cut into tiles.
        enters_loop = position not in self.plan.tiled and not self.plan.tiled.isdisjoint(self.plan.users[position])
        is_uneven = enters_loop and any(cells.stride(1) is None for cells in cells_of(viewed(value, np.asarray)))
        if is_uneven or (position in self.plan.stored and not isinstance(value, Cells)):
            value = stored(self._program, value)
        self._values[position] = value

    def _value(self, position: int, node: Node) -> Value:
        program, attributes, axis = self._program, node.attributes, node.attributes.get("axis", -1)
        if node.operation == "input":
            return self._input(attributes["name"], node.shape)
        if position in self._graph.arrays:
            return program.tables.value(self._graph.arrays[position])
        if node.operation == "matmul":
            return self._matmul(position, node)
        if node.operation in LAYERS:
            return self._layer(position, node)
        operands = [self._operand(source, position) for source in node.inputs]
        x = operands[0]
        match node.operation:
            case "select":
                return viewed(x, partial(np.take, indices=attributes["indices"], axis=axis))
            case "transpose":
                return viewed(x, lambda offsets: offsets.swapaxes(*attributes["axes"]))
            case "reshape":
                return self._reshaped(x, self._shape(position))
            case "concat":
                return layers.joined(program, operands, axis, *self._outputs(position)[:1])
            case "sum" | "max":
                return reduced(program, node.operation, x, axis)
            case "cumsum":
                return scanned(program, number(0), formula("{} + {}", HELD, x), axis)
            case "fill":
                return sequences.filled(program, x, operands[1], linear=attributes["linear"])
        return formula(FORMULAS[node.operation], *operands)

    def _input(self, name: str, shape: tuple[int, ...]) -> Value:
        series = name.removesuffix("_mask")
        cells = Cells(f"in_{series}", np.arange(np.prod(shape)).reshape(1, *shape))
        return formula(READING if name == series else MASK, cells)

    def _layer(self, position: int, node: Node) -> Value:
        program, x = self._program, self._operand(node.inputs[0], position)
        *kernels, bias = (self._graph.arrays[source] for source in node.inputs[1:])
        first, *others = (
            Kernel(array[None], self._scales.get(at)) for array, at in zip(kernels, node.inputs[1:], strict=False)
        )
        if self._graph.nodes[node.inputs[0]].operation == "relu":
            first = replace(first, rectified=x.shape[-1])
        users = [] if position in self._graph.outputs.values() else self.plan.users[position]
        following = self._graph.nodes[users[0]] if len(users) == 1 else None
        if others:
            only_last = following is not None and takes_last_step(following, node)
            activation = FORMULAS[node.attributes["activation"]]
            return sequences.recurred(program, node.operation, x, first, others[0], bias, activation, only_last)
        relu = following is not None and following.operation == "relu"
        if node.operation == "dense":
            result = layers.dense(program, x, first, bias, relu=relu)
        else:
            convolution = layers.Convolution(first, bias, node.attributes["stride"], node.attributes["padding"], relu)
            reused = self._columns.reused(program, position, x, convolution) if self._columns else None
            result = reused or convolution.of(program, x)
        if relu:
            self._values[users[0]] = self._in_tiles(result, position, users[0])
        return result

    def _matmul(self, position: int, node: Node) -> Value:
        right = viewed(self._operand(node.inputs[1], position), partial(np.expand_dims, axis=-3))
        matrix, band = self._graph.arrays.get(node.inputs[0]), None
        if matrix is not None and matrix.ndim == 2 and node.shape[-1] > 1:
            # Most constant ones average over spans, so each row's zeros are skipped, and its ones not multiplied.
            some = matrix != 0
            inside = (some.cumsum(1) > 0) & (some[:, ::-1].cumsum(1)[:, ::-1] > 0)
            ends = np.stack([inside.argmax(1), inside.argmax(1) + inside.sum(1)], axis=1)
            band = Cells(self._program.tables.of_indices(ends), 2 * np.arange(len(matrix))[:, None, None])
            left = self._program.tables.value(np.where(inside, matrix, 1))
        else:
            left = self._operand(node.inputs[0], position)
        terms = formula("{} * {}", viewed(left, partial(np.expand_dims, axis=-1)), right)
        return reduced(self._program, "sum", terms, -2, band)[..., 0, :]

    def _reshaped(self, x: Value, shape: tuple[int, ...]) -> Value:
        def view(value: Value) -> Value:
            return viewed(value, lambda offsets: offsets.reshape(len(offsets), *shape))

        only_ones_differ = [length for length in x.shape[1:] if length > 1] == [n for n in shape if n > 1]
        result = view(x)
        if only_ones_differ or all(cells.is_strided for cells in cells_of(result)):
            return result
        return view(stored(self._program, x))

    def _operand(self, source: int, user: int) -> Value:
        array = self._graph.arrays.get(source)
        return self._in_tiles(
            self._values[source] if array is None else self._program.tables.value(array), source, user
        )

    def _in_tiles(self, value: Value, source: int, user: int) -> Value:
        """The rows of a tensor from before the loop, as so many for each pass."""
        shape, needed = self._graph.nodes[source].shape, self._graph.nodes[user]
        has_rows = shape[:1] == needed.shape[:1] and (len(shape) == len(needed.shape) or needed.operation == "reshape")
        if user not in self.plan.tiled or source in self.plan.tiled or not has_rows:
            return value
        return viewed(value, lambda offsets: offsets.reshape(self.plan.tiles, -1, *shape[1:]))

    def _shape(self, position: int) -> tuple[int, ...]:
        rows, *rest = self._graph.nodes[position].shape
        return rows // self.plan.tiles if position in self.plan.tiled else rows, *rest

    def _outputs(self, position: int) -> list[Cells]:
        offsets = np.arange(np.prod(self._graph.nodes[position].shape)).reshape(-1, *self._shape(position))
        return [Cells(f"out_{name}", offsets) for name, at in self._graph.outputs.items() if at == position]
