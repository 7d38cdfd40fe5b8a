"""Batches for training, with all that no weight affects already worked out.

That is most of a graph's nodes. NumPy runs them as fast as JAX does, and has nothing to compile.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np

from airahead.graph.abreast import Abreast
from airahead.graph.backends import Array
from airahead.graph.graphs import Graph, Node
from airahead.models.batches import batch_size
from airahead.models.cases import Batch
from airahead.models.layout import Layout
from airahead.models.schedule import Schedule
from airahead.training.perturbing import forecast_weather, withhold
from airahead.training.split import Part

_TRAINED_LEADS = 8
_ROUND_CELLS = 50_000_000
_REUSED_ROUNDS = 4
_OF_TRAINING = ("weight", "dropout", "noise")


class Batches(NamedTuple):
    """Along each array's first axis."""

    inputs: Batch
    leads: Array
    key: Array


class Feed:
    def __init__(self, graph: Graph, layout: Layout, schedule: Schedule) -> None:
        self._layout, self._schedule = layout, schedule
        self._features, self.learner = _divided(graph)
        self._abreast = Abreast(self._features)

    @property
    def most_batches(self) -> int:
        """As many as are worth holding in memory at once."""
        leads = self._layout.leads
        ends = (self._features.nodes[position] for position in self._features.outputs.values())
        cells = sum(
            prod(end.shape) // (max(1, leads // _TRAINED_LEADS) if end.operation == "thin" else 1) for end in ends
        )
        return max(1, _ROUND_CELLS // (cells * self._schedule.batch))

    def rounds(self, part: Part, batches: int, random: np.random.Generator) -> Iterator[Batches]:
        """So many batches at a time, from one shuffled pass over the cases after another."""
        wanted, order = batches * self._schedule.batch, np.empty(0, np.int64)
        together = max(1, batch_size(self._features, part.cases) // self._schedule.batch)
        while True:
            while len(order) < wanted:
                order = np.append(order, random.permutation(len(part.origins)))
            chosen, order = order[:wanted].reshape(batches, -1), order[wanted:]
            leads = self._leads(batches, random)
            groups = (slice(first, first + together) for first in range(0, batches, together))
            parts = [self._inputs(part, chosen[group], leads[group], random) for group in groups]
            inputs = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            yield Batches(inputs, leads, random.integers(2**31, size=batches, dtype=np.int32))

    def reused(self, rounds: Iterator[Batches]) -> Iterator[Batches]:
        """A few rounds, the same again for each further use, and then the next few."""
        # A short history is learned within the first rounds, where repeats did harm.
        yield from islice(rounds, _REUSED_ROUNDS)
        while self._schedule.uses > 1:
            kept: list[Batches] = []
            for batches in islice(rounds, _REUSED_ROUNDS):
                kept.append(batches)
                yield batches
            yield from kept * (self._schedule.uses - 1)
        yield from rounds

    def _leads(self, batches: int, random: np.random.Generator) -> Array:
        """One from each of several stretches, the near ones more finely."""
        count = self._layout.leads
        if count <= _TRAINED_LEADS:
            return np.tile(np.arange(count, dtype=np.int32), (batches, 1))
        places = (np.arange(_TRAINED_LEADS) + random.random((batches, _TRAINED_LEADS))) / _TRAINED_LEADS
        return (places**1.3 * count).astype(np.int32)

    def _inputs(self, part: Part, chosen: Array, leads: Array, random: np.random.Generator) -> Batch:
        cases = chosen.ravel()
        batch = part.cases.gather(self._features.inputs, part.origins[cases], part.stations[cases])
        batch = forecast_weather(self._layout, batch, random, to_learn_from=True)
        if self._schedule.withhold:
            batch = withhold(self._layout, batch, random)
        inputs = {}
        for name, values in self._abreast.evaluate(batch).items():
            node = self._features.nodes[self._features.outputs[name]]
            batches = values.reshape(*chosen.shape, *node.shape)
            if node.operation == "thin":
                before = (slice(None),) * (values.ndim + node.attributes["axis"])
                batches = np.stack([whole[*before, kept] for whole, kept in zip(batches, leads, strict=True)])
            inputs[name] = np.ascontiguousarray(batches)
        return inputs


def _divided(graph: Graph) -> tuple[Graph, Graph]:
    """The features, and the rest with those as its inputs. The rest keeps each weight at its position."""
    is_late: list[bool] = []
    for node in graph.nodes:
        follows = any(is_late[source] or graph.nodes[source].operation == "thin" for source in node.inputs)
        is_late.append(follows or node.operation in _OF_TRAINING)
    read, unread = set[int](), [graph.outputs["loss"]]
    while unread:
        if (position := unread.pop()) not in read:
            read.add(position)
            unread += graph.nodes[position].inputs if is_late[position] or not graph.nodes[position].batched else ()
    ends = {str(at): at for at in sorted(read) if graph.nodes[at].batched and not is_late[at]}

    def late(position: int, node: Node) -> Node:
        if str(position) in ends:
            return Node("input", node.shape, True, (), {"name": str(position)})
        return node if position in read or node.operation == "weight" else Node("unread", (), False, (), {})

    nodes = tuple(late(position, node) for position, node in enumerate(graph.nodes))
    arrays = {position: array for position, array in graph.arrays.items() if nodes[position].operation != "unread"}
    return Graph.of(**replace(graph, outputs=ends).tensors()), Graph(nodes, arrays, {"loss": graph.outputs["loss"]})
