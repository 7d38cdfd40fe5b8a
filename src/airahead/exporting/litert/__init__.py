"""LiteRT files in five precisions, written without TensorFlow."""

from pathlib import Path

from airahead.exporting.formats import CALIBRATED
from airahead.exporting.litert.assembling import Integers, in_floats
from airahead.exporting.litert.integers import FLOAT_ONLY
from airahead.exporting.litert.scaling import write_scaling
from airahead.exporting.quantising.cutting import trunk_of
from airahead.exporting.source import Source
from airahead.graph.graphs import Graph
from airahead.threads import one_thread


def refusal(graph: Graph, precision: str) -> str | None:
    trunk = {graph.nodes[position].operation for position in trunk_of(graph)}
    if precision != "float32" and not trunk:
        return "it has no network layers, whose weights are what a lower precision shrinks"
    if precision in CALIBRATED and (lacking := trunk.intersection(FLOAT_ONLY)):
        return f"between its layers it uses {min(lacking)}, which LiteRT has in floats only"
    if precision == "int8-only" and any(node.operation == "forest" for node in graph.nodes):
        return "it has regression trees, which would be left outside the file"
    return None


@one_thread()
def write(source: Source, precision: str, path: Path) -> list[Path]:
    if precision not in CALIBRATED:
        path.write_bytes(in_floats(source, precision))
        return [path]
    integers = Integers.of(source, has_float_ends=precision == "int8")
    if precision == "int8":
        path.write_bytes(integers.with_float_steps)
        return [path]
    path.write_bytes(integers.trunk_alone)
    return [path, *write_scaling(integers, path)]
