"""What a user can tell the reader."""

import difflib
import os
import zoneinfo
from collections.abc import Mapping
from dataclasses import field
from datetime import datetime
from functools import lru_cache
from typing import Literal, TypeAlias

import polars as pl

from airahead.data.units import UNITS, find_unit, unit_names
from airahead.errors import InputError
from airahead.io.frames import PandasFrame
from airahead.io.spellings import spelled_variable
from airahead.records import record

PathOrFrame: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame


@record
class ReadOptions:
    """Each field is the command-line option of the same name."""

    timezone: str | None = None
    """The local clock. Stamps without an offset are on it, unless `stamps_zone` says otherwise."""
    stations: PathOrFrame | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    """From a variable or a column to its unit."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a column to a variable's name, or to time, issued, station, variable, value, unit or ignore."""
    stamps: Literal["start", "end"] = "start"
    stamps_zone: str | None = None
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None

    def __post_init__(self) -> None:
        _check_zone("--timezone", self.timezone)
        _check_zone("--stamps-zone", self.stamps_zone)
        _check_choice("--stamps", self.stamps, "start", "end")
        if self.date_order is not None:
            _check_choice("--date-order", self.date_order, "dmy", "mdy")
        if self.decimal is not None:
            _check_choice("--decimal", self.decimal, ".", ",")
        if self.encoding is not None:
            _check_encoding(self.encoding)
        _check_pairs("--column", self.columns, "Feinstaub=pm10")
        _check_pairs("--unit", self.units, "co=mg/m3")
        for name, unit in self.units.items():
            spelled = spelled_variable(self.columns.get(name, name))[0]
            variable = spelled if spelled in UNITS else None
            if not find_unit(unit, variable):
                raise InputError(f"--unit {name}={unit}: not a known unit. Use one of {unit_names(variable)}.")


def is_zone(name: object) -> bool:
    """Whether both Python and Polars know this time zone."""
    return isinstance(name, str) and _is_known(name)


@lru_cache
def _is_known(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
        pl.Series([datetime(2020, 1, 15, 12)]).dt.replace_time_zone(name)
    except (KeyError, ValueError, OSError, pl.exceptions.PolarsError):
        return False
    return True


def _check_zone(option: str, name: str | None) -> None:
    if name is None or is_zone(name):
        return
    zones = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    zones |= {lower.rpartition("/")[2]: zone for lower, zone in sorted(zones.items())}
    close = difflib.get_close_matches(str(name).lower(), zones, 1, 0.8)
    example = zones[close[0]] if close and "Etc/" not in zones[close[0]] else "Europe/London"
    raise InputError(
        f"{option} {name}: not a known time zone. Give an IANA name such as {example}, "
        "or Etc/GMT-8 for a clock that is always 8 hours ahead of UTC."
    )


def _check_choice(option: str, value: object, first: str, second: str) -> None:
    if value not in (first, second):
        raise InputError(f"{option} {value}: not understood. Use '{first}' or '{second}'.")


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"--encoding {name}: not a known text encoding. Use a name such as gbk or cp1250.") from None


def _check_pairs(option: str, pairs: object, example: str) -> None:
    if not isinstance(pairs, Mapping) or not all(
        isinstance(name, str) and isinstance(value, str) and value.strip() for name, value in pairs.items()
    ):
        raise InputError(f"{option} {pairs}: each entry needs a name and a text, as in {example}.")
