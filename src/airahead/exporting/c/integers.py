"""Which kernels become eight-bit integers in C, and their values once rounded."""

from dataclasses import replace
from math import prod

from airahead.data.panel import Floats
from airahead.exporting.quantising.observing import kernel_rows
from airahead.exporting.quantising.rounding import round_kernel
from airahead.exporting.rewriting import LAYERS
from airahead.exporting.windows import part
from airahead.graph.graphs import Graph, Node
from airahead.models.cases import Batch

_FEWEST_WEIGHTS = 128
_MOST_SEEN = 4_000_000


def rounded(graph: Graph, cases: Batch) -> tuple[Graph, dict[int, Floats]]:
    """The graph with its layers' kernels rounded, and the scales of each one's columns by its position."""
    readers: dict[int, tuple[Node, int]] = {}
    for position, node in enumerate(graph.nodes):
        if node.operation in LAYERS:
            # A recurrent kernel reads the layer's own output.
            for at, source in zip(node.inputs[1:-1], (node.inputs[0], position), strict=False):
                if graph.arrays[at].size >= _FEWEST_WEIGHTS:
                    readers[at] = node, source
    probe = replace(graph, outputs={str(source): source for _, source in readers.values()})
    count = max(16, _MOST_SEEN // max(prod(node.shape) for node in graph.nodes if node.batched) // 4)
    seen = probe.evaluate(part(cases, slice(count)))
    kernels, scales = {}, {}
    for position, (node, source) in readers.items():
        kernel, x = graph.arrays[position], seen[str(source)]
        whole, scales[position] = round_kernel(kernel.reshape(-1, kernel.shape[-1]), kernel_rows(node, kernel, x))
        kernels[position] = (whole * scales[position]).reshape(kernel.shape)
    return graph.with_weights(kernels), scales
