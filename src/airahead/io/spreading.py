"""Tables that are spread over their columns, an hour or a station to each."""

import re
from dataclasses import replace

import polars as pl

from airahead.data.units import find_unit
from airahead.errors import InputError
from airahead.io.cells import Sheet, as_enum, check_size
from airahead.io.clocks import has_clock, time_cells
from airahead.io.keys import Keys
from airahead.io.layout import CHOSEN, Column, Layout, entry_for, find_layout
from airahead.io.recognition import GENERAL, Format, Request
from airahead.io.spellings import spelled_variable
from airahead.io.titles import subject

_HOUR = re.compile(r"(?i)(?:h|hr|hour|hora|stunde)?[ _]?([01]?\d|2[0-4])(?:[:.]00?(?::00)?|h|[时時])?")
_STATISTIC = re.compile(
    r"(?i)(?<![a-z])(?:min|max|mean|avg|average|median|sum|count|std|aqi|index|raw|corrected|conc|lag|low|high)"
)


def with_hours_stacked(sheet: Sheet, request: Request) -> Sheet:
    """A column for each hour of the day becomes the columns `hour` and `value`."""
    hours = {int(told[1]): cells for cells in sheet.columns if (told := _HOUR.fullmatch(cells.name.strip()))}
    # Stations may be numbered 1, 2, 3 too.
    if len(hours) < (23 if all(cells.name.isdigit() for cells in hours.values()) else 4):
        return sheet
    rest = [cells for cells in sheet.columns if not _HOUR.fullmatch(cells.name.strip())]
    layout = find_layout(replace(sheet, columns=rest), request.options.columns)
    if layout.has("hour") or not (times := time_cells(layout)) or has_clock(times[0]):
        return sheet
    check_size(sheet.height * len(hours), len(rest) + 2)
    request.notes.add("Columns not read beside the hours: {names}.", *(c.name for c in layout.all("measured")))
    keys = [pl.concat([column.cells] * len(hours)) for column in layout.columns if column.role != "measured"]
    clock = pl.concat(pl.repeat(str(hour), sheet.height, eager=True) for hour in hours)
    values = pl.concat(cells.cast(pl.String) for cells in hours.values())
    return replace(sheet, columns=[*keys, clock.alias("hour"), values.alias("value")])


def with_subject(layout: Layout, sheet: Sheet, known: Format, request: Request) -> tuple[Layout, str | None]:
    """Name what no header does. The second part is the header of the stations' values, if each has a column."""
    named = layout.has("variable") or entry_for("value", layout.renames)
    if known.station_columns:
        return _with_station_columns(layout), "value" if named else _variable_in_name(known, request.file)
    if known is not GENERAL or layout.known_variables:
        return layout, None
    told = None if named else subject(sheet, request.file)
    lone = [column for column in layout.all("value") if column.rank != CHOSEN]
    spread = _has_station_columns(layout, told)
    if told and (spread or len(lone) == 1):
        request.notes.add("Variable told from the title or the file's name: {names}.", f"{told} in {request.file}")
    if spread:
        request.notes.add("Read as a column for each station: {names}.", request.file)
        return _with_station_columns(layout), told or "value"
    if told and len(lone) == 1:
        unit = spelled_variable(lone[0].name)[1]
        measured = Column(lone[0].cells.alias(f"{spelled_variable(told)[0]} ({unit})" if unit else told), "measured")
        return replace(layout, columns=[measured if column is lone[0] else column for column in layout.columns]), None
    return layout, None


def _has_station_columns(layout: Layout, told: str | None) -> bool:
    """Whether the columns that mean nothing are stations: something else names the variable, and they are alike."""
    columns = layout.all("measured")
    if layout.has("station") or layout.has("value") or layout.known_variables or not columns:
        return False
    if entry_for("value", layout.renames):
        return True
    if len(columns) < 2 or not (told or layout.has("variable")):
        return False
    if any(_STATISTIC.search(column.name) or (len(column.name) > 2 and find_unit(column.name)) for column in columns):
        return False
    if len({spelled_variable(column.name)[1] for column in columns}) > 1:
        return False
    return layout.has("variable") or _are_alike([column.cells for column in columns])


def _are_alike(columns: list[pl.Series]) -> bool:
    """Stations' levels differ less than those of a reading and, say, a fan's state."""
    numbers = (
        cells.head(1000).cast(pl.String).str.replace(",", ".").cast(pl.Float64, strict=False) for cells in columns
    )
    levels = sorted(level for cells in numbers if (level := cells.filter(cells >= 0).quantile(0.9)) is not None)
    outliers = len(levels) // 5
    return len(levels) > 1 and levels[-1 - outliers] <= 20 * levels[outliers]


def _with_station_columns(layout: Layout) -> Layout:
    """Each column of numbers becomes a value column, named after its station."""

    def is_station(column: Column) -> bool:
        cells = column.cells
        words = (cells.drop_nulls() if cells.has_nulls() else cells).head(100).to_list()
        return column.role == "measured" and not (words and all(re.match(r"[^\W\d_]{5}", str(word)) for word in words))

    return replace(layout, columns=[replace(c, role="value") if is_station(c) else c for c in layout.columns])


def with_stations_stacked(layout: Layout, keys: Keys, known: Format, held: str) -> tuple[Layout, Keys]:
    """The stations' columns one below the other under the header `held`, with the keys repeated to match."""
    columns, height = layout.all("value"), len(keys.rows)
    if not columns:
        return layout, keys
    spelled = [spelled_variable(column.name) for column in columns]
    names = as_enum(pl.Series([known.aliases.get(name, name) for name, _ in spelled]))
    stations = pl.concat([names.new_from_index(at, height) for at in range(len(columns))], rechunk=True)
    rows = pl.concat([keys.rows] * len(columns)).with_columns(station=stations)
    same_type = len({column.cells.dtype for column in columns}) == 1
    cells = pl.concat([column.cells if same_type else column.cells.cast(pl.String) for column in columns])
    if unit := spelled[0][1]:
        held = f"{spelled_variable(held)[0]} ({unit})"
    units = [replace(column, cells=pl.concat([column.cells] * len(columns))) for column in layout.all("unit")]
    if keys.variables is None:
        stack = Column(cells.alias(held), "measured", CHOSEN)
        return replace(layout, columns=[stack, *units]), replace(keys, rows=rows)
    stacked = replace(keys, rows=rows, variables=pl.concat([keys.variables] * len(columns)))
    return replace(layout, columns=[Column(cells.alias(held), "value"), *units]), stacked


def _variable_in_name(known: Format, file: str) -> str:
    name = re.sub(r"(?:19|20)\d\d", " ", file)
    spelled = known.variables.items()
    found = {to for word, to in spelled if re.search(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z\d])", name)}
    if len(found) != 1:
        raise InputError(
            f"only the name of a {known.name} says what it holds, by one of {', '.join(known.variables)}. "
            "Rename the file, or name the variable with --column value=pm10."
        )
    return found.pop()
