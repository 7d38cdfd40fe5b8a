"""Columns as their distinct cells and a code for each row, so that text is looked at once however often it repeats."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.threads import on_all_cores

BLOCK = 2**17
"""Rows that fit the processor's cache."""


def on_distinct(cells: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`parse` applied to each distinct cell once, as stamps and names repeat many times."""
    distinct, places = encoded(cells)
    return taken(parse(distinct), places)


def taken(cells: pl.Series, places: pl.Series) -> pl.Series:
    """`gather`, with no scratch memory and into NumPy's, which goes back to the system as soon as it is free."""
    if len(cells) == 1 and not places.has_nulls():
        return cells.new_from_index(0, len(places))
    if len(places) <= BLOCK or cells.dtype not in (pl.Datetime, pl.Enum) or not cells.count():
        return cells.gather(places)
    numbers = cells.to_physical().fill_null(strategy="min").to_numpy()
    result = np.empty(len(places), numbers.dtype)
    in_blocks(
        lambda rows: numbers.take(places[rows].fill_null(0).to_numpy(), out=result[rows], mode="clip"), len(places)
    )
    absent = cells.is_null().gather(places).fill_null(True) if cells.has_nulls() else places.is_null()
    whole = from_physical(pl.Series(cells.name, result), cells.dtype)
    return whole.scatter(absent.arg_true(), None) if absent.any() else whole


def from_physical(numbers: pl.Series, dtype: pl.DataType) -> pl.Series:
    return numbers.cat.to(dtype) if isinstance(dtype, pl.Enum) else numbers.cast(dtype)


def microseconds(times: pl.Series) -> NDArray[np.int64]:
    """A null comes out as the lowest number."""
    return times.to_numpy().view(np.int64)


def recoded(cells: pl.Series, spell: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`on_distinct` from text to text, which stays in a dictionary."""
    return on_distinct(cells, lambda distinct: spell(distinct).cast(dictionary()))


def is_constant(cells: pl.Series) -> bool:
    return not cells.is_empty() and not cells.has_nulls() and cells[0] == cells[-1] and (cells == cells[:1]).all()


def encoded(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct cells, and where among them each cell is."""
    if isinstance(cells.dtype, pl.Enum):
        return cells.dtype.categories, cells.to_physical()
    if len(cells) and not cells.has_nulls() and not isinstance(cells.dtype, pl.Categorical):
        # One station's file has one name, and no stamp twice. Both are seen sooner than a dictionary is made.
        if is_constant(cells):
            return cells[:1], pl.Series(np.zeros(len(cells), np.uint32))
        if len(cells) <= BLOCK and cells.n_unique() == len(cells):
            return cells, pl.Series(np.arange(len(cells), dtype=np.uint32))
    if cells.dtype == pl.String:
        cells = cells.cast(dictionary())
    if isinstance(cells.dtype, pl.Categorical):
        return cells.dtype.categories.to_series(), cells.to_physical()
    distinct = cells.unique().drop_nulls()
    if cells.dtype in (pl.Datetime, pl.Int64) and not cells.has_nulls():
        known, found = (distinct := distinct.sort()).to_numpy().view(np.int64), np.empty(len(cells), np.uint32)

        def look_up(rows: slice) -> None:
            found[rows] = known.searchsorted(cells[rows].to_numpy().view(np.int64))

        in_blocks(look_up, len(cells))
        return distinct, pl.Series(found)
    places = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
    return distinct, cells.replace_strict(distinct, places, default=None, return_dtype=pl.UInt32)


def joined_text(parts: list[pl.Series], gap: str) -> pl.Series:
    """Each row's cells, end to end. Each distinct combination is spelled once."""
    texts, codes = encoded(parts[0])
    for part in parts[1:]:
        distinct, places = encoded(part)
        pairs, codes = encoded(codes.cast(pl.Int64) * len(distinct) + places)
        texts = texts.gather(pairs // len(distinct)) + gap + distinct.gather(pairs % len(distinct))
    return texts.cast(dictionary()).gather(codes)


def dictionary(codes: type[pl.DataType] = pl.UInt32) -> pl.Categorical:
    """A type for text that repeats. The shared dictionary would keep every name for as long as a service runs."""
    return pl.Categorical(pl.Categories.random(physical=codes))


def unpacked(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String) if isinstance(cells.dtype, pl.Categorical) else cells


def in_blocks(work: Callable[[slice], object], rows: int) -> None:
    on_all_cores(work, [slice(start, start + BLOCK) for start in range(0, rows, BLOCK)])
