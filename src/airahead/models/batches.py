"""Running a graph on many cases with NumPy, a cache-sized batch at a time."""

from collections.abc import Callable
from math import ceil, prod

import numpy as np
from numpy.typing import NDArray

from airahead.graph.abreast import Abreast
from airahead.graph.graphs import Graph
from airahead.models.cases import Batch, Cases
from airahead.models.regions import RegionalGraph
from airahead.threads import one_thread

_BATCH_CELLS = (320_000, 1_500_000)
"""Larger batches are faster, but beside one sensor's readings they would be most of the memory."""


def batch_size(graph: Graph, cases: Cases, room: int = 4) -> int:
    """A batch's largest array may take `room` times the memory of the readings."""
    cells = int(np.clip(room * cases.window.size, *_BATCH_CELLS))
    return max(1, cells // max(map(prod, {node.shape for node in graph.nodes if node.batched})))


def evaluator(graph: Graph) -> Callable[[Batch], Batch]:
    # A graph without arrays is an export, which has its own runner, or only passes its inputs on.
    return Abreast.of(graph).evaluate if graph.arrays else graph.evaluate


def run(
    graph: Graph,
    cases: Cases,
    origins: NDArray[np.int64],
    stations: NDArray[np.int64],
    change: Callable[[Batch], Batch] = lambda batch: batch,
    progress: Callable[[float], None] = lambda done: None,
) -> Batch:
    """The graph's outputs for each pair of origin and station; `change` sees each batch first."""
    outputs = {name: np.empty((len(origins), *graph.nodes[at].shape), np.float32) for name, at in graph.outputs.items()}
    if isinstance(graph, RegionalGraph) and cases.regions is not None:
        for rank in np.unique(ranks := cases.regions[stations]):
            own = np.flatnonzero(ranks == rank)
            for name, values in run(graph.regions[rank].graph, cases, origins[own], stations[own], change).items():
                outputs[name][own] = values
            progress(float(np.mean(ranks <= rank)))
        return outputs
    # A batch costs much however small it is, so the others share out a few cases that are left over.
    count = max(1, ceil(len(origins) / batch_size(graph, cases, room=1) - 0.25))
    size = max(1, ceil(len(origins) / count))
    with one_thread():
        evaluate = evaluator(graph)
        for start in range(0, len(origins), size):
            part = slice(start, start + size)
            batch = change(cases.gather(graph.inputs, origins[part], stations[part]))
            for name, values in evaluate(batch).items():
                outputs[name][part] = values
            progress(min(1, part.stop / len(origins)))
    return outputs
