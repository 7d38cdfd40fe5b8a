"""What a tensor is while C is being written: cells in memory, or a formula over them that is yet to be worked out.

Every value has a first axis that the graph's shapes lack: the passes of the loop being written, or 1.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from airahead.records import record

Offsets = NDArray[np.int64]

READING, MASK = "if_measured({0}, {0}, splat(0.0f))", "if_measured({0}, splat(1.0f), splat(0.0f))"
"""The codes for a series' values and its mask, from the cells that hold NAN for its gaps."""


@record(eq=False)
class Cells:
    """Each element's offset from a pointer. Selecting, reshaping and transposing the offsets costs the C nothing."""

    pointer: str
    offsets: Offsets

    @property
    def shape(self) -> tuple[int, ...]:
        return self.offsets.shape

    def __getitem__(self, index: object) -> "Cells":
        return Cells(self.pointer, self.offsets[index])  # type: ignore[call-overload]

    def along(self, axis: int) -> Offsets:
        """What each step along an axis adds to the first offset."""
        line = np.moveaxis(self.offsets, axis, -1)[(0,) * (self.offsets.ndim - 1)]
        steps: Offsets = line - line[0]
        return steps

    def stride(self, axis: int) -> int | None:
        """None where the steps are uneven."""
        steps = np.diff(self.along(axis))
        return int(steps[0]) if steps.size and (steps == steps[0]).all() else None if steps.size else 0

    @property
    def is_strided(self) -> bool:
        strides = [self.stride(axis) for axis in range(self.offsets.ndim)]
        grid = np.indices(self.shape, sparse=True)
        even = sum(index * (stride or 0) for index, stride in zip(grid, strides, strict=True))
        return bool((self.offsets.flat[0] + even == self.offsets).all())


@record(eq=False)
class Formula:
    """A C expression on vectors, with `{}` for each operand."""

    code: str
    operands: tuple["Value", ...]
    shape: tuple[int, ...]


Value = Cells | Formula


def formula(code: str, *operands: Value | float) -> Formula:
    values = tuple(operand if isinstance(operand, Value) else number(operand) for operand in operands)
    return Formula(code, values, np.broadcast_shapes(*(value.shape for value in values)))


def number(value: float, shape: tuple[int, ...] = ()) -> Formula:
    return Formula(f"splat({literal(value)})", (), shape)


def literal(value: float) -> str:
    """The shortest text that gives this float32 back. Infinities become the largest one, for -ffast-math."""
    single = np.float32(value)
    return f"{single if math.isfinite(single) else np.nan_to_num(single)!s}f"


def viewed(value: Value, view: Callable[[Offsets], Offsets], shape: tuple[int, ...] | None = None) -> Value:
    """The value, broadcast to `shape`, as an array function that only moves elements would give it."""
    whole = shape or value.shape
    result = view(np.broadcast_to(np.int64(0), whole)).shape
    done: dict[Value, Value] = {}

    def visit(part: Value) -> Value:
        if part not in done:
            done[part] = (
                Cells(part.pointer, view(np.broadcast_to(part.offsets, whole)))
                if isinstance(part, Cells)
                else Formula(part.code, tuple(map(visit, part.operands)), result)
            )
        return done[part]

    return visit(value)


def parts_of(values: Iterable[Value]) -> list[Value]:
    """All that these are made of, each once and after its operands."""
    found: dict[Value, None] = {}

    def visit(part: Value) -> None:
        if part not in found:
            for operand in part.operands if isinstance(part, Formula) else ():
                visit(operand)
            found[part] = None

    for value in values:
        visit(value)
    return list(found)


def cells_of(*values: Value) -> list[Cells]:
    return [part for part in parts_of(values) if isinstance(part, Cells)]


def are_alike(one: Value, other: Value) -> bool:
    """Whether both are the same cells."""
    if isinstance(one, Cells) and isinstance(other, Cells):
        return one.pointer == other.pointer and np.array_equal(one.offsets, other.offsets)
    return False
