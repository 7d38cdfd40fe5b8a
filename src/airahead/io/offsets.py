"""A column that gives each row's offset from UTC, beside stamps that have none."""

import re

import polars as pl

from airahead.errors import InputError
from airahead.io.cells import as_text
from airahead.io.coding import encoded
from airahead.io.layout import CHOSEN, Layout
from airahead.io.notes import shown
from airahead.io.spellings import OFFSET_HEADER, bare, plain

_AS_CLOCK = r"^([+-]?)(\d\d?):(\d\d)(?::00)?$"
_AS_DIGITS = r"^([+-]?)(\d\d)(\d\d)$"
_SECONDS_IN = {"hours": 3600, "minutes": 60, "seconds": 1}


def offset_cells(layout: Layout) -> pl.Series | None:
    """A column such as `utc_offset`, or a `timezone` column that holds offsets in place of names."""
    for column in layout.all("ignore"):
        if column.rank != CHOSEN and OFFSET_HEADER.fullmatch(bare(column.name)) and column.cells.count():
            return column.cells
    zones = layout.one("zone")
    is_offset = zones is not None and as_text(encoded(zones)[0]).str.contains(r"(?i)^(?:utc|gmt)? ?[-+−]?\d").any()
    return zones if is_offset else None


def offset_seconds(distinct: pl.Series, header: str) -> pl.Series:
    """Seconds east of Greenwich, null for an empty cell. Bare numbers are read in the one unit that makes sense."""
    text = as_text(distinct).str.to_lowercase().replace({"utc": "0", "gmt": "0", "z": "0"})
    text = text.replace(["na", "n/a", "nan", "null", "none"], None)
    text = text.str.replace_all(r"^'|utc|gmt| ", "").str.replace("−", "-").str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64, strict=False)
    units = [unit for unit in _SECONDS_IN if unit[:3] in plain(header)] or list(_SECONDS_IN)
    if not re.search("utc|gmt", plain(header)) and "minutes" in units:
        # JavaScript's getTimezoneOffset counts minutes with the opposite sign.
        units.remove("minutes")
    meanings = [_from_clock(text, _AS_CLOCK).fill_null(numbers * _SECONDS_IN[unit]) for unit in units]
    if len(units) > 1:
        # A spreadsheet makes 100 of +0100.
        padded = text.str.replace(r"^([+-]?)(\d{3})$", "${1}0$2")
        meanings.append(_from_clock(padded, _AS_DIGITS).fill_null(numbers.replace_strict({0: 0}, default=None)))
        if text.str.contains(r"^[+-]?0\d{3}$").any():
            meanings = meanings[-1:]
    possible = {tuple(seconds) for seconds in meanings if seconds.count() == text.count() and _are_offsets(seconds)}
    if len(possible) != 1:
        cells = ", ".join(shown(cell) for cell in as_text(distinct).drop_nulls().sort().head(3))
        raise InputError(
            f"{header} holds {cells}, which cannot be told as offsets from UTC. Write them like +01:00, name the "
            f"clock with --stamps-zone, or give --column '{header}=ignore'."
        )
    return pl.Series(possible.pop(), dtype=pl.Float64).cast(pl.Int64)


def _from_clock(text: pl.Series, pattern: str) -> pl.Series:
    sign, hours, minutes = text.str.extract_groups(pattern).struct.unnest()
    seconds = 3600 * hours.cast(pl.Float64) + 60 * minutes.cast(pl.Float64)
    return (seconds * (1 - 2 * (sign == "-").cast(pl.Int8))).set((minutes >= "60").fill_null(False), None)


def _are_offsets(seconds: pl.Series) -> bool:
    """No clock in use is off by less than an hour, or by other than quarters."""
    is_offset = seconds.is_between(-12 * 3600, 14 * 3600) & (seconds % 900 == 0)
    return bool((is_offset & ((seconds == 0) | (seconds.abs() >= 3600))).all())
