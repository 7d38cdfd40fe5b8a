"""Program: the lines of one C function as they are written, with the memory that they use."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airahead.exporting.c.values import Cells, Value, literal, number

WIDEST = 16
"""Floats in the widest vector, and in a cache line."""
_TYPES = {"float32": "float", "int8": "int8_t", "int32": "int32_t", "uint16": "uint16_t"}


class Tables:
    """A file's constant arrays, and its products' shapes. Equal ones are kept once."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, bytes], str] = {}
        self.products: dict[tuple[str, str], str] = {}

    def product(self, kind: str, shape: str) -> str:
        """The name of the function that multiplies in this shape."""
        return self.products.setdefault((kind, shape), f"product{len(self.products)}")

    def name(self, array: NDArray[Any]) -> str:
        return self._names.setdefault((array.dtype.name, array.tobytes()), f"table{len(self._names)}")

    def of_indices(self, indices: NDArray[np.int64]) -> str:
        return self.name(indices.astype(np.uint16 if 0 <= indices.min() <= indices.max() < 2**16 else np.int32))

    def value(self, array: ArrayLike) -> Value:
        """An axis along which nothing changes takes no room."""
        whole = kept = np.asarray(array, np.float32)[None]
        for axis in range(whole.ndim):
            if (kept == kept.take([0], axis)).all():
                kept = kept.take([0], axis)
        if kept.size == 1:
            return number(kept.item(), whole.shape)
        return Cells(self.name(kept), np.broadcast_to(np.arange(kept.size).reshape(kept.shape), whole.shape))

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(len(content) for _, content in self._names)

    def definitions(self) -> Iterator[str]:
        for (kind, content), name in self._names.items():
            array = np.frombuffer(content, kind)
            aligned = " ALIGNED" * (array.nbytes >= 256)
            yield f"static const {_TYPES[kind]} {name}[{array.size}]{aligned} = {initialiser(array)};"


def initialiser(array: NDArray[Any]) -> str:
    """Nested braces, with NaN as NAN."""
    if array.ndim > 1:
        return "{" + ",\n".join(map(initialiser, array)) + "}"
    is_float = array.dtype.kind == "f"
    items = [("NAN" if math.isnan(item) else literal(item)) if is_float else str(item) for item in array.tolist()]
    width = 8 if is_float else 24
    return "{" + ",\n".join(",".join(items[at : at + width]) for at in range(0, len(items), width)) + "}"


@dataclass
class _Buffer:
    size: int
    first: int
    last: int


@dataclass
class Program:
    tables: Tables
    lines: list[str] = field(default_factory=list)
    passes: int = 1
    """Of the loop being written."""
    kept: int = 0
    """Floats that a stream keeps from one call to the next."""
    _buffers: dict[str, _Buffer] = field(default_factory=dict)
    _indent: int = 1

    def write(self, *lines: str) -> None:
        self.lines += ["  " * self._indent + line for line in lines]

    @contextmanager
    def block(self, opening: str, closing: str = "}") -> Iterator[None]:
        self.write(opening)
        self._indent += 1
        yield
        self._indent -= 1
        self.write(closing)

    @contextmanager
    def loop(self, passes: int) -> Iterator[None]:
        """Within it, the first axis of every value counts the passes."""
        start, self.passes = len(self.lines), passes
        with self.block(f"for (int pass = 0; pass < {passes}; pass++) {{"):
            yield
        self.passes = 1
        for buffer in self._buffers.values():
            if buffer.first < start < buffer.last:
                buffer.last = len(self.lines)

    def scratch(self, *shape: int) -> Cells:
        """Room that each pass uses anew, and that is free again after its last use."""
        name = f"t{len(self._buffers)}"
        self._buffers[name] = _Buffer(math.prod(shape), len(self.lines) - 1, -1)
        return Cells(name, np.broadcast_to(np.arange(math.prod(shape)).reshape(shape), (self.passes, *shape)))

    def keep(self, *shape: int) -> Cells:
        offsets = self.kept + np.arange(math.prod(shape)).reshape(1, *shape)
        self.kept += offsets.size
        return Cells("kept", offsets)

    def use(self, *used: Cells) -> None:
        """Call this once the lines that use them are written."""
        for cells in used:
            if cells.pointer in self._buffers:
                self._buffers[cells.pointer].last = len(self.lines)

    def address(self, cells: Cells, indices: dict[int, str] | None = None) -> str:
        """A pointer to the element at these variables along some axes, and at 0 along the others."""
        terms = [str(first)] if (first := cells.offsets.flat[0]) else []
        for axis, index in ({0: "pass"} | (indices or {})).items():
            if (stride := cells.stride(axis)) is None:
                terms.append(f"{self.tables.of_indices(cells.along(axis))}[{index}]")
            elif stride:
                terms.append(index if stride == 1 else f"{index} * {stride}")
        offset = " + ".join(terms)
        return f"{cells.pointer} + {f'({offset})' if len(terms) > 1 else offset}" if terms else cells.pointer

    def places(self) -> tuple[dict[str, int], int]:
        """Each scratch buffer's place in the work area, and its size. The largest go first, each as low as fits."""
        places: dict[str, int] = {}
        ends: dict[str, int] = {}
        for name, buffer in sorted(self._buffers.items(), key=lambda item: -item[1].size):
            unit, place = WIDEST if buffer.size >= WIDEST else 1, 0
            for other in sorted(places, key=places.__getitem__):
                rival = self._buffers[other]
                if rival.first < buffer.last and buffer.first < rival.last and places[other] < place + buffer.size:
                    place = max(place, -(-ends[other] // unit) * unit)
            places[name], ends[name] = place, place + buffer.size
        return {name: places[name] for name in self._buffers}, max(ends.values(), default=0)
