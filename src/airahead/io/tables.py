"""One source, read: each variable's rows, with what is needed to join them to other sources'."""

from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import PurePath

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import CellError, NotDataError, Sheet, as_text, naming, on_distinct, too_many
from airahead.io.clocks import local_clock, read_times, time_cells
from airahead.io.formats import with_format
from airahead.io.formulas import unescaped
from airahead.io.layout import CHOSEN, Layout, find_layout
from airahead.io.notes import Notes, listed
from airahead.io.options import ReadOptions
from airahead.io.sheets import load_sheet
from airahead.io.sources import Source
from airahead.io.spellings import plain
from airahead.io.values import ValueReader, Values


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    path: PurePath | None
    options: ReadOptions
    keys: pl.DataFrame
    """`time`, `station` if the table names it, and `issued` for a weather forecast."""
    values: list[Values]
    headers: tuple[str, ...]
    labels: frozenset[str]
    """Its headers, and the names in its variable column."""
    midnights: frozenset[int]
    station: str | None
    """Whose readings these are, if no column says."""


def read_table(source: Source, notes: Notes, *, weather: bool) -> Table:
    """Raises NotDataError for a sound table of another kind."""
    sheet = load_sheet(source, notes)
    with naming(source.name, sheet):
        options = with_format(sheet, source.options, notes)
        layout = find_layout(sheet, options.columns)
        _check_kind(layout, sheet, weather=weather)
        stamps, is_end = time_cells(layout) or _no_time(layout, sheet)
        options = replace(
            options,
            timezone=options.timezone or local_clock(layout, stamps),
            stamps="end" if is_end else options.stamps,
        )
        file = source.path.name if source.path else source.name
        keys, variables, midnights = _read_keys(layout, stamps, sheet, options, file, notes)
        reader = ValueReader(layout, options, sheet.separator, notes)
        values = reader.read(keys, variables)
        _check_claims(values)
        unread = [c for c in layout.all("measured", "variable", "counter") if c.name not in reader.used]
        _check_repeats(keys, variables, layout, reader.used)
    if variables is not None:
        notes.add("Columns not read beside variable and value: {names}.", *(c.name for c in unread))
    notes.add(
        "Read as a row counter, not as nitric oxide: {names}.", *(c.name for c in unread if c.name in ("NO", "no"))
    )
    headers = tuple(column.name for column in layout.columns)
    labels = frozenset((*headers, *reader.labels))
    return Table(source.name, source.path, options, keys, values, headers, labels, midnights, source.station)


def _check_kind(layout: Layout, sheet: Sheet, *, weather: bool) -> None:
    if {"origin", "q50"} <= {plain(column.name) for column in layout.columns}:
        raise NotDataError("this is a table of forecasts, not of measurements. Give the files that it was made from.")
    if weather and not layout.has("issued"):
        raise NotDataError(
            f"a weather forecast needs an `issued` column, saying when each row became known; found {sheet.headers}. "
            "Add it, or name it with --column NAME=issued."
        )
    if not weather and layout.has("issued"):
        raise NotDataError(
            "its `issued` column makes this a weather forecast, which is never readings. Give it with --weather."
        )
    if not any(column.cells.count() for column in layout.columns):
        if not layout.known_variables and not layout.all("time", "date", "value"):
            raise InputError("this is not a table of readings. It needs a header, such as time,pm25, and rows.")
        raise NotDataError("it has a header and no rows. Export it again.")
    if layout.known_variables or layout.has("variable", "value"):
        return
    stations = layout.one("station")
    if layout.has("latitude", "longitude") and not layout.all("time", "value"):
        if stations is None or stations.drop_nulls().is_unique().all():
            raise NotDataError("this is a table of stations, not of readings. Give it with --stations.")
    if (variables := layout.one("variable")) is not None and time_cells(layout):
        raise InputError(
            f"{variables.name} names the variables, but no column is known as their value; found {sheet.headers}. "
            "Name it with --column NAME=value."
        )


def _no_time(layout: Layout, sheet: Sheet) -> tuple[pl.Series, bool]:
    message = f"no time column was found among {sheet.headers}. Name it with --column NAME=time."
    # With readings in it, or with no names at all, this is a data file that would be lost.
    named = all(column.name[:1].isalpha() for column in layout.columns if column.name)
    has_readings = layout.known_variables or layout.has("variable", "value")
    raise (NotDataError if named and not has_readings else InputError)(message)


