"""What every emitter asks of a graph, and building one graph from another."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from airahead.graph.graphs import Graph, Node
from airahead.graph.tensors import Tensor

RECURRENT = ("rnn", "lstm", "gru")
LAYERS = ("dense", "conv", *RECURRENT)
"""The operations that have a kernel."""


def rebuilt(
    graph: Graph, rule: Callable[[int, Tensor], Tensor], outputs: Mapping[str, int] | None = None
) -> dict[str, Tensor]:
    """The outputs, where `rule` is given each position and its tensor, and says what stands in for it."""
    built: list[Tensor] = []
    for position, node in enumerate(graph.nodes):
        inputs = tuple(built[source] for source in node.inputs)
        tensor = Tensor(node.operation, node.shape, node.batched, inputs, node.attributes, graph.arrays.get(position))
        built.append(rule(position, tensor))
    return {name: built[position] for name, position in (outputs or graph.outputs).items()}


def readers(graph: Graph) -> defaultdict[int, list[int]]:
    """For each position, the nodes that read it."""
    found = defaultdict(list)
    for position, node in enumerate(graph.nodes):
        for source in node.inputs:
            found[source].append(position)
    return found


def stride(indices: Sequence[int]) -> int:
    """From each of a selection's indices to the next, or 0 if they are no slice."""
    strides: set[int] = set(np.diff(indices).tolist()) or {1}
    return strides.pop() if len(strides) == 1 else 0


def sole_readers(graph: Graph) -> dict[int, int]:
    """For each value that one node reads, and that is no output, that node."""
    outputs = set(graph.outputs.values())
    return {source: found[0] for source, found in readers(graph).items() if len(found) == 1 and source not in outputs}


def takes_last_step(reader: Node, layer: Node) -> bool:
    """A recurrent layer that is read only so need not keep its other steps."""
    return reader.operation == "select" and reader.attributes == {"axis": -2, "indices": [layer.shape[0] - 1]}
