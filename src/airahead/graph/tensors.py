"""Tensor: the handle that an architecture computes with. Nothing runs until a Graph is made of it."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airahead.graph.backends import NUMPY
from airahead.graph.operations import OPERATIONS
from airahead.records import record

_ELEMENT_WISE = ("add", "subtract", "multiply", "divide", "maximum", "minimum")
_Form = tuple[tuple[int, ...], bool]
"""A shape, and whether a batch axis comes before it."""


@record(eq=False)
class Tensor:
    """The float32 result of `operation` on `inputs`. `shape` leaves out the batch axis."""

    operation: str
    shape: tuple[int, ...]
    batched: bool
    inputs: tuple["Tensor", ...] = field(default=(), repr=False)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    value: NDArray[np.float32] | None = field(default=None, repr=False)

    # Makes `array * tensor` ask the tensor.
    __array_ufunc__ = None

    def __add__(self, other: "Operand") -> "Tensor":
        return apply("add", self, other)

    def __sub__(self, other: "Operand") -> "Tensor":
        return apply("subtract", self, other)

    def __rsub__(self, other: "Operand") -> "Tensor":
        return apply("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Tensor":
        return apply("multiply", self, other)

    def __truediv__(self, other: "Operand") -> "Tensor":
        return apply("divide", self, other)

    def __rtruediv__(self, other: "Operand") -> "Tensor":
        return apply("divide", other, self)

    def __matmul__(self, other: "Operand") -> "Tensor":
        return apply("matmul", self, other)

    def __rmatmul__(self, other: "Operand") -> "Tensor":
        return apply("matmul", other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def map(self, function: str) -> "Tensor":
        """An activation, `softmax`, or one of abs, sqrt, exp, log, sin, cos and floor."""
        return apply(function, self)

    def maximum(self, other: "Operand") -> "Tensor":
        return apply("maximum", self, other)

    def minimum(self, other: "Operand") -> "Tensor":
        return apply("minimum", self, other)

    def clip(self, low: "Operand", high: "Operand") -> "Tensor":
        return self.maximum(low).minimum(high)

    def sum(self, axis: int) -> "Tensor":
        """Like every reduction, this keeps the axis, with length 1."""
        return apply("sum", self, axis=axis, keepdims=True)

    def mean(self, axis: int) -> "Tensor":
        return apply("mean", self, axis=axis, keepdims=True)

    def max(self, axis: int) -> "Tensor":
        return apply("max", self, axis=axis, keepdims=True)

    def cumsum(self, axis: int) -> "Tensor":
        return apply("cumsum", self, axis=axis)

    def select(self, indices: Iterable[int], axis: int = -1) -> "Tensor":
        """These positions along an axis; negative ones count from its end."""
        places = range(self.shape[axis])
        chosen = list(map(places.__getitem__, indices))
        return self if chosen == list(places) else apply("select", self, axis=axis, indices=chosen)

    def reshape(self, *shape: int, axes: int | None = None) -> "Tensor":
        """Give the last `axes` axes, or all but the batch, a new shape."""
        axes = len(self.shape) if axes is None else axes
        resolved = np.empty(self.shape[len(self.shape) - axes :], bool).reshape(shape).shape
        return apply("reshape", self, axes=axes, shape=list(resolved))

    def transpose(self, first: int = -1, second: int = -2) -> "Tensor":
        return apply("transpose", self, axes=[first, second])

    def expand(self, axis: int) -> "Tensor":
        """Insert an axis of length 1."""
        return self.reshape(1, *self.shape[len(self.shape) + axis + 1 :], axes=-1 - axis)

    def thin(self, axis: int = -2) -> "Tensor":
        """Mark an axis of leads. Training keeps a few of them for each batch; a forecast keeps all."""
        return apply("thin", self, axis=axis)


Operand = Tensor | ArrayLike


def placeholder(name: str, *shape: int) -> Tensor:
    """An input of the graph. Where one is asked for in several lengths, the shorter ones are its end."""
    return Tensor("input", shape, True, attributes={"name": name})


def constant(value: Operand) -> Tensor:
    if isinstance(value, Tensor):
        return value
    array = np.array(value, np.float32, order="C")
    return Tensor("constant", array.shape, False, value=array)


def weight(start: ArrayLike, gain: float = 0.0, *, recurrent: bool = False) -> Tensor:
    """A trained array. It begins as `start`, plus `gain` times the random values usual for a kernel of its shape."""
    array = np.array(start, np.float32, order="C")
    return Tensor("weight", array.shape, False, attributes={"gain": float(gain), "recurrent": recurrent}, value=array)


def concat(tensors: Iterable[Tensor], axis: int = -1) -> Tensor:
    return apply("concat", *tensors, axis=axis)


def apply(operation: str, *operands: Operand, **attributes: Any) -> Tensor:
    inputs = tuple(map(constant, operands))
    forms = [(tensor.shape, tensor.batched) for tensor in inputs]
    shape, batched = _form_after(operation, *forms, **hashable(attributes))
    return Tensor(operation, shape, batched, inputs, attributes)


def hashable(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """With tuples for lists."""
    return {name: _tupled(value) for name, value in attributes.items()}


def _tupled(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value
    return tuple(map(_tupled, value) if value and isinstance(value[0], list | tuple) else value)


@lru_cache(maxsize=4096)
def _form_after(operation: str, *forms: _Form, **attributes: Any) -> _Form:
    """Found by running the operation on one case, which also checks that the shapes fit."""
    rank = max(len(shape) for shape, _ in forms)
    shapes = " and ".join(str(shape) for shape, _ in forms)
    if operation in _ELEMENT_WISE and any(batched and len(shape) < rank for shape, batched in forms):
        raise ValueError(f"{operation} of shapes {shapes} would broadcast the batch axis; use expand()")
    if not -rank <= attributes.get("axis", -rank) <= -min(rank, 1):
        raise ValueError(f"{operation} of {shapes}: axes count from the end, and the batch is not one of them")
    samples = (np.ones((1,) * batched + shape, np.float32) for shape, batched in forms)
    try:
        with np.errstate(all="ignore"):
            result = OPERATIONS[operation](NUMPY, *samples, **attributes).shape
    except ValueError as error:
        raise ValueError(f"{operation} does not fit shapes {shapes}: {error}") from error
    is_batched = any(batched for _, batched in forms)
    return result[is_batched:], is_batched
