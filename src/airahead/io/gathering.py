"""The path that readings and weather forecasts share: from what the user named to one clean, long table."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

import polars as pl

from airahead.data.stations import Station
from airahead.data.variables import describe
from airahead.errors import InputError
from airahead.io.cells import NotDataError
from airahead.io.joining import grouped, joined
from airahead.io.merging import merged
from airahead.io.naming import with_station_names
from airahead.io.notes import Notes
from airahead.io.options import PathOrFrame, ReadOptions
from airahead.io.pairing import with_channels_paired
from airahead.io.places import Places
from airahead.io.sources import Data, Source, data_name, find_sources
from airahead.io.tables import Table, read_table
from airahead.records import record
from airahead.threads import side_by_side


@record(eq=False)
class Gathered:
    rows: pl.DataFrame
    daily_means: pl.DataFrame | None
    tables: list[Table]
    variables: set[str]
    """All that the tables had, with a value or not."""
    timezone: str | None
    places: Places
    """As the stations tables give them."""
    stations: dict[str, Station]
    """With the coordinates and kinds that the data itself gives, where those tables say nothing."""


def gather(data: Data, options: ReadOptions, notes: Notes, *, weather: bool) -> Gathered:
    tables = _read_tables(data, options, notes, weather=weather)
    _check_one_clock(tables)
    timezone = _local_clock(tables, options)
    places = Places()
    listings: dict[object, PathOrFrame] = {}
    for listing in (options.stations, *(table.options.stations for table in tables)):
        if listing is not None:
            listings[id(listing)] = listing
    for listing in listings.values():
        places.add(listing, options.encoding, notes)
    tables = tables if weather else _with_models_apart(with_station_names(tables, notes), notes)
    variables = {values.variable for table in tables for values in table.values}
    rows, daily_means = merged(tables, places.aliases, timezone, notes)
    if rows.is_empty():
        way = "It needs a column of numbers, such as pm25, beside the time."
        raise InputError(" ".join([f"{data_name(data)}: no measured value was found.", *notes.sentences(), way]))
    return Gathered(rows, daily_means, tables, variables, timezone, places, _stations(tables, places))


def _stations(tables: list[Table], places: Places) -> dict[str, Station]:
    coordinates = [
        stated.select("latitude", "longitude", station=station.cast(pl.String))
        for table in tables
        if (stated := table.coordinates) is not None
        for station in [pl.col("station") if "station" in stated.columns else pl.lit(table.station)]
    ]
    stations = places.locate(pl.concat(coordinates)) if coordinates else dict(places.stations)
    for table in tables:
        for written in table.stations if table.kinds else ():
            if kind := table.kinds.get(written, table.kinds.get(None)):
                name = places.aliases.get(written, written)
                place = stations.get(name, Station(name))
                # Naming its outside makes a station a room.
                stations[name] = replace(place, kind=place.kind or ("indoor" if place.outdoor_station else kind))
    return stations


def _with_models_apart(tables: list[Table], notes: Notes) -> list[Table]:
    """Beside measurements, a model's pollutants get names of their own: they are no targets, and set no origin."""

    def pollutants(table: Table) -> list[str]:
        return [values.variable for values in table.values if describe(values.variable).is_concentration]

    def renamed(table: Table) -> Table:
        names = {name: f"{name}_model" for name in pollutants(table)}
        notes.add("Model output is kept apart from the measurements, as {names}.", *names.values())
        return replace(table, values=[replace(v, variable=names.get(v.variable, v.variable)) for v in table.values])

    modelled = [table for table in tables if table.format.modelled and pollutants(table)]
    notes.add("Model output, not measurements: {names}.", *(table.file for table in modelled))
    if not modelled or not any(pollutants(table) for table in tables if not table.format.modelled):
        return tables
    return [renamed(table) if table.format.modelled else table for table in tables]


def _read_tables(data: Data, options: ReadOptions, notes: Notes, *, weather: bool) -> list[Table]:
    groups = grouped(with_channels_paired(find_sources(data, options, notes), notes))
    results = list(chain.from_iterable(side_by_side(partial(_read_group, notes=notes, weather=weather), groups)))
    tables = [table for table in results if isinstance(table, Table)]
    reason = next((reason for reason in results if isinstance(reason, str)), "")
    if not tables:
        way = reason or " ".join(
            [*notes.sentences(), "Give CSV, Parquet or JSON files, workbooks, or archives of them."]
        )
        raise InputError(f"{data_name(data)}: no table of {'weather' if weather else 'readings'} is in it. {way}")
    return [table for table in tables if table.keys["time"].count()] or tables[:1]


def _read_group(group: list[Source], notes: Notes, *, weather: bool) -> list[Table | str]:
    """Its tables, and why each of its other files that look like tables was passed over."""
    # A fault is then found again in its own file, which the message must name.
    with suppress(InputError):
        if len(group) > 1 and (table := read_table(joined(group), notes, weather=weather)).format.daily:
            return [table]
    results: list[Table | str] = []
    for source in group:
        try:
            results.append(read_table(source, notes, weather=weather))
        except NotDataError as error:
            if not source.found:
                raise
            if error.table_like and source.path:
                notes.add("Passed over, as not tables of readings: {names}.", source.path.name)
                results.append(str(error))
    return results


def _check_one_clock(tables: list[Table]) -> None:
    by_zone = {getattr(table.keys["time"].dtype, "time_zone", None): table for table in reversed(tables)}
    if len(by_zone) > 1:
        raise InputError(
            f"{by_zone[None].name}: its times have no UTC offset, and those of {by_zone['UTC'].name} have one. "
            "Name the clock with --timezone, or with --stamps-zone if it is not the local one."
        )


def _local_clock(tables: list[Table], options: ReadOptions) -> str | None:
    zones = {table.options.timezone: table.name for table in tables if table.options.timezone}
    if not options.timezone and len(zones) > 1:
        (first, one), (second, other), *_ = zones.items()
        raise InputError(
            f"{one} is in {first} and {other} in {second}, but readings have one local clock. Choose it with "
            "--timezone; stamps_zone in a sources file gives one file's stamps another."
        )
    return options.timezone or next(iter(zones), None) or _standard_time(tables)


def _standard_time(tables: list[Table]) -> str | None:
    """The zone of the one whole-hour offset that all stations state."""
    offsets = {offset for table in tables for offset in table.utc_offsets}
    hours = offsets.pop() if len(offsets) == 1 else None
    return f"Etc/GMT{-int(hours):+}" if hours is not None and hours in range(-12, 15) else None
