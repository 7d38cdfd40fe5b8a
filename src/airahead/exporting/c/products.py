"""Products with a constant kernel: its layout in memory, the tile of registers for each processor, and the call."""

from contextlib import ExitStack
from functools import cache
from itertools import product

import numpy as np

from airahead.data.panel import Floats
from airahead.exporting.c.program import WIDEST, Program
from airahead.exporting.c.values import Cells
from airahead.records import record

# Lanes and vector registers, in the order of the C macro BY_LANES.
_PROCESSORS = ((1, 24), (4, 16), (8, 16), (16, 32))
_PANEL = 64
# Looking for silent channels pays with so many rows at most, so many channels, and so many products for each.
_MOST_SPARSE_ROWS, _FEWEST_SPARSE_CHANNELS, _FEWEST_SPARSE_PRODUCTS = 8, 16, 48
_ROW, _RUN, _ITEM = -3, -2, -1


@record
class Kernel:
    weights: Floats
    """`[run, item, column]`, where a run is a stretch of the input that lies in one piece."""
    scales: Floats | None = None
    """If given, each column of `weights` is whole numbers up to 127, times its scale."""
    rectified: int = 0
    """The input's channels, if it comes from a ReLU."""

    @property
    def columns(self) -> int:
        return int(self.weights.shape[-1])


def multiply(program: Program, x: Cells, kernel: Kernel, start: Cells, result: Cells, *, relu: bool = False) -> None:
    """`result[..., row, column] = start[column] + x[..., row, run, item] · kernel`."""
    used, weights, live = [x, start, result], kernel.weights, "0"
    with ExitStack() as blocks:
        blocks.enter_context(program.block("{"))
        if by_channel := _by_channel(x, kernel):
            x, weights, live = by_channel, weights.reshape(*by_channel.shape[_RUN:], -1), "live"
            first_cell, count = _extent(x)
            program.write(
                f"uint64_t live[{-(-kernel.rectified // 64)}] = {{0}};",
                f"find_live({program.address(first_cell)}, {count // kernel.rectified}, {kernel.rectified}, live);",
            )
        if kernel.scales is not None:
            weights = np.rint(weights / kernel.scales).astype(np.int8)
            x, narrow = _narrowed(program, x, int(np.abs(weights, dtype=int).sum(axis=(0, 1)).max()))
            used.append(narrow)
        outer = {axis: f"i{axis}" for axis in range(1, len(x.shape) + _ROW) if x.shape[axis] > 1}
        for axis, index in outer.items():
            blocks.enter_context(program.block(f"for (int {index} = 0; {index} < {x.shape[axis]}; {index}++) {{"))
        whole = kernel.columns // _PANEL * _PANEL
        for first, last in ((0, whole), (whole, kernel.columns)):
            if first == last:
                continue
            width, rows = min(last - first, _PANEL), x.shape[_ROW]
            panels = _panels(weights[..., first:last], width)
            table = program.tables.name(np.append(panels, np.zeros(2 * WIDEST, panels.dtype)))
            loop, column = "", f" + {first}" * bool(first)
            if len(panels) > 1:
                loop, column = f"for (int p = 0; p < {len(panels)}; p++) ", f" + p * {_PANEL}"
                table += f" + p * {panels[0].size}"
            tiles = (_tile(rows, -(-width // lanes), registers) for lanes, registers in _PROCESSORS)
            shape = (
                f"(shape){{{rows}, {width}, {panels.shape[3]}, {x.shape[_RUN]}, {x.shape[_ITEM]}, "
                f"{x.stride(_ROW)}, {x.stride(_RUN)}, {result.stride(-2)}, {int(relu)}, {int(live != '0')}}}"
            )
            sizes = ", ".join(f"BY_LANES{sizes}" for sizes in zip(*tiles, strict=True))
            function = program.tables.product("float" if kernel.scales is None else "int8", f"{shape}, {sizes}")
            arguments = [program.address(x, outer), table, live]
            arguments += [program.address(start) + column, program.address(result, outer) + column]
            if kernel.scales is not None:
                arguments.append(f"{program.tables.name(kernel.scales)}{column}, unit")
            program.write(f"{loop}{function}({', '.join(arguments)});")
    program.use(*used)


def _extent(x: Cells) -> tuple[Cells, int]:
    """The lowest cell in each pass, and how many there are from it to the highest."""
    lowest = x.offsets.min(axis=tuple(range(1, x.offsets.ndim)), keepdims=True)
    return Cells(x.pointer, lowest), int((x.offsets - lowest).max()) + 1


def _by_channel(x: Cells, kernel: Kernel) -> Cells | None:
    """`x` with a run for each row of a ReLU's result, if skipping its silent channels should pay."""
    if (channels := kernel.rectified) < _FEWEST_SPARSE_CHANNELS:
        return None
    split, (first, count) = Cells(x.pointer, x.offsets.reshape(*x.shape[:_RUN], -1, channels)), _extent(x)
    is_packed = split[:1].is_strided and ((split.offsets - first.offsets) % channels == np.arange(channels)).all()
    products = split.shape[_ROW] * split.shape[_RUN] * kernel.columns
    return (
        split if is_packed and count <= _MOST_SPARSE_ROWS * channels and products >= _FEWEST_SPARSE_PRODUCTS else None
    )


def _narrowed(program: Program, x: Cells, heaviest: int) -> tuple[Cells, Cells]:
    """`x` as 16-bit integers times `unit`, and the room that they take. No column's 32-bit sum can overflow."""
    first, count = _extent(x)
    room = program.scratch(count // 2 + WIDEST)
    limit = min(2**15 - 1, (2**31 - 1) // max(heaviest, 1))
    program.write(f"const float unit = narrow({program.address(first)}, {count}, {limit}.0f, (half *){room.pointer});")
    return Cells(f"(const half *){room.pointer}", x.offsets - first.offsets), room


def _panels(weights: Floats, width: int) -> Floats:
    """`[panel, run, item, column]`, so that a tile reads its weights in order. Integers pair their items up."""
    runs, items, _ = weights.shape
    pair = 2 if weights.dtype == np.int8 else 1
    panels = np.moveaxis(weights.reshape(runs, items, -1, width), 2, 0)
    panels = np.pad(panels, [(0, 0), (0, 0), (0, -items % pair), (0, -width % 8 if width > 4 else 0)])
    paired: Floats = panels.reshape(len(panels), runs, -1, pair, panels.shape[-1]).swapaxes(-1, -2)
    return paired


@cache
def _tile(rows: int, vectors: int, registers: int) -> tuple[int, int]:
    """The rows and vectors whose sums stay in registers, for the fewest loads and multiplications."""

    def cut(length: int, size: int) -> list[int]:
        return [size] * (length // size) + [length % size] * bool(length % size)

    def effort(tile: tuple[int, int]) -> float:
        pieces = product(cut(rows, tile[0]), cut(vectors, tile[1]))
        return sum(max(high * wide, high + wide) + 0.3 * (high + 2 * wide) for high, wide in pieces)

    tiles = product(range(1, min(rows, 12) + 1), range(1, min(vectors, 8) + 1))
    return min((tile for tile in tiles if tile[0] * tile[1] + min(tile) + 1 <= registers), key=effort)
