"""What an operation may ask of the array library that runs it."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from airahead.records import record

Array = Any
"""A NumPy or a JAX array."""

Step = Callable[[Any, Array], tuple[Any, Array]]


class Random(Protocol):
    """The part of NumPy's Generator that training uses, so that JAX's keys can stand in for it."""

    def random(self, size: tuple[int, ...], /) -> Array: ...
    def standard_normal(self, size: tuple[int, ...], /) -> Array: ...


@record
class Backend:
    xp: Any
    """The array namespace."""
    scan: Callable[[Step, Any, Array], tuple[Any, Array]]
    """Carries a state along an array's first axis and stacks the outputs, as `jax.lax.scan` does."""
    batch_statistics: bool = False
    """Set in training, where batch normalisation has no stored statistics yet."""
    random: Random | None = None
    """Given in training, where it turns dropout on."""
    leads: Array | None = None
    """Given in training: the few leads that this batch is trained on."""


def _scan(step: Step, state: Any, sequence: Array) -> tuple[Any, Array]:
    outputs = []
    for item in sequence:
        state, output = step(state, item)
        outputs.append(output)
    return state, np.stack(outputs)


NUMPY = Backend(np, _scan)
