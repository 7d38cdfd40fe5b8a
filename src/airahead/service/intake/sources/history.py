"""Whole tables into the store: history from files, and what a poll brought."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from airahead.data.durations import format_duration
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.service.core import Service
from airahead.service.intake.scalars import checked_name
from airahead.service.store.readings import rows_of

_ROWS_A_TRANSACTION = 20_000


def add_history(service: Service, readings: Readings) -> Readings:
    """Gives what was stored. Adding the same again changes nothing."""
    if not readings.zoned:
        raise InputError(f"{readings.source}: its times have no offset. Give --timezone, or set timezone.")
    readings, limits, store = without_strays(readings), service.config.limits, service.readings
    if readings.span[1] > service.clock.now() + limits.future:
        raise InputError(
            f"{readings.source}: it runs to {readings.spell(readings.span[1])}, over {format_duration(limits.future)} "
            "ahead. Check the zone, or remove those rows."
        )
    names = _station_names(readings, service.places.aliases)
    table = readings.table.with_columns(pl.col("station").replace_strict(names, return_dtype=pl.String))
    if len({*store.stations, *names.values()}) > limits.stations:
        raise InputError(
            f"{readings.source}: would pass the limit of {limits.stations:,} stations. Raise limits.stations."
        )
    for station, variables in table.group_by("station").agg(pl.col("variable").unique()).iter_rows():
        if len({*store.series(station), *variables}) > limits.variables:
            raise InputError(f"{station} would pass the limit of {limits.variables} variables. Raise limits.variables.")
    places = [replace(place, name=names[name]) for name, place in readings.places.items() if name in names]
    # In time order, each transaction fills a few pages of its own.
    for part in table.sort("time", maintain_order=True).iter_slices(_ROWS_A_TRANSACTION):
        store.add(rows_of(part), places)
    return readings


def _station_names(readings: Readings, aliases: Mapping[str, str]) -> dict[str, str]:
    return {name: aliases.get(name) or checked_name(name, "station") for name in readings.stations}
