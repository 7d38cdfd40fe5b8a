"""Plan: the integer grid of each of a trunk's values, and each layer's rounded weights."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Floats
from airahead.exporting.quantising.cells import cell
from airahead.exporting.quantising.observing import Extremes, kernel_rows, values, widen
from airahead.exporting.quantising.rounding import round_kernel
from airahead.exporting.rewriting import RECURRENT, sole_readers, stride
from airahead.exporting.windows import count
from airahead.graph.graphs import Graph
from airahead.models.cases import Batch
from airahead.models.exported.litert_steps import Grid

LEAST_HEADROOM, MOST_HEADROOM = 1.05, 4.0
"""How far a grid reaches beyond what calibration saw. Sixteen bits have levels to spare, and get the most."""

# Beyond these, the function is flat to within half an eight-bit step.
_SATURATES = {"sigmoid": 6.3, "tanh": 3.2}
_KEEP_VALUES = ("relu", "concat", "reshape", "transpose", "select", "max", "maximum", "minimum")
_ROWS = 4096
# Half of what a 32-bit accumulator holds; the products get the rest.
_LARGEST_BIAS = 2**30


class Rounded(NamedTuple):
    kernel: NDArray[np.int8]
    scales: Floats
    bias: NDArray[np.int64]
    """In steps of the input's scale times the kernel's."""


@dataclass(eq=False)
class Plan:
    graph: Graph
    extremes: Extremes = field(default_factory=dict)
    rows: defaultdict[int, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    """A sample of what each dense layer and convolution multiplies its kernel with."""
    cells: dict[int, "Plan"] = field(default_factory=dict)
    headroom: float = LEAST_HEADROOM
    """Of eight-bit grids."""

    @classmethod
    def of(cls, graph: Graph, usual: Batch, rare: Batch) -> "Plan":
        """Ranges hold both kinds of case, and weights are rounded for the usual ones."""
        plan, random = cls(graph), np.random.default_rng(0)
        for cases, share in ((usual, _ROWS / count(usual)), (rare, 0)):
            plan._observe(cases, share, random)
        return plan

    def bits(self, wide_below: float) -> list[int]:
        """Each node's: sixteen for a layer with less than this share of all multiplications, and for what follows one.

        The light layers are the narrow ones, which have few channels to average their rounding errors over.
        """
        graph, bits = self.graph, list[int]()
        for node in graph.nodes:
            if node.operation in ("dense", "conv"):
                work = prod(node.shape[:-1]) * graph.arrays[node.inputs[1]].size
                bits.append(16 if work < wide_below * graph.multiplications else 8)
            elif node.operation in RECURRENT:
                # Errors pile up from step to step, so LiteRT's own integer LSTM keeps its memory in as many.
                bits.append(16)
            elif node.operation == "max" or (node.operation == "select" and not stride(node.attributes["indices"])):
                # LiteRT for Microcontrollers has these in eight bits only.
                bits.append(8)
            else:
                bits.append(max((bits[source] for source in node.inputs), default=16 if wide_below > 1 else 8))
        return bits

    def grid(self, position: int, bits: int) -> Grid:
        """A value that only passes through to one reader takes that reader's grid, and so is rounded once."""
        sole, limit = self._sole, np.inf
        while position in sole and self.graph.nodes[sole[position]].operation in _KEEP_VALUES:
            position = sole[position]
        if position in sole and bits == 8:
            limit = _SATURATES.get(self.graph.nodes[sole[position]].operation, limit)
        low, high = self.extremes[position]
        headroom = self.headroom if bits == 8 else MOST_HEADROOM
        return Grid.covering(max(low.min() * headroom, -limit), min(high.max() * headroom, limit), bits)

    def rounded(self, position: int, given: Grid) -> Rounded:
        kernel, bias = (self.graph.arrays[source] for source in self.graph.nodes[position].inputs[1:])
        matrix, rows = kernel.reshape(-1, kernel.shape[-1]), np.concatenate(self.rows[position])
        centre = rows.mean(axis=0)
        least = np.abs(bias / (given.scale * _LARGEST_BIAS)).astype(np.float32)
        steps, scales = round_kernel(matrix, rows - centre, least)
        corrected = bias + centre @ (matrix - steps * scales)
        return Rounded(steps.reshape(kernel.shape), scales, (corrected / scales / given.scale).round().astype(np.int64))

    @cached_property
    def _sole(self) -> dict[int, int]:
        return sole_readers(self.graph)

    def _observe(self, cases: Batch, share: float, random: np.random.Generator) -> Batch:
        """Keeps `share` rows of each layer for each case, and gives the outputs."""
        outputs = defaultdict(list)
        for seen in values(self.graph, cases):
            widen(self.extremes, seen)
            for position, node in enumerate(self.graph.nodes):
                if node.operation in RECURRENT:
                    self._observe_steps(position, seen[node.inputs[0]], share, random)
                elif node.operation in ("dense", "conv") and share:
                    self.rows[position].append(self._sample(position, seen[node.inputs[0]], share, random))
            for name, position in self.graph.outputs.items():
                outputs[name].append(seen[position])
        return {name: np.concatenate(parts) for name, parts in outputs.items()}

    def _observe_steps(self, position: int, sequence: Floats, share: float, random: np.random.Generator) -> None:
        if position not in self.cells:
            self.cells[position] = Plan(cell(self.graph, position))
        plan, (cases, steps, _) = self.cells[position], sequence.shape
        state = {name: np.zeros((cases, *plan.graph.inputs[name]), np.float32) for name in plan.graph.outputs}
        for step in range(steps):
            state = plan._observe(state | {"item": sequence[:, [step]]}, share / steps, random)

    def _sample(self, position: int, given: Floats, share: float, random: np.random.Generator) -> Floats:
        node, wanted = self.graph.nodes[position], int(np.ceil(len(given) * share))
        rows = kernel_rows(node, self.graph.arrays[node.inputs[1]], given[random.permutation(len(given))[:wanted]])
        return rows[random.permutation(len(rows))[:wanted]]
