"""Sorting rows by station and time without a general sort, as nearly every series is in time order already."""

import math
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.io.coding import BLOCK, encoded, from_physical, in_blocks, is_constant


class Grouping:
    """Rows in the order of some Enums' codes, and otherwise as they were."""

    def __init__(self, *names: pl.Series) -> None:
        sizes = [len(encoded(column)[0]) + 1 for column in names]
        codes = np.zeros(len(names[0]), np.min_scalar_type(math.prod(sizes)))
        for column, size in zip(names, sizes, strict=True):
            codes *= size
            codes += _codes(column).astype(codes.dtype, copy=False)
        self._places = _sorted_places(codes, math.prod(sizes))

    def of(self, column: pl.Series) -> pl.Series:
        if column.dtype == pl.Float64:
            return self._moved(column)
        if column.dtype in (pl.Datetime, pl.Enum) and not column.has_nulls():
            return from_physical(self._moved(column.to_physical()), column.dtype)
        return column.gather(self.origins)

    @cached_property
    def origins(self) -> pl.Series:
        """The row that each came from."""
        return self._moved(pl.int_range(len(self._places), dtype=pl.UInt32, eager=True))

    def _moved(self, numbers: pl.Series) -> pl.Series:
        """Dealing a block out to the groups writes long runs, where gathering would miss the cache on every row."""
        moved = np.empty(len(numbers), numbers.clear().to_numpy().dtype)

        def deal(rows: slice) -> None:
            moved[self._places[rows].astype(np.intp)] = numbers[rows].to_numpy()

        in_blocks(deal, len(numbers))
        return pl.Series(numbers.name, moved, nan_to_null=True)


def _codes(names: pl.Series) -> NDArray[np.unsignedinteger]:
    """An Enum's codes from 1, with 0 for null."""
    codes = names.to_physical()
    wide = codes.cast(pl.UInt32) if len(encoded(names)[0]) >= np.iinfo(codes.clear().to_numpy().dtype).max else codes
    return (wide + 1).fill_null(0).to_numpy() if wide.has_nulls() else wide.to_numpy() + 1


def _sorted_places(codes: NDArray[np.unsignedinteger], groups: int) -> NDArray[np.uint32]:
    """Where a stable sort puts each code: by counting, a block at a time."""
    places = np.empty(len(codes), np.uint32)
    if groups > BLOCK // 4:
        places[np.argsort(codes, kind="stable")] = np.arange(len(codes))
        return places
    counts = np.array(
        [np.bincount(codes[start : start + BLOCK], minlength=groups) for start in range(0, len(codes) + 1, BLOCK)]
    )
    starts = (counts.T.cumsum() - counts.T.ravel()).reshape(groups, -1).T

    def place(rows: slice) -> None:
        block = rows.start // BLOCK
        places[rows][np.argsort(codes[rows], kind="stable")] = _spread(starts[block], counts[block])

    in_blocks(place, len(codes))
    return places


def _spread(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The positions of runs with these starts and lengths, one run after the other."""
    positions = np.repeat(starts - lengths.cumsum() + lengths, lengths)
    positions += np.arange(len(positions))
    return positions


def runs(*names: pl.Series) -> NDArray[np.int64]:
    """The start of each stretch in which none of these Enums changes, and then the number of rows."""
    is_edge = np.zeros(len(names[0]) + 1, bool)
    is_edge[[0, -1]] = True
    for codes in (_codes(column) for column in names if not is_constant(column)):
        is_edge[1:-1] |= codes[1:] != codes[:-1]
    return np.flatnonzero(is_edge)


def rises(times: NDArray[np.int64]) -> bool:
    """Whether they are in order, with none twice."""
    return bool((times[1:] > times[:-1]).all())
