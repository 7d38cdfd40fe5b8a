"""One source, read: each variable's rows, with what is needed to join them to other sources'."""

import re
import unicodedata
from dataclasses import replace
from pathlib import PurePath

import polars as pl

from airahead.errors import InputError
from airahead.io.adapting import adapted
from airahead.io.cells import NotDataError, Sheet, as_text, naming
from airahead.io.clocks import has_clock, local_clock, stated_zones, time_cells
from airahead.io.coding import encoded
from airahead.io.formats import FORMATS
from airahead.io.handmade import with_blocks_stacked, with_labels_filled_down, with_units_apart
from airahead.io.holding import held_values
from airahead.io.keys import read_keys
from airahead.io.layout import Column, Layout, find_layout
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.places import stated_coordinates
from airahead.io.ranking import best_ranked, with_ranks
from airahead.io.recognition import GENERAL, Format, Kind, Request, recognised
from airahead.io.repeats import check_claims, check_not_doubled, check_repeats
from airahead.io.sheets import load_sheet
from airahead.io.sources import Source
from airahead.io.spellings import plain, spelled_variable
from airahead.io.spreading import with_hours_stacked, with_stations_stacked, with_subject
from airahead.io.sums import with_sums_at_their_start
from airahead.io.titles import says_ending, says_ppb
from airahead.io.values import ValueReader, Values
from airahead.records import record


@record(eq=False)
class Table:
    name: str
    file: str
    """The name without its folder, for notes."""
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
    format: Format
    given: ReadOptions
    """The options before the format completed them."""
    coordinates: pl.DataFrame | None
    """Each `latitude` and `longitude` in it, with `station` if the table names it."""
    kinds: dict[str | None, Kind]
    """By station; under None, for all of them."""
    utc_offsets: frozenset[float]
    """Those of its stations' standard time, in hours."""

    @property
    def stations(self) -> list[str]:
        if "station" in self.keys.columns:
            return encoded(self.keys["station"])[0].to_list()
        return [] if self.station is None else [self.station]


def read_table(source: Source, notes: Notes, *, weather: bool) -> Table:
    """Raises NotDataError for a sound table of another kind."""
    sheet = load_sheet(source, notes)
    file = source.path.name if source.path else source.name
    with naming(source.name, sheet):
        written = [column.name for column in sheet.columns]
        request = Request(source.options, source.station, file, notes, weather)
        shaped = with_hours_stacked(sheet, request)
        known = recognised(shaped, FORMATS)
        shaped, options = adapted(with_blocks_stacked(shaped) if known is GENERAL else shaped, known, request)
        layout = with_units_apart(with_labels_filled_down(find_layout(shaped, options.columns), request))
        headers = tuple(column.name for column in layout.columns)
        layout, held = with_subject(layout, sheet, known, request)
        _check_kind(layout, sheet, weather=weather)
        stamps, is_end = time_cells(layout) or _no_time(layout, sheet, known)
        is_end = is_end or options.stamps == "end" or _title_ends(layout, stamps, sheet, request)
        options = replace(
            options,
            timezone=options.timezone or local_clock(stated_zones(layout, stamps, sheet)),
            stamps="end" if is_end else "start",
            units={**_title_units(layout, sheet, request), **options.units},
        )
        keys = read_keys(layout, stamps, sheet, options, known, request)
        if known.ending:
            keys = replace(keys, rows=keys.rows.with_columns(pl.col("time") - known.ending), midnights=frozenset())
            options = replace(options, stamps="start")
        if held:
            layout, keys = with_stations_stacked(layout, keys, known, held)
        keys = replace(keys, rows=with_ranks(keys.rows, shaped, known.ranks))
        reader = ValueReader(layout, options, sheet.separator, notes)
        values = best_ranked(reader.read(keys.rows, keys.variables), notes)
        check_repeats(keys.series, layout, reader.used)
        check_claims(values)
        if known is GENERAL:
            check_not_doubled(values, layout)
        values = with_sums_at_their_start(values, keys.rows, known.sums)
        values = held_values(values, keys.rows, notes) if known.holds else values
    _note_reading(layout, reader.used, known, notes, long=keys.variables is not None)
    offsets = None if known.utc_offset is None else shaped.computed(known.utc_offset)
    return Table(
        source.name,
        file,
        source.path,
        options,
        _keys_of(values) if keys.variables is not None and values else keys.rows,
        values,
        headers,
        frozenset((*written, *headers, *reader.used, *reader.labels)),
        keys.midnights,
        source.station or _stated_station(sheet, known, file),
        known,
        source.options,
        stated_coordinates(layout, keys.rows),
        _kinds(shaped, keys.rows, known),
        frozenset(() if offsets is None else offsets.drop_nulls().unique()),
    )


