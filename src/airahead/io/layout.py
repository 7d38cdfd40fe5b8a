"""Which column of a sheet is what: its time, its station, its variables."""

import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.io.cells import Sheet, as_whole
from airahead.io.coding import on_distinct
from airahead.io.spellings import plain, spelled_role, spelled_variable
from airahead.io.stamps import looks_dated
from airahead.records import record

_TARGET_ROLES = (
    *("time", "date", "end", "issued", "year", "month", "day", "hour", "minute", "second"),
    *("station", "variable", "value", "unit", "latitude", "longitude", "ignore"),
)
CHOSEN = -1
"""The rank of a column that the user named."""


@record(eq=False)
class Column:
    cells: pl.Series
    role: str
    """One of the roles in `spellings`, or "measured"."""
    rank: int = 0

    @property
    def name(self) -> str:
        return self.cells.name


@record(eq=False)
class Layout:
    columns: list[Column]
    renames: Mapping[str, str]

    def all(self, *roles: str) -> list[Column]:
        """The columns with these roles, the likeliest first."""
        return sorted((column for column in self.columns if column.role in roles), key=lambda column: column.rank)

    def one(self, role: str) -> pl.Series | None:
        """The likeliest column with this role, preferring one that is not empty."""
        columns = [column.cells for column in self.all(role)]
        return next((cells for cells in columns if cells.count()), columns[0] if columns else None)

    def has(self, *roles: str) -> bool:
        return all(map(self.all, roles))

    def variable(self, label: str) -> tuple[str, str | None]:
        """The variable that a header or a cell names, after `--column`, and the unit written with it."""
        name, unit = spelled_variable(label)
        target = entry_for(label, self.renames)
        if target is None:
            return name, unit
        name, stated = spelled_variable(self.renames[target])
        brackets = re.search(r"[(\[]([^()\[\]]*[/°%][^()\[\]]*)[)\]]$", label)
        return name, stated or unit or (brackets and brackets[1])

    @property
    def known_variables(self) -> list[str]:
        return [name for column in self.all("measured") if (name := self.variable(column.name)[0]) in VARIABLES]


def entry_for(label: str, entries: Mapping[str, str]) -> str | None:
    """The key of `--column` or `--unit` that means this label: as written, in any case, or without its unit."""
    if label in entries:
        return label
    if not entries:
        return None
    spellings = {label.casefold(), re.sub(r"\s*[(\[].*", "", label).casefold()}
    return next((key for key in entries if " ".join(key.split()).casefold() in spellings), None)


def find_layout(sheet: Sheet, renames: Mapping[str, str]) -> Layout:
    """Roles by the user's word, then by the header, then by the cells."""
    layout = Layout(
        [_by_header(cells.alias(" ".join(cells.name.split())), renames) for cells in sheet.columns], renames
    )
    if not layout.has("year", "month", "day"):
        layout = _promoted(layout, "date", [c for c in layout.all("day") if looks_dated(c.cells, numbers=True)])
        if not any(looks_dated(column.cells, numbers=True) for column in layout.all("time", "date", "end")):
            unnamed = layout.all("measured", "ignore")
            dated = [column for column in unnamed if column.rank != CHOSEN and _is_time(column)]
            layout = _promoted(layout, "time", dated if len(dated) == 1 else [])
    if layout.has("hour") and "max" not in {plain(column.name) for column in layout.columns}:
        layout = _promoted(layout, "minute", [c for c in layout.all("measured") if plain(c.name) == "min"])
    if not layout.has("station"):
        ids = [column for column in layout.all("ignore") if column.rank != CHOSEN and plain(column.name) == "id"]
        # An id that numbers the rows repeats too, in a long table, but has far more values than a network has stations.
        layout = _promoted(layout, "station", [c for c in ids if 1 < c.cells.count() >= c.cells.n_unique() ** 2])
    return _promoted(layout, "counter", [c for c in layout.all("measured") if _is_counter(c, layout)])


def _by_header(cells: pl.Series, renames: Mapping[str, str]) -> Column:
    if (key := entry_for(cells.name, renames)) is not None:
        target = renames[key].strip().lower()
        return Column(cells, target if target in _TARGET_ROLES else "measured", CHOSEN)
    return Column(cells, *(spelled_role(cells.name) or ("measured", 0)))


def _promoted(layout: Layout, role: str, columns: list[Column]) -> Layout:
    return replace(layout, columns=[replace(c, role=role) if c in columns else c for c in layout.columns])


def _is_time(column: Column) -> bool:
    if column.name == "t":
        return looks_dated(column.cells, numbers=True)
    return not column.cells.dtype.is_numeric() and looks_dated(column.cells, numbers=False)


def _is_counter(column: Column, layout: Layout) -> bool:
    """Whether a column spelled like nitric oxide numbers the rows: whole numbers, none twice at one station."""
    if plain(column.name) != "no" or column.rank == CHOSEN:
        return False
    cells = column.cells
    if any(re.search(r"^-0*[1-9]|\d[.,]0*[1-9]", str(cell)) for cell in cells.head(20).to_list()):
        return False
    if cells.dtype != pl.String or (numbers := cells.cast(pl.UInt32, strict=False)).count() < cells.count():
        cells = on_distinct(cells, as_whole)
        if cells.str.contains(r"^-|\d[.,]\d").any():
            return False
        numbers = cells.cast(pl.Int64, strict=False)
    if numbers.count() <= 0.5 * cells.count():
        return False
    if column.name.startswith("No") and not any("No2" in other.name for other in layout.columns if other is not column):
        return True
    stations, numbers = layout.one("station"), numbers.drop_nulls()
    rows = len(numbers) / (1 if stations is None else stations.n_unique())
    steps = numbers.unique().sort().diff()
    # A few readings may well run 1, 2, 3, but they do not come before the time.
    enough = rows >= (2 if column is layout.columns[0] else 12)
    return enough and numbers.n_unique() >= 0.9 * rows and (steps == 1).sum() >= 0.9 * steps.count()
