"""The stations table: where each station stands, whether it is a room, and its other names."""

import re
from dataclasses import field, replace

import polars as pl

from airahead.data.stations import Station
from airahead.errors import InputError
from airahead.io.cells import CellError, Sheet, as_names, as_text, first_of, naming, number
from airahead.io.formats import STATION_FORMATS
from airahead.io.formulas import unescaped
from airahead.io.layout import Layout, find_layout
from airahead.io.notes import Notes
from airahead.io.numbers import parse_numbers
from airahead.io.options import PathOrFrame, ReadOptions
from airahead.io.recognition import Kind, recognised
from airahead.io.sheets import load_sheet
from airahead.io.sources import find_sources
from airahead.io.spellings import plain
from airahead.records import record

_KINDS: dict[str, Kind] = {"outdoor": "outdoor", "indoor": "indoor"}
_SAME_PLACE = 0.05
"""Degrees: about 5 km."""


@record(eq=False)
class Places:
    stations: dict[str, Station] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    """From each name that the table lists, a station's own included, to the station."""

    def add(self, table: PathOrFrame, encoding: str | None, notes: Notes) -> None:
        for source in find_sources(table, ReadOptions(encoding=encoding), notes):
            sheet = load_sheet(source, notes)
            with naming(source.name if source.path else "the stations frame", sheet):
                self._add_rows(sheet)

    def locate(self, coordinates: pl.DataFrame) -> dict[str, Station]:
        """The listed stations, and those that only the readings place. One that moves about has no place."""
        degrees = pl.col("latitude", "longitude")
        named = coordinates.drop_nulls().with_columns(pl.col("station").replace(self.aliases)).unique()
        settled = named.group_by("station").agg(
            degrees.quantile(0.5, "lower"), spread=pl.max_horizontal(degrees.max() - degrees.min())
        )
        stations = dict(self.stations)
        for name, latitude, longitude, _ in settled.filter(pl.col("spread") <= _SAME_PLACE).sort("station").rows():
            if (listed := stations.get(name, Station(name))).latitude is None:
                stations[name] = replace(listed, latitude=latitude, longitude=longitude)
        return stations

    def _add_rows(self, sheet: Sheet) -> None:
        layout = find_layout(sheet, recognised(sheet, STATION_FORMATS).options.columns)
        by_name = {plain(column.name): column.cells for column in layout.columns}
        names = next((by_name[name] for name in ("name", "id", "code", "") if name in by_name), None)
        names = layout.one("station") if layout.has("station") else names
        details = [by_name.get(name) for name in ("kind", "outdoorstation", "aliases")]
        placed = layout.has("latitude", "longitude")
        if names is None or not (
            placed or (any(d is not None for d in details) and not layout.all("latitude", "longitude"))
        ):
            raise InputError(
                f"a stations table needs the columns station, latitude and longitude; found {sheet.headers}. "
                "Rename or add them."
            )
        texts = [
            pl.repeat(None, len(names), dtype=pl.String, eager=True) if c is None else as_names(unescaped(as_text(c)))
            for c in (names, *details)
        ]
        coordinates = _degrees(layout, "latitude", 90, len(names)), _degrees(layout, "longitude", 180, len(names))
        for row, (name, kind, outside, aliases, latitude, longitude) in enumerate(
            zip(*texts, *coordinates, strict=True)
        ):
            # A footer, or a name that nothing is known of.
            if latitude is None and longitude is None and not (name and (kind or outside or aliases)):
                continue
            if name is None or (latitude is None) != (longitude is None):
                raise CellError(row, "a station needs a name, and both coordinates or neither. Complete the row.")
            if kind is not None and kind.lower() not in _KINDS:
                raise CellError(row, f"the kind of {name} is '{kind}'. Write outdoor or indoor, or leave it empty.")
            if outside == name or (outside and (kind or "").lower() == "outdoor"):
                raise CellError(row, f"only a room has an outdoor_station, and not itself. Empty it for {name}.")
            station = Station(name, latitude, longitude, _KINDS.get((kind or "").lower()), outside)
            if self.stations.setdefault(name, station) != station:
                raise CellError(row, f"{name} is listed twice with different details. Keep one row.")
            for alias in filter(None, (name, *map(str.strip, re.split(r"[;,|]", aliases or "")))):
                if self.aliases.setdefault(alias, name) != name:
                    raise CellError(row, f"{alias} names both {self.aliases[alias]} and {name}. Keep it for one.")


def stated_coordinates(layout: Layout, keys: pl.DataFrame) -> pl.DataFrame | None:
    """The distinct places in a table of readings, with their stations if it names any."""
    columns = {role: layout.one(role) for role in ("latitude", "longitude")}
    if any(cells is None for cells in columns.values()):
        return None
    rows = pl.DataFrame(columns).hstack([column for column in keys if column.name == "station"]).unique()
    rows = rows.with_columns(number("latitude"), number("longitude"))
    latitude, longitude = pl.col("latitude").abs(), pl.col("longitude").abs()
    # A GPS without a fix says 0, 0.
    return rows.filter(latitude <= 90, longitude <= 180, latitude + longitude > 0)


def _degrees(layout: Layout, role: str, most: int, rows: int) -> list[float | None]:
    cells = layout.one(role)
    if cells is None:
        return [None] * rows
    # No coordinate reaches a thousand, so a comma is always a decimal mark.
    text = as_text(cells).str.replace(",", ".", literal=True).str.strip_suffix("°")
    degrees, unread = parse_numbers(text, ".")
    if (bad := unread | (degrees.abs() > most)).any():
        row, cell = first_of(bad, cells)
        raise CellError(
            row,
            f"{cell} is not a {role}. Write decimal degrees from -{most} to {most}, and check the columns' order.",
        )
    return degrees.to_list()
