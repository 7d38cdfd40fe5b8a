"""Whose each row is, and when: a table's station, variable and time."""

import polars as pl

from airahead.errors import InputError
from airahead.io.cells import CellError, Sheet, as_enum, as_names, as_text, constant, present, too_many
from airahead.io.clocks import Clock, Times, has_clock, read_times, stated_zones
from airahead.io.coding import on_distinct
from airahead.io.daily import SHORTEST_DAY, daily_rows
from airahead.io.formulas import unescaped
from airahead.io.layout import Layout
from airahead.io.notes import Notes
from airahead.io.offsets import offset_cells
from airahead.io.options import ReadOptions
from airahead.io.recognition import Format, Request
from airahead.io.repeats import covering_rows
from airahead.io.spellings import header_zone
from airahead.io.stamps import looks_dated
from airahead.io.titles import mentions_utc, stated_clock
from airahead.records import record


@record(eq=False)
class Keys:
    rows: pl.DataFrame
    """`time`, null for a row that is left out; and where they apply `station`, `issued` and `daily`."""
    variables: pl.Series | None
    """Each row's, in a long table."""
    midnights: frozenset[int]

    @property
    def series(self) -> pl.DataFrame:
        return self.rows if self.variables is None else self.rows.with_columns(variable=self.variables)


def read_keys(
    layout: Layout, stamps: pl.Series, sheet: Sheet, options: ReadOptions, known: Format, request: Request
) -> Keys:
    file, notes = request.file, request.notes
    filled = constant(False, len(stamps))
    for column in sorted(layout.all("measured", "value"), key=lambda column: column.cells.null_count()):
        if not filled.all():
            filled |= present(column.cells)
    owners = _owners(layout, sheet)
    zones, title = stated_zones(layout, stamps, sheet), stated_clock(sheet)
    clock = Clock(offset_cells(layout), zones, title, options, known.date_order, pl.DataFrame(owners))
    read = read_times(stamps, filled, clock, file, notes)
    told = options.stamps_zone or clock.zones or clock.title or header_zone(stamps.name)
    if read.offsetless and not told and mentions_utc(sheet):
        notes.add(
            "The title mentions UTC or GMT, but the stamps are read as local time: {names}. "
            "If they are not, name their clock with --stamps-zone.",
            file,
        )
    keys = pl.DataFrame({"time": read.times, **owners})
    if (issued := layout.one("issued")) is not None:
        keys = keys.with_columns(issued=read_times(issued, filled, clock, file, notes).times)
        keys = keys.with_columns(time=pl.when(pl.col("issued").is_not_null()).then("time"))
        if keys["issued"].dtype != keys["time"].dtype:
            raise InputError("only one of its issued and time columns has a UTC offset. Give --timezone.")
    for role, cells in owners.items():
        # A weather forecast for no station is one for all.
        if cells.has_nulls() and (issued is None or role != "station"):
            keys = _without_nameless(keys, cells, filled, file, notes)
    until = _ends(layout, stamps, read, clock, file)
    if until is not None:
        keys = keys.with_columns(time=pl.when(~covering_rows(keys, until, file, notes)).then("time"))
    if issued is None and (daily := _daily(keys, read, until)).any():
        keys = keys.with_columns(daily=daily)
        spanning = 0 if until is None else int((daily & keys["time"].is_not_null()).sum())
        notes.add("Rows that span a whole day, and are its mean: {count} ({names}).", file, count=spanning)
    return Keys(keys.drop("variable") if "variable" in owners else keys, owners.get("variable"), read.midnights)


def _owners(layout: Layout, sheet: Sheet) -> dict[str, pl.Series]:
    """Each row's `station` and `variable`, where a column names them."""

    def names(distinct: pl.Series) -> pl.Series:
        is_escaped = sheet.separator and any("'" in str(name) for name in distinct.to_list())
        return as_enum(as_names(unescaped(as_text(distinct)) if is_escaped else distinct))

    stations, variables = layout.one("station"), layout.one("variable") if layout.has("value") else None
    found = {"station": stations, "variable": variables}
    owners = {role: on_distinct(cells, names).alias(cells.name) for role, cells in found.items() if cells is not None}
    return {role: cells for role, cells in owners.items() if role == "variable" or cells.count()}


def _without_nameless(keys: pl.DataFrame, names: pl.Series, filled: pl.Series, file: str, notes: Notes) -> pl.DataFrame:
    nameless = names.is_null() & keys["time"].is_not_null()
    count = int((nameless & filled).sum())
    if too_many(count, int(filled.sum())):
        raise CellError(
            int((nameless & filled).arg_true()[0]),
            f"{names.name} is empty here and in {count - 1:,} more rows. Fill it in on every row.",
        )
    notes.add("Rows left out for having no station or variable: {count} ({names}).", file, count=count)
    return keys.with_columns(time=pl.when(~nameless).then("time"))


def _ends(layout: Layout, stamps: pl.Series, starts: Times, clock: Clock, file: str) -> pl.Series | None:
    """When each row's interval ends, if a column says so."""
    columns = (column.cells for column in layout.all("end") if column.name not in stamps.name)
    if (cells := next((cells for cells in columns if looks_dated(cells, numbers=False)), None)) is None:
        return None
    # An end that cannot be read costs nothing, so no row counts as filled.
    until = read_times(cells, constant(False, len(cells)), clock, file, Notes()).times
    return until if until.dtype == starts.times.dtype and has_clock(cells) == has_clock(stamps) else None


def _daily(keys: pl.DataFrame, read: Times, until: pl.Series | None) -> pl.Series:
    """Which rows stand for a whole day."""
    if read.all_days:
        return constant(True, len(keys))
    if until is not None:
        return (until - keys["time"] >= SHORTEST_DAY).fill_null(False)
    return daily_rows(keys, read.dated, read.at_midnight) if read.dated.any() else read.dated
