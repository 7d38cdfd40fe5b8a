"""What a graph's values are on calibration cases."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.windows import count, joined, part
from airahead.graph.backends import NUMPY
from airahead.graph.graphs import Graph, Node
from airahead.graph.operations import conv
from airahead.models.cases import Batch

Extremes = dict[int, tuple[Floats, Floats]]
"""By position: each channel's lowest and highest value."""

_BATCH_CELLS = 8_000_000


def evaluated(graph: Graph, cases: Batch) -> Batch:
    return joined(*map(graph.evaluate, _batches(graph, cases)))


def values(graph: Graph, cases: Batch) -> Iterator[dict[int, Floats]]:
    """Every value that depends on an input, a batch at a time."""
    probe = replace(graph, outputs={str(at): at for at, node in enumerate(graph.nodes) if node.batched})
    for batch in _batches(graph, cases):
        yield {int(name): value for name, value in probe.evaluate(batch).items()}


def kernel_rows(layer: Node, kernel: Floats, given: Floats) -> Floats:
    """What a layer multiplies this kernel with, as `[row, all but the kernel's last axis]`."""
    width = prod(kernel.shape[:-1])
    if layer.operation == "conv":
        copying = np.eye(width, dtype=np.float32).reshape(*kernel.shape[:-1], width)
        given = conv(NUMPY, given, copying, np.float32(0), **layer.attributes)
    return given.reshape(-1, width)


def widen(extremes: Extremes, seen: dict[int, Floats]) -> None:
    for position, value in seen.items():
        rows = value.reshape(-1, value.shape[-1])
        low, high = extremes.get(position, (rows[0], rows[0]))
        extremes[position] = np.minimum(low, rows.min(axis=0)), np.maximum(high, rows.max(axis=0))


def _batches(graph: Graph, cases: Batch) -> Iterator[Batch]:
    size = max(1, _BATCH_CELLS // sum(prod(node.shape) for node in graph.nodes if node.batched))
    return (part(cases, slice(start, start + size)) for start in range(0, count(cases), size))