def _read_keys(
    layout: Layout, stamps: pl.Series, sheet: Sheet, options: ReadOptions, file: str, notes: Notes
) -> tuple[pl.DataFrame, pl.Series | None, frozenset[int]]:
    """The keys, with a null time for each row that is left out; a long table's variables; and how midnight is written."""

    def names(cells: pl.Series) -> pl.Series:
        text = on_distinct(cells, lambda names: unescaped(as_text(names)) if sheet.separator else as_text(names))
        return text.alias(cells.name)

    filled = pl.repeat(False, len(stamps), eager=True)
    for column in layout.all("measured", "value"):
        if not filled.all():
            filled |= column.cells.is_not_null()
    read = read_times(stamps, filled, options, file, notes)
    keys = read.times.to_frame("time")
    required = []
    if (issued := layout.one("issued")) is not None:
        keys = keys.with_columns(issued=read_times(issued, filled, options, file, notes).times)
        keys = keys.with_columns(time=pl.when(pl.col("issued").is_not_null()).then("time"))
        if keys["issued"].dtype != keys["time"].dtype:
            raise InputError("only one of its issued and time columns has a UTC offset. Give --timezone.")
    if (stations := layout.one("station")) is not None and (stations := names(stations)).count():
        keys = keys.with_columns(station=stations.cast(pl.Categorical))
        # A weather forecast for no station is one for all.
        required += [stations] if issued is None else []
    variables = layout.one("variable") if layout.has("value") else None
    if variables is not None:
        required.append(variables := names(variables))
    for cells in required:
        nameless = cells.is_null() & keys["time"].is_not_null()
        count = int((nameless & filled).sum())
        if too_many(count, int(filled.sum())):
            raise CellError(
                int((nameless & filled).arg_true()[0]),
                f"{cells.name} is empty here and in {count - 1:,} more rows. Fill it in on every row.",
            )
        notes.add("Rows left out for having no station or variable: {count} ({names}).", file, count=count)
        keys = keys.with_columns(time=pl.when(~nameless).then("time")) if cells.has_nulls() else keys
    return keys, variables, read.midnights


def _check_claims(values: list[Values]) -> None:
    """Two spellings may share a variable only if they never hold a value for the same station and time."""
    by_variable: dict[str, list[Values]] = {}
    for one in values:
        by_variable.setdefault(one.variable, []).append(one)
    for variable, claims in by_variable.items():
        for first, second in combinations(claims[:20], 2):
            if first.label == second.label and first.unit != second.unit:
                continue
            mine, theirs = (one.rows.drop_nulls("value").drop("value") for one in (first, second))
            if len(mine.join(theirs, on=mine.columns, how="semi", nulls_equal=True)):
                way = f"Keep one, with --column '{listed([second.label])}=ignore' or another name in place of ignore."
                raise InputError(
                    f"{listed([first.label])} and {listed([second.label])} both hold {variable}. "
                    + ("Rename or remove one of the two columns." if first.label == second.label else way)
                )


def _check_repeats(keys: pl.DataFrame, variables: pl.Series | None, layout: Layout, used: set[str]) -> None:
    """Rows that share their time, and differ in a column that was not understood, must not be blended."""
    suspects = [
        column.cells
        for column in layout.all("measured", "variable", "station", "ignore")
        if column.rank != CHOSEN
        and column.cells is not layout.one("station")
        and column.cells is not layout.one("variable")
        or (column.role == "variable" and variables is None)
        if column.name not in used or layout.variable(column.name)[0] not in VARIABLES
    ]
    suspects = [cells for cells in suspects if 1 < cells.n_unique() <= len(cells) / 2]
    if not suspects:
        return
    rows = keys.with_columns(variable=variables)
    timed = pl.col("time").is_not_null()
    distinct = rows.filter(timed).n_unique()
    if distinct > 0.7 * keys["time"].count():
        return
    for cells in suspects:
        if rows.with_columns(suspect=cells).filter(timed).n_unique() >= max(
            0.95 * keys["time"].count(), 1.5 * distinct
        ):
            raise InputError(
                f"many rows share their time and differ in the column {cells.name}. Say what it is, with "
                f"--column '{cells.name}=station' (or =variable, =hour), or give '{cells.name}=ignore' to blend them."
            )
