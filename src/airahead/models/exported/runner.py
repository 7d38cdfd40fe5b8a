"""Runner: an exported file, opened."""

from collections.abc import Callable, Mapping
from typing import Protocol

from airahead.graph.backends import Array


class Runner(Protocol):
    @property
    def description(self) -> bytes: ...

    @property
    def inputs(self) -> dict[str, tuple[int, ...]]:
        """As a Graph's: each input's shape, masks included, without the batch axis."""

    @property
    def saturates(self) -> bool:
        """Whether it clips its inputs to calibrated ranges."""

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """`mean` and `quantiles` for a batch of any size, and `saturated` if it saturates."""

    def repeater(self, case: Mapping[str, Array]) -> Callable[[int], None]:
        """Load a batch of one. The function returned runs it so many times, with as little Python as can be."""
