"""A table as it was written, before any cell has a meaning."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import polars as pl

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.notes import shown
from airahead.io.spellings import bare, plain
from airahead.records import record

MAX_COLUMNS = 10_000
MAX_ROWS = 100_000_000
MAX_CELLS = 500_000_000
_FALSE_AND_TRUE = pl.Series([False, True])


@record(eq=False)
class Sheet:
    """Columns of equal length, named by their headers, which may repeat or be empty."""

    columns: list[pl.Series]
    first_line: int | None = None
    """The line of the first row, in a text file."""
    separator: str | None = None
    title: tuple[list[str], ...] = ()
    """The cells of the lines above the header, or the names and values around a JSON document's table."""

    @cached_property
    def _by_spelling(self) -> dict[str, pl.Series]:
        return {spell(column.name): column for spell in (bare, plain) for column in reversed(self.columns)}

    def find(self, names: str) -> pl.Series | None:
        """The first of `a|b|c` that is a header, whatever its case, punctuation and unit."""
        found = (self._by_spelling.get(plain(name)) for name in names.split("|"))
        return next((column for column in found if column is not None), None)

    def computed(self, formula: pl.Expr) -> pl.Series | None:
        """A formula of `text` and `number`, for each row. None if a column that it needs is absent."""
        columns = {name: self.find(name) for name in formula.meta.root_names()}
        if any(column is None for column in columns.values()):
            return None
        return pl.DataFrame(columns).select(formula).to_series()

    def fact(self, name: str) -> str | None:
        """What stands beside this name in the title."""
        rows = ([cell for cell in row if cell] for row in self.title)
        return next((row[1] for row in rows if len(row) > 1 and plain(row[0]) == plain(name)), None)

    def with_columns(self, columns: Mapping[str, pl.Series]) -> "Sheet":
        """With these in place of the columns of the same name, or added."""
        changed = {name: cells.alias(name) for name, cells in columns.items()}
        kept = [changed.pop(column.name, column) for column in self.columns]
        return replace(self, columns=[*kept, *changed.values()])

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def title_text(self) -> str:
        return "\n".join(" ".join(filter(None, row)) for row in self.title)

    @property
    def headers(self) -> str:
        return listed([shown(column.name) for column in self.columns if column.name], 12)


def text(names: str) -> pl.Expr:
    """In a format's formula, the column that `Sheet.find` gives."""
    return pl.col(names).cast(pl.String).str.strip_chars().replace("", None)


def number(names: str) -> pl.Expr:
    """`text` as a number, for flags and codes. A measured value needs `parse_numbers`."""
    return text(names).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)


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
            row = error.row % max(1, sheet.height)
            place += f", line {sheet.first_line + row}" if sheet.first_line else f", row {row + 1}"
        error.args = (f"{place}: {error}",)
        raise


def fits(rows: int, columns: int) -> bool:
    return rows <= MAX_ROWS and columns <= MAX_COLUMNS and rows * columns <= MAX_CELLS


def check_size(rows: int, columns: int) -> None:
    if not fits(rows, columns):
        raise InputError(
            f"it has more than {MAX_COLUMNS:,} columns, {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it up."
        )


def too_many(faults: int, total: int) -> bool:
    """A few bad rows are counted and left out. More than that means the table is misunderstood."""
    return faults > max(5, 0.05 * total) or faults > total / 2


def first_of(mask: pl.Series, cells: pl.Series) -> tuple[int, str]:
    """The first marked row, and its cell quoted for a message."""
    row = int(mask.arg_true()[0])
    cell = cells.slice(row, 1).cast(pl.String)[0]
    return row, f"'{shown(cell or '')}'"


def constant(holds: bool, rows: int) -> pl.Series:
    """This and `present` spare a query, which takes Polars as long as ten thousand rows do."""
    return _FALSE_AND_TRUE.new_from_index(int(holds), rows)


def present(cells: pl.Series) -> pl.Series:
    return cells.is_not_null() if cells.has_nulls() else constant(True, len(cells))


def emptied(cells: pl.Series, rows: pl.Series) -> pl.Series:
    return pl.select(pl.when(~rows.fill_null(False)).then(cells)).to_series().alias(cells.name)


def as_whole(cells: pl.Series) -> pl.Series:
    """`as_text`, less the .0 that pandas writes after the whole numbers of a column with a gap."""
    return as_text(cells).str.replace(r"^(\d+)[.,]0+$", "$1")


def as_enum(names: pl.Series) -> pl.Series:
    return names.cast(pl.Enum(sorted(set(names.to_list()) - {None})))


def as_names(cells: pl.Series) -> pl.Series:
    """`as_text`, with one spelling for names that look the same: accents composed, and any space a plain one."""
    names = [
        (name and " ".join(unicodedata.normalize("NFC", name).split())) or None
        for name in cells.cast(pl.String).to_list()
    ]
    # pandas writes the ids of a column with a gap as 2178.0.
    if cells.dtype.is_float() or all(re.fullmatch(r"\d+\.0", name) for name in names if name):
        names = [name and name.removesuffix(".0") for name in names]
    return pl.Series(cells.name, names, pl.String)


def as_text(cells: pl.Series) -> pl.Series:
    """Cells as text without padding, null where empty. A whole float loses its point, as ids do not have one."""
    stripped = cells.cast(pl.String).str.strip_chars()
    text = stripped.str.strip_suffix(".0") if cells.dtype.is_float() else stripped
    return text.replace("", None) if text.min() == "" else text
