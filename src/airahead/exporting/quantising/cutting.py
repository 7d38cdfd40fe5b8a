"""Cutting a graph into the trunk that can run in integers, and the float steps before and after it."""

from collections.abc import Mapping

from airahead.exporting.rewriting import LAYERS, rebuilt
from airahead.graph.graphs import Graph
from airahead.graph.tensors import placeholder
from airahead.records import record


@record
class Parts:
    before: Graph
    """From raw readings to the trunk's inputs."""
    trunk: Graph
    after: Graph
    """From the trunk's outputs, and raw readings again, to `mean` and `quantiles`."""


def trunk_of(graph: Graph) -> set[int]:
    """The trained layers and all that lies between two of them. Scaling and calibration lie outside."""
    layers = {position for position, node in enumerate(graph.nodes) if node.operation in LAYERS}
    below, above = set(layers), set(layers)
    for position, node in enumerate(graph.nodes):
        if below.intersection(node.inputs):
            below.add(position)
    for position in reversed(range(len(graph.nodes))):
        if position in above:
            above.update(graph.nodes[position].inputs)
    return below & above


def cut(graph: Graph) -> Parts:
    inside = trunk_of(graph)
    # A flattened window is still the window, whose columns mean something to firmware.
    inside |= {source for source in _sources(graph, inside) if _flattens(graph, source)}
    outside = set(range(len(graph.nodes))) - inside
    leaving = inside & (_sources(graph, outside) | set(graph.outputs.values()))
    outputs = {f"output_{rank}": at for rank, at in enumerate(sorted(leaving))}
    entering = {str(at): at for at in _sources(graph, inside) - set(graph.arrays)}
    # Numbered in the trunk's own order, which is that of a file's tensors.
    inputs = {f"input_{rank}": int(at) for rank, at in enumerate(_between(graph, entering, outputs).inputs)}
    return Parts(_between(graph, {}, inputs), _between(graph, inputs, outputs), _between(graph, outputs, graph.outputs))


def _flattens(graph: Graph, position: int) -> bool:
    node = graph.nodes[position]
    return node.operation == "reshape" and node.shape[-1] % graph.nodes[node.inputs[0]].shape[-1] == 0


def _sources(graph: Graph, part: set[int]) -> set[int]:
    return {source for position in part for source in graph.nodes[position].inputs} - part


def _between(graph: Graph, inputs: Mapping[str, int], outputs: Mapping[str, int]) -> Graph:
    given = {position: placeholder(name, *graph.nodes[position].shape) for name, position in inputs.items()}
    return Graph.of(**rebuilt(graph, given.get, outputs))
