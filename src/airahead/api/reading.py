"""Data as the public functions take it: paths, globs, pandas or Polars frames, a list of those, or Readings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.io.downloads.results import Download
from airahead.io.options import PathOrFrame, ReadOptions
from airahead.io.reading import Data, read_data


class DataArguments(TypedDict, total=False):
    """How to read the data. Each is the command-line option of the same name."""

    timezone: str | None
    stations: PathOrFrame | None
    units: Mapping[str, str] | None
    columns: Mapping[str, str] | None
    stamps: Literal["start", "end"] | None
    stamps_zone: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    decimal: Literal[".", ","] | None


def read(data: Data | Readings, **arguments: Unpack[DataArguments]) -> Readings:
    """Every measurement as one long table, in one unit per variable."""
    return readings_of(data, given_arguments(arguments, DataArguments))


def given_arguments(arguments: Mapping[str, Any], known: type) -> dict[str, Any]:
    """Those that are not None. An unknown one is a TypeError, as for any function."""
    if unknown := [name for name in arguments if name not in known.__annotations__]:
        raise TypeError(f"unexpected keyword argument '{unknown[0]}'; choose from {', '.join(known.__annotations__)}")
    return {name: value for name, value in arguments.items() if value is not None}


def readings_of(data: Data | Readings | Download, given: Mapping[str, Any], timezone: str | None = None) -> Readings:
    """`timezone` is the local clock to fall back on: the one that a model remembers."""
    if not isinstance(data, Readings):
        readings = read_data(tables_of(data), ReadOptions(**{"timezone": timezone, **given}))
        return readings.with_notes(*readings.notes, *readings.room_notes)
    if late := [name for name, value in given.items() if name != "timezone" or value != data.timezone]:
        raise InputError(f"{data.source}: already read, so `{late[0]}` comes too late. Give it to airahead.read.")
    return replace(data, timezone=timezone) if data.zoned and data.timezone is None and timezone else data


def tables_of(data: Any) -> Data:
    """With each download's table in its place."""
    if isinstance(data, list | tuple):
        return [item.table if isinstance(item, Download) else item for item in data]
    return data.table if isinstance(data, Download) else data
