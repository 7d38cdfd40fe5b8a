"""Whole files: all in floats, an integer trunk between float steps, or that trunk alone."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from airahead.data.quantiles import NORMAL_SCORES
from airahead.exporting.litert.flatbuffer import File, Slot, Subgraph
from airahead.exporting.litert.floats import FloatOperators
from airahead.exporting.litert.integers import IntegerOperators, regridded
from airahead.exporting.litert.shaping import reshaped
from airahead.exporting.quantising.cells import without_single_steps
from airahead.exporting.quantising.cutting import Parts, cut
from airahead.exporting.quantising.episodes import rare_cases
from airahead.exporting.quantising.equalising import equalised
from airahead.exporting.quantising.observing import evaluated
from airahead.exporting.quantising.planning import LEAST_HEADROOM, MOST_HEADROOM, Plan
from airahead.exporting.quantising.repeating import with_repeated_outputs
from airahead.exporting.rewriting import rebuilt
from airahead.exporting.source import Source
from airahead.exporting.windows import count, joined, part
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.cases import Batch
from airahead.models.exported.litert import DESCRIPTION, Interpreted
from airahead.models.exported.litert_steps import SATURATED, Grid
from airahead.records import record

Slots = dict[str, Slot]

# From the fastest to the most exact: the share of all multiplications below which a layer computes in sixteen bits.
_WIDE_BELOW = (0, 0.01, 0.05, np.inf)
# Noise with this share of the error's variance adds 0.4 % to RMSE.
_TOLERABLE_NOISE = 0.0075
_WEAKEST = 0.5
# Bounds the time that calibration takes on a large network.
_MOST_MULTIPLICATIONS = 10**10
_FEWEST_CASES = 64


def in_floats(source: Source, precision: str) -> bytes:
    graph = _without_single_steps(source.graph)

    def write(into: Subgraph, raw: Slots) -> Slots:
        return _batched(into, graph, FloatOperators(into, graph, precision).write(raw))

    return _file(source, graph, {}, write)


@record
class Integers:
    source: Source
    parts: Parts
    plan: Plan
    has_float_ends: bool
    wide_below: float = 0

    @classmethod
    def of(cls, source: Source, has_float_ends: bool) -> "Integers":
        """With as few values in sixteen bits as the forecast bears, and then with ranges as wide as it bears."""
        usual, rare = _affordable(source, _MOST_MULTIPLICATIONS), rare_cases(source.cases, source.layout)
        choices = cls.choices(source, usual, rare, has_float_ends)
        chosen = next(
            choice
            for choice in choices
            if choice.noise <= _TOLERABLE_NOISE or choice.noise <= _TOLERABLE_NOISE + choices[-1].noise
        )
        # Noise grows with the square of a grid's step.
        spare = np.sqrt(_TOLERABLE_NOISE / 2 / max(chosen.noise, 1e-9))
        if spare <= 1:
            return chosen
        return replace(chosen, plan=replace(chosen.plan, headroom=min(LEAST_HEADROOM * spare, MOST_HEADROOM)))

    @classmethod
    def choices(cls, source: Source, usual: Batch, rare: Batch, has_float_ends: bool) -> list["Integers"]:
        """From the fastest to the most exact."""
        parts = cut(_without_single_steps(source.graph))
        parts = with_repeated_outputs(equalised(parts, evaluated(parts.before, joined(usual, rare))))
        plan = Plan.of(parts.trunk, evaluated(parts.before, usual), evaluated(parts.before, rare))
        return [cls(source, parts, plan, has_float_ends, share) for share in _WIDE_BELOW]

    @cached_property
    def grids(self) -> dict[str, Grid]:
        """Of the trunk's inputs and outputs."""
        trunk, bits = self.parts.trunk, self.plan.bits(self.wide_below)
        ends = {node.attributes["name"]: at for at, node in enumerate(trunk.nodes) if node.operation == "input"}
        ends |= trunk.outputs
        return {name: self.plan.grid(at, bits[at] if self.has_float_ends else 8) for name, at in ends.items()}

    @cached_property
    def before(self) -> Graph:
        """Clips to the grids, since QUANTIZE goes through a 32-bit integer, which a wild reading would overflow."""
        scaled = self.parts.before.tensors()
        clipped = {name: x.clip(*self.grids[name].limits) for name, x in scaled.items()}
        excesses = ((scaled[name] - x).map("abs").reshape(-1).max(-1) for name, x in clipped.items())
        return Graph.of(**clipped, **{SATURATED: reduce(Tensor.maximum, excesses)})

    @cached_property
    def noise(self) -> float:
        """The variance that rounding adds to the worst target, over that of the error which its quantiles expect."""
        layout, cases = self.source.layout, _affordable(self.source, _MOST_MULTIPLICATIONS // 20)
        trained = evaluated(self.source.graph, cases)
        try:
            file = Interpreted(self.with_float_steps)
        except ValueError:
            # Eight-bit kernels refuse scales that lie far apart, as those around a nearly dead layer do.
            return np.inf
        moved = file.evaluate(cases)["mean"] - trained["mean"]
        expected = np.ptp(trained["quantiles"], axis=2) / np.ptp(NORMAL_SCORES)
        # A weak model's wide intervals do not excuse a file that strays from it.
        spreads = [layout.statistics[name].spread for name in layout.targets]
        expected = np.minimum(expected, _WEAKEST * np.array(spreads))
        added, error = (np.square(values, dtype=float).sum(axis=(0, 1)) for values in (moved, expected))
        return float(np.nan_to_num(added / error.clip(1e-12)).max())

    @cached_property
    def with_float_steps(self) -> bytes:
        def write(into: Subgraph, raw: Slots) -> Slots:
            scaled = FloatOperators(into, self.before).write(raw)
            saturated = scaled.pop(SATURATED)
            results = self._trunk(into, {name: regridded(into, x, self.grids[name]) for name, x in scaled.items()})
            floats = {name: into.result("DEQUANTIZE", [x], kind=np.float32) for name, x in results.items()}
            forecast = FloatOperators(into, self.parts.after).write(raw | floats)
            return _batched(into, self.parts.after, forecast) | {SATURATED: reshaped(into, saturated, (1, 1))}

        return _file(self.source, self.source.graph, {}, write)

    @property
    def trunk_alone(self) -> bytes:
        trunk = self.parts.trunk
        return _file(self.source, trunk, self.grids, lambda into, ends: _batched(into, trunk, self._trunk(into, ends)))

    def _trunk(self, into: Subgraph, inputs: Slots) -> Slots:
        results = IntegerOperators(into, self.plan, self.wide_below).write(inputs)
        return {name: regridded(into, x, self.grids[name]) for name, x in results.items()}


def _affordable(source: Source, multiplications: int) -> Batch:
    """Evenly spread, as the cases with gaps come last."""
    most = max(_FEWEST_CASES, multiplications // source.graph.multiplications)
    return part(source.cases, slice(None, None, -(-count(source.cases) // most)))


def _without_single_steps(graph: Graph) -> Graph:
    return Graph.of(**rebuilt(graph, without_single_steps))


def _batched(into: Subgraph, graph: Graph, outputs: Slots) -> Slots:
    return {name: reshaped(into, x, (1, *graph.nodes[graph.outputs[name]].shape)) for name, x in outputs.items()}


def _file(source: Source, graph: Graph, grids: Mapping[str, Grid], write: Callable[[Subgraph, Slots], Slots]) -> bytes:
    """With this graph's inputs, for one case."""
    file = File()
    inputs = {name: file.main.tensor((1, *shape), grid=grids.get(name)) for name, shape in graph.inputs.items()}
    return file.finish(inputs, write(file.main, inputs), {DESCRIPTION: source.description})
