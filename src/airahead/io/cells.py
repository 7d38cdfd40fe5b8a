"""A table as it was written, before any cell has a meaning."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.notes import shown

MAX_COLUMNS = 10_000
MAX_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of equal length, named by their headers, which may repeat or be empty."""

    columns: list[pl.Series]
    first_line: int | None = None
    """The line of the first row, in a text file."""
    separator: str | None = None
    title: str = ""
    """The lines above the header, in a text file."""

    @property
    def headers(self) -> str:
        return listed([shown(column.name) for column in self.columns if column.name], 12)


class NotDataError(InputError):
    """Sound, but something other than the table that was asked for: refused if named, passed over if found."""

    def __init__(self, message: str, *, table_like: bool = True) -> None:
        super().__init__(message)
        self.table_like = table_like


class CellError(InputError):
    """A fault that shows in one row of a sheet."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


@contextmanager
def naming(file: str, sheet: Sheet | None = None) -> Iterator[None]:
    """Put the file's name, and the line where there is one, before the message of any error in the block."""
    try:
        yield
    except InputError as error:
        place = file
        if isinstance(error, CellError) and sheet:
            # Stations' columns are read one below the other.
            row = error.row % max(1, len(sheet.columns[0]))
            place += f", line {sheet.first_line + row}" if sheet.first_line else f", row {row + 1}"
        error.args = (f"{place}: {error}",)
        raise


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"it has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Split it up.")


def too_many(faults: int, total: int) -> bool:
    """A few bad rows are counted and left out. More than that means the table is misunderstood."""
    return faults > max(5, 0.05 * total) or faults > total / 2


def first_of(mask: pl.Series, cells: pl.Series) -> tuple[int, str]:
    """The first marked row, and its cell quoted for a message."""
    row = int(mask.arg_true()[0])
    cell = cells.slice(row, 1).cast(pl.String)[0]
    return row, f"'{shown(cell or '')}'"


def on_distinct(cells: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`parse` applied to each distinct cell once, as stamps and names repeat many times."""
    distinct = cells.drop_nulls().unique()
    parsed = parse(distinct)
    if distinct.is_empty():
        return parsed.extend_constant(None, len(cells))
    return parsed.gather(cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True), default=None))


def as_whole(cells: pl.Series) -> pl.Series:
    """`as_text`, less the .0 that pandas writes after the whole numbers of a column with a gap."""
    return on_distinct(cells, lambda distinct: as_text(distinct).str.replace(r"^(\d+)[.,]0+$", "$1"))


def as_names(cells: pl.Series) -> pl.Series:
    """`as_text`, with one spelling for names that look the same: accents composed, and any space a plain one."""
    return as_text(cells).str.normalize("NFC").str.replace_all(r"\s+", " ")


def as_text(cells: pl.Series) -> pl.Series:
    """Cells as text without padding, null where empty. A whole float loses its point, as ids do not have one."""
    text = cells.cast(pl.String).str.strip_chars()
    return (text.str.strip_suffix(".0") if cells.dtype.is_float() else text).replace("", None)
