"""Regression trees on a prepared window. scikit-learn grows them; the graph holds them as arrays."""

from airahead.data.panel import Floats
from airahead.graph.tensors import Tensor, apply, concat, weight
from airahead.models.preparation import Prepared
from airahead.records import record

_DEEPEST = 12
_MOST_LEAF_VALUES = 50_000_000

Grown = tuple[Floats, Floats, Floats]
"""One target's trees, as the `forest` operation takes them."""


@record
class Trees:
    """For each target, `count` trees that give all its leads. A single tree sees every case; more are bagged."""

    data: Prepared
    count: int
    depth: int
    criterion: str

    def __post_init__(self) -> None:
        if self.criterion not in ("poisson", "squared_error"):
            raise ValueError(f"there is no criterion {self.criterion}, only poisson and squared_error")
        if self.depth > _DEEPEST or self.count * 2**self.depth * self.data.outputs > _MOST_LEAF_VALUES:
            raise ValueError(
                f"{self.count:,} trees of depth {self.depth} with {self.data.outputs:,} outputs are deeper than "
                f"{_DEEPEST} or hold more than {_MOST_LEAF_VALUES:,} values"
            )

    @property
    def features(self) -> Tensor:
        return self.data.window.reshape(-1)

    @property
    def parameters(self) -> int:
        """A column and a threshold for each split, and each leaf's values."""
        leaves: int = 2**self.depth
        return self.count * (2 * (leaves - 1) * len(self.data.layout.targets) + leaves * self.data.outputs)

    def forecast(self, by_target: list[Grown]) -> Tensor:
        outputs = (apply("forest", self.features, *map(weight, grown)).expand(-1) for grown in by_target)
        return self.data.forecast(concat(outputs))
