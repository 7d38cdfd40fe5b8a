"""Plan: which tensors get memory of their own, and which are worked out a few leads at a time."""

from collections import defaultdict
from collections.abc import Hashable
from math import prod

from airahead.graph.graphs import Graph, Node
from airahead.records import record

FORMULAS = {
    **{"add": "{} + {}", "subtract": "{} - {}", "multiply": "{} * {}", "divide": "{} / {}"},
    **{"maximum": "larger({}, {})", "minimum": "smaller({}, {})", "relu": "larger({}, splat(0.0f))", "linear": "{}"},
    **{name: f"{name}_of({{}})" for name in "abs sqrt exp log sin cos tanh floor sigmoid softplus".split()},  # noqa: SIM905
}
VIEWS = ("select", "reshape", "transpose")
# Floats. A graph whose last tensors are larger than the first figure is cut into tiles of the second at most,
# or of the third where memory counts for more than time.
_LARGEST_WHOLE, _LARGEST_TILE, _FRUGAL_TILE = 2048, 1200, 400
# A formula deeper than this is stored, to keep within the registers and Python's stack.
_DEEPEST = 48


@record
class Plan:
    users: dict[int, list[int]]
    stored: set[int]
    """Element-wise results that would otherwise be worked out more than once."""
    tiled: set[int]
    """The nodes at the graph's end whose rows do not depend on one another."""
    tiles: int

    @classmethod
    def of(cls, graph: Graph, *, frugal: bool) -> "Plan":
        users: dict[int, list[int]] = defaultdict(list)
        for position, node in enumerate(graph.nodes):
            for source in dict.fromkeys(node.inputs):
                users[source].append(position)
        tiled, tiles = _tiling(graph, users, _FRUGAL_TILE if frugal else _LARGEST_TILE)
        # The loop's small share of a large tensor is set aside, so that the rest need not last through it.
        entering = {source for position in tiled for source in graph.nodes[position].inputs} - tiled
        return cls(users, _stored(graph, users, {at for at in entering if _is_excerpt(graph, at)}), tiled, tiles)


def _is_excerpt(graph: Graph, position: int) -> bool:
    node = graph.nodes[position]
    return node.operation == "select" and 2 * prod(node.shape) < prod(graph.nodes[node.inputs[0]].shape)


def _stored(graph: Graph, users: dict[int, list[int]], chosen: set[int]) -> set[int]:
    stored = chosen | set(graph.outputs.values())
    # For each node, the loops that would work it out, each with how many elements.
    work: dict[int, dict[Hashable, int]] = {}
    depth: dict[int, int] = {}
    for position, node in reversed(list(enumerate(graph.nodes))):
        size, loops = prod(node.shape), work.setdefault(position, {})
        depth[position] = 0
        for user in users[position]:
            operation = graph.nodes[user].operation
            if operation in FORMULAS:
                loops |= work[user]
            elif operation in VIEWS:
                loops |= {(user, loop): count for loop, count in work[user].items()}
            else:
                repeats = operation == "matmul" and all(graph.nodes[at].batched for at in graph.nodes[user].inputs)
                loops[user] = size * (1 + repeats)
            depth[position] = max(depth[position], depth[user] + 1 if operation in (*FORMULAS, *VIEWS) else 0)
        if node.operation in FORMULAS and (sum(loops.values()) > size or depth[position] > _DEEPEST):
            stored.add(position)
        if position in stored:
            work[position], depth[position] = {position: size}, 0
    return stored


def _tiling(graph: Graph, users: dict[int, list[int]], largest: int) -> tuple[set[int], int]:
    rows = graph.nodes[max(graph.outputs.values())].shape[0]
    tiled: set[int] = set()
    for position, node in reversed(list(enumerate(graph.nodes))):
        if node.shape[:1] == (rows,) and _is_row_wise(graph, node) and tiled.issuperset(users[position]):
            tiled.add(position)
    row = max((prod(graph.nodes[position].shape[1:]) for position in tiled), default=0)
    if rows * row <= _LARGEST_WHOLE:
        return set(), 1
    size = max(size for size in range(1, rows + 1) if rows % size == 0 and (size == 1 or size * row <= largest))
    return tiled, rows // size


def _is_row_wise(graph: Graph, node: Node) -> bool:
    if not node.inputs or len(node.shape) < 2:
        return False
    first = -len(node.shape)
    if node.operation == "reshape":
        source = graph.nodes[node.inputs[0]].shape
        return len(source) > 1 and source[0] == node.shape[0]
    if node.operation == "matmul":
        return len(node.shape) > 2
    if "axis" in node.attributes or node.operation == "transpose":
        return first not in node.attributes.get("axes", [node.attributes.get("axis")])
    return node.operation in FORMULAS or node.operation == "dense"
