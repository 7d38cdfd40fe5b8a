"""Dense layers, convolutions and concatenations as loops."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from airahead.data.panel import Floats
from airahead.exporting.c.products import Kernel, multiply
from airahead.exporting.c.program import Program
from airahead.exporting.c.sweeps import store, stored
from airahead.exporting.c.values import Cells, Value, number
from airahead.records import record


def joined(program: Program, parts: Sequence[Value], axis: int, result: Cells | None = None) -> Cells:
    edges = np.cumsum([part.shape[axis] for part in parts])
    if result is None:
        shape = list(parts[0].shape[1:])
        shape[axis] = edges[-1]
        result = program.scratch(*shape)
    for part, offsets in zip(parts, np.split(result.offsets, edges[:-1], axis), strict=True):
        store(program, (Cells(result.pointer, offsets), part))
    return result


def as_rows(program: Program, x: Value) -> Cells:
    """`[pass, row, 1, channel]` in memory, evenly spaced and with each row in one piece."""
    if isinstance(x, Cells):
        rows = Cells(x.pointer, x.offsets.reshape(len(x.offsets), -1, 1, x.shape[-1]))
        if rows.is_strided and (x.shape[-1] == 1 or rows.stride(-1) == 1):
            return rows
    return as_rows(program, stored(program, x))


def in_table(program: Program, bias: Floats) -> Cells:
    return Cells(program.tables.name(bias), np.arange(len(bias))[None])


def dense(program: Program, x: Value, kernel: Kernel, bias: Floats, *, relu: bool = False) -> Cells:
    rows = as_rows(program, x)
    result = program.scratch(*x.shape[1:-1], kernel.columns)
    flat = Cells(result.pointer, result.offsets.reshape(program.passes, -1, kernel.columns))
    multiply(program, rows, kernel, in_table(program, bias), flat, relu=relu)
    return result


@record
class Convolution:
    kernel: Kernel
    """With weights `[1, taps..., channel, filter]`."""
    bias: Floats
    stride: Sequence[int]
    padding: Sequence[Sequence[int]]
    relu: bool

    def of(self, program: Program, x: Value) -> Cells:
        patches = self.patches(program, x)
        result = program.scratch(*patches.shape[1:-2], self.kernel.columns)
        self.apply(program, patches, result)
        return result

    def patches(self, program: Program, x: Value) -> Cells:
        """`[pass, places..., run, item]`. A run spans the last axis with taps and the channels, so none is copied."""
        for axis, margins in enumerate(self.padding, 1):
            if any(margins):
                before, after = ([number(0, (*x.shape[:axis], n, *x.shape[axis + 1 :]))] * bool(n) for n in margins)
                x = joined(program, [*before, x, *after], axis - len(x.shape))
        cells = whole(program, x)
        taps = self.kernel.weights.shape[1:-1]
        patches = sliding_window_view(cells.offsets, taps, axis=tuple(range(1, len(x.shape))))
        patches = patches[tuple(slice(None, None, step) for step in (1, *self.stride))]
        return Cells(cells.pointer, patches.reshape(*patches.shape[: len(taps)], -1, taps[-2] * taps[-1]))

    def apply(self, program: Program, patches: Cells, result: Cells) -> None:
        kernel = replace(self.kernel, weights=self.kernel.weights.reshape(*patches.shape[-2:], -1))
        multiply(program, patches, kernel, in_table(program, self.bias), result, relu=self.relu)


def whole(program: Program, x: Value) -> Cells:
    """In memory, in one piece."""
    return x if isinstance(x, Cells) and (np.diff(x.offsets.ravel()) == 1).all() else stored(program, x)
