"""Each row's time: gathered from one column or several, and taken from its clock to UTC."""

import re
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from airahead.io.cells import CellError, as_text, as_whole, first_of, on_distinct, too_many
from airahead.io.layout import CHOSEN, Column, Layout
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions, is_zone
from airahead.io.spellings import header_zone
from airahead.io.stamps import looks_dated, parse_stamps

_MIDNIGHT = r"[T ]0?0:00(?::00(?:\.0+)?)?$"


@dataclass(frozen=True, eq=False)
class Times:
    times: pl.Series
    """UTC, or without a zone; null for a row that is left out."""
    midnights: frozenset[int]
    """How midnight is written: 0, 24, both or not at all."""
    offsetless: bool


def time_cells(layout: Layout) -> tuple[pl.Series, bool] | None:
    """Each row's stamp in one column, and whether that column is named as the end of the interval."""

    def preference(column: Column) -> tuple[bool, ...]:
        return column.rank != CHOSEN, column.role == "end", not header_zone(column.name), column.role == "date"

    candidates = sorted(layout.all("time", "date", "end"), key=preference)
    dated = [column for column in candidates if looks_dated(column.cells, numbers=True)]
    chosen_parts = any(column.rank == CHOSEN for column in layout.all("year", "month", "day"))
    if dated and not chosen_parts:
        dates, is_end = dated[0].cells, dated[0].role == "end"
    elif layout.has("year", "month", "day"):
        year, month, day = (as_whole(layout.all(part)[0].cells) for part in ("year", "month", "day"))
        dates, is_end = (year + "-" + month + "-" + day).alias("year, month and day"), False
    else:
        return (candidates[0].cells, False) if candidates else None
    clocks = [column for column in candidates if column not in dated and column.cells.count()] + layout.all("hour")
    if not clocks or has_clock(dates):
        return dates, is_end
    # Of "Time Local" and "Time GMT", take the one that goes with the date.
    clock = min(clocks, key=lambda c: (c.rank != CHOSEN, header_zone(c.name) != header_zone(dates.name)))
    days = on_distinct(dates, lambda cells: as_text(cells).str.replace(_MIDNIGHT, ""))
    return (days + " " + _clock_text(clock.cells, layout)).alias(f"{dates.name} and {clock.name}"), is_end


def has_clock(dates: pl.Series) -> bool:
    text = as_text(dates.unique())
    return bool((text.str.contains(r"\d:\d|^\d{9}|^\d+[.,]\d+$") & ~text.str.contains(_MIDNIGHT)).any())


def _clock_text(cells: pl.Series, layout: Layout) -> pl.Series:
    def padded(part: pl.Series) -> pl.Series:
        return as_whole(part).str.zfill(2)

    text = padded(cells)
    hours = text.cast(pl.Int64, strict=False)
    if 2 * hours.count() < text.count():
        return text
    if (hours >= 100).sum() > 0.5 * hours.count():
        return text.str.zfill(4).str.replace(r"^(\d\d)(\d\d)$", "$1:$2")
    minutes, seconds = layout.one("minute"), layout.one("second")
    text += ":00" if minutes is None else ":" + padded(minutes)
    return text if minutes is None or seconds is None else text + ":" + padded(seconds)


def stated_zones(layout: Layout, stamps: pl.Series) -> list[str]:
    """The time zones that a table itself names: those in a `timezone` column, or that of a frame's column."""
    column = layout.one("zone")
    names = [getattr(stamps.dtype, "time_zone", None)] if column is None else as_text(column.unique()).sort().head(20)
    return [name for name in names if name and ("/" in name or name in ("UTC", "GMT")) and is_zone(name)]


def local_clock(zones: list[str]) -> str | None:
    # UTC says nothing of where the stations are.
    return zones[0] if len(zones) == 1 and "/" in zones[0] and "UTC" not in zones[0] else None


def read_times(
    cells: pl.Series, filled: pl.Series, zones: list[str], options: ReadOptions, file: str, notes: Notes
) -> Times:
    """`filled` marks the rows that hold anything, as only those are a loss if their time cannot be read."""
    if cells.dtype == pl.Datetime:
        stamps = parse_stamps(cells, options.date_order)
    else:
        packed = on_distinct(cells, lambda distinct: parse_stamps(distinct, options.date_order).to_struct())
        stamps = packed.struct.unnest()
    unread = stamps["time"].is_null() & filled
    if count := int(unread.sum()):
        row, cell = first_of(unread, cells)
        if too_many(count, int(filled.sum())):
            raise CellError(
                row,
                f"{cell} in column {cells.name} is not a time, and {count - 1:,} more rows have none either. "
                "Write times like 2024-03-01 13:00, or name the right column with --column NAME=time.",
            )
        notes.add("Rows left out for having no readable time: {count} ({names}).", f"{cell} in {file}", count=count)
    midnights = frozenset(stamps["midnight"].drop_nulls().unique())
    return Times(_to_utc(stamps, cells.name, zones, options, file, notes), midnights, not stamps["is_utc"].any())


def _to_utc(
    stamps: pl.DataFrame, header: str, zones: list[str], options: ReadOptions, file: str, notes: Notes
) -> pl.Series:
    clock, is_utc = stamps["time"], stamps["is_utc"].fill_null(False)
    as_utc = clock.dt.replace_time_zone("UTC")
    unzoned = clock.is_not_null() & ~is_utc
    if not unzoned.any():
        return as_utc
    if not options.stamps_zone and (offset := re.fullmatch(r"Z|([+-]\d\d):(\d\d)", header_zone(header) or "")):
        minutes = int(offset[1] + "0") * 6 + int(offset[1][0] + offset[2]) if offset[1] else 0
        return as_utc.zip_with(is_utc, as_utc - timedelta(minutes=minutes))
    if len(zones) > 1 and not options.stamps_zone:
        raise CellError(
            int(unzoned.arg_true()[0]),
            f"this time has no UTC offset, and the rows name both {zones[0]} and {zones[1]}. "
            "Save each zone in its own file, or name the clock of all stamps with --stamps-zone.",
        )
    zone = options.stamps_zone or next(iter(zones), options.timezone)
    if zone is None:
        if is_utc.any():
            raise CellError(
                int(unzoned.arg_true()[0]),
                "this time has no UTC offset, and others in the file have one. Name its clock with --timezone.",
            )
        return clock

    def zoned(times: pl.Series, *, earliest: bool) -> pl.Series:
        local = times.dt.replace_time_zone(zone, ambiguous="earliest" if earliest else "null", non_existent="null")
        return local.dt.convert_time_zone("UTC")

    times = as_utc.zip_with(is_utc, zoned(clock, earliest=False))
    if times.count() == clock.count():
        return times
    first = zoned(clock, earliest=True)
    if stamps["midnight"].count() >= clock.count():
        # A date stands for its whole day, even where the clocks change at midnight.
        return times.fill_null(first).fill_null(zoned(clock + timedelta(hours=1), earliest=True))
    # Only the order of the rows could tell the two passes through an hour apart, and that order is not trusted.
    notes.add(
        "Rows left out in the hour that repeats when the clocks go back: {count} ({names}).",
        file,
        count=int((times.is_null() & first.is_not_null()).sum()),
    )
    notes.add(
        "Rows left out in the hour that the clocks skip: {count} ({names}). "
        "If the stamps ignore summer time, name their clock with --stamps-zone.",
        file,
        count=int((unzoned & first.is_null()).sum()),
    )
    return times
