"""Graph: tensors laid out in order of evaluation, as plain data."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airahead.graph.backends import NUMPY, Array, Backend
from airahead.graph.operations import OPERATIONS
from airahead.graph.starts import random_start
from airahead.graph.tensors import Tensor
from airahead.records import record

Weights = dict[int, Array]


@record
class Node:
    """A tensor whose inputs are the positions of earlier nodes."""

    operation: str
    shape: tuple[int, ...]
    batched: bool
    inputs: tuple[int, ...]
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: tuple[Node, ...]
    arrays: dict[int, NDArray[np.float32]]
    """The value of each constant and weight, by its node's position."""
    outputs: dict[str, int]

    @classmethod
    def of(cls, **outputs: Tensor) -> "Graph":
        """All that these tensors depend on. Work that is written twice is done once."""
        nodes: list[Node] = []
        arrays: dict[int, NDArray[np.float32]] = {}
        positions: dict[Tensor, int] = {}
        known: dict[Hashable, int] = {}
        pending = list(reversed(outputs.values()))
        while pending:
            tensor = pending[-1]
            if waiting := [source for source in tensor.inputs if source not in positions]:
                pending.extend(reversed(waiting))
                continue
            if pending.pop() in positions:
                continue
            inputs, value = tuple([positions[source] for source in tensor.inputs]), tensor.value
            key: Hashable = tensor
            # Two weights that start out alike, or two dropouts of one tensor, are still two.
            if tensor.operation not in ("weight", "dropout", "noise"):
                content = None if value is None else value.tobytes()
                key = tensor.operation, tensor.shape, inputs, repr(tensor.attributes), content
            positions[tensor] = position = known.setdefault(key, len(nodes))
            if position == len(nodes):
                nodes.append(Node(tensor.operation, tensor.shape, tensor.batched, inputs, dict(tensor.attributes)))
                if value is not None:
                    arrays[position] = value
        return cls(tuple(nodes), arrays, {name: positions[tensor] for name, tensor in outputs.items()})

    @classmethod
    def of_leaves(cls, tensor: Tensor) -> "Graph":
        """Only the inputs and weights that it depends on, which are far quicker to lay out."""
        seen, pending = {tensor}, [tensor]
        for reached in pending:
            pending += (sources := set(reached.inputs) - seen)
            seen |= sources
        return cls.of(**{str(rank): leaf for rank, leaf in enumerate(pending) if leaf.operation in ("input", "weight")})

    def tensors(self) -> dict[str, Tensor]:
        """The outputs as tensors again, to prune or to build on."""
        built: list[Tensor] = []
        for position, node in enumerate(self.nodes):
            inputs = tuple(built[source] for source in node.inputs)
            value = self.arrays.get(position)
            built.append(Tensor(node.operation, node.shape, node.batched, inputs, node.attributes, value))
        return {name: built[position] for name, position in self.outputs.items()}

    @cached_property
    def inputs(self) -> dict[str, tuple[int, ...]]:
        """Each input's shape, without the batch axis."""
        shapes: dict[str, tuple[int, ...]] = {}
        for node in (node for node in self.nodes if node.operation == "input"):
            name = node.attributes["name"]
            if shapes.get(name, node.shape)[1:] != node.shape[1:]:
                raise ValueError(f"the input {name} is asked for in two widths")
            shapes[name] = max(shapes.get(name, node.shape), node.shape)
        return shapes

    @property
    def weights(self) -> Weights:
        return {position: array for position, array in self.arrays.items() if self._is_weight(position)}

    @property
    def parameters(self) -> int:
        return sum(array.size for array in self.weights.values())

    @property
    def multiplications(self) -> int:
        """For one case: each kernel's size, times the places where it is applied."""
        return sum(
            math.prod(node.shape[:-1]) * self.arrays[source].size
            for node in self.nodes
            if node.operation in ("dense", "conv", "rnn", "lstm", "gru")
            for source in node.inputs
            if source in self.arrays
        )

    def starting_weights(self, random: np.random.Generator, scheme: str = "lecun") -> Weights:
        return {
            position: start + random_start(start.shape, scheme, random, **self.nodes[position].attributes)
            for position, start in self.weights.items()
        }

    def with_statistics(self, inputs: Mapping[str, Array]) -> "Graph":
        """With each batch normalisation's mean and variance as they are on this batch."""
        layers = [node.inputs for node in self.nodes if node.operation == "standardise"]
        probe = replace(self, outputs={str(source): source for source, _, _ in layers})
        seen = probe.evaluate(inputs, replace(NUMPY, batch_statistics=True))
        measured: Weights = {}
        for source, mean, variance in layers:
            rows = seen[str(source)].reshape(-1, self.nodes[source].shape[-1])
            measured |= {mean: rows.mean(axis=0, dtype=float), variance: rows.var(axis=0, dtype=float)}
        return self.with_weights(measured)

    def with_weights(self, weights: Weights) -> "Graph":
        trained = {position: np.asarray(array, np.float32) for position, array in weights.items()}
        return replace(self, arrays=self.arrays | trained)

    def evaluate(
        self, inputs: Mapping[str, Array], backend: Backend = NUMPY, weights: Weights | None = None
    ) -> dict[str, Array]:
        """Run the graph on a batch, with its own arrays except where others are given."""
        values: dict[int, Array] = self.arrays | (weights or {})
        for position, node in enumerate(self.nodes):
            if node.operation == "input":
                values[position] = inputs[node.attributes["name"]][:, -node.shape[0] :]
            elif node.inputs:
                sources = (values[source] for source in node.inputs)
                values[position] = OPERATIONS[node.operation](backend, *sources, **node.attributes)
                for source in set(node.inputs):
                    if self.last_use[source] == position:
                        del values[source]
        return {name: values[position] for name, position in self.outputs.items()}

    def _is_weight(self, position: int) -> bool:
        return self.nodes[position].operation == "weight"

    @cached_property
    def last_use(self) -> dict[int, int]:
        last = {source: position for position, node in enumerate(self.nodes) for source in node.inputs}
        return last | dict.fromkeys(self.outputs.values(), len(self.nodes))