def _keys_of(values: list[Values]) -> pl.DataFrame:
    """A long table's keys lie beside its values already, and need no second copy."""
    return pl.concat([one.keys for one in values], rechunk=False)


def _title_ends(layout: Layout, stamps: pl.Series, sheet: Sheet, request: Request) -> bool:
    ends = says_ending(f"{sheet.title_text}\n{stamps.name}") and not layout.has("end") and has_clock(stamps)
    request.notes.add("The title or header says that each stamp ends its interval: {names}.", request.file, count=ends)
    return ends


def _title_units(layout: Layout, sheet: Sheet, request: Request) -> dict[str, str]:
    """For the gases that have no unit of their own, under a title such as `Units: ppb`."""
    spelled = (layout.variable(column.name) for column in layout.all("measured") if says_ppb(sheet))
    given = {spelled_variable(name)[0] for name in request.options.units}
    gases = [
        name for name, unit in spelled if name in ("no", "no2", "nox", "o3", "so2") and not unit and name not in given
    ]
    request.notes.add("In ppb, as the title says: {names}.", *gases)
    return dict.fromkeys(gases, "ppb")


def _note_reading(layout: Layout, used: set[str], known: Format, notes: Notes, *, long: bool) -> None:
    if long:
        unread = (c.name for c in layout.all("measured", "variable", "counter") if c.name not in used)
        notes.add("Columns not read beside variable and value: {names}.", *unread)
    # A first column headed No is plainly a counter.
    counters = (c.name for c in layout.all("counter") if c is not layout.columns[0] or not c.name.startswith("No"))
    notes.add("Read as a row counter, not as nitric oxide: {names}.", *counters)
    if known is not GENERAL:
        notes.add("Recognised as {names}.", known.name)
    if known.caution:
        notes.add(f"In {{names}}, {known.caution}.", known.name)


def _stated_station(sheet: Sheet, known: Format, file: str) -> str | None:
    named = re.search(known.station_in_name, unicodedata.normalize("NFC", file)) if known.station_in_name else None
    titled = sheet.fact(known.station_in_title) if known.station_in_title else None
    return titled or (named[1] if named else None)


def _kinds(sheet: Sheet, keys: pl.DataFrame, known: Format) -> dict[str | None, Kind]:
    if not isinstance(known.kind, pl.Expr):
        return {None: known.kind} if known.kind else {}
    if (kinds := sheet.computed(known.kind)) is None:
        return {}
    told = keys.select(station=pl.col("station") if "station" in keys.columns else None, kind=kinds)
    return dict(told.drop_nulls("kind").unique().sort("kind").rows())


def _check_kind(layout: Layout, sheet: Sheet, *, weather: bool) -> None:
    if {"origin", "q50"} <= {plain(column.name) for column in layout.columns}:
        raise NotDataError("this is a table of forecasts, not of measurements. Give the files that it was made from.")
    if {"period", "aqi", "category", "leading"} <= {column.name for column in layout.columns}:
        raise NotDataError("this is a table of an index, not of measurements. Give the files that it was made from.")
    if weather and not layout.has("issued"):
        raise NotDataError(
            f"a weather forecast needs an `issued` column, saying when each row became known; found {sheet.headers}. "
            "Add it, or name it with --column NAME=issued. Weather that really came is given with the readings."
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
    if sheet.separator == " " and not any(map(_is_numbers, layout.all("measured", "value"))):
        raise NotDataError("this is text, not a table. It needs a header, such as time,pm25, and rows.")
    stations = layout.one("station")
    listed_once = stations is None or stations.drop_nulls().is_unique().all()
    if layout.has("latitude", "longitude") and not layout.all("time", "value") and listed_once:
        raise NotDataError("this is a table of stations, not of readings. Give it with --stations.")
    if (variables := layout.one("variable")) is not None and time_cells(layout):
        raise InputError(
            f"{variables.name} names the variables, but no column is known as their value; found {sheet.headers}. "
            "Name it with --column NAME=value."
        )


def _is_numbers(column: Column) -> bool:
    return 2 * as_text(column.cells).str.contains(r"^-?[\d.,]+$").sum() > len(column.cells)


def _no_time(layout: Layout, sheet: Sheet, known: Format) -> tuple[pl.Series, bool]:
    if known.live:
        raise InputError(
            f"this {known.name} message holds no time. Log each message with a time field, "
            "or have the device send them to `airahead serve`, which notes when they arrive."
        )
    message = f"no time column was found among {sheet.headers}. Name it with --column NAME=time."
    # With readings in it, or with no names at all, this is a data file that would be lost.
    named = all(column.name[:1].isalpha() for column in layout.columns if column.name)
    has_readings = layout.known_variables or layout.has("variable", "value")
    raise (NotDataError if named and not has_readings else InputError)(message)
