"""Each row's time: gathered from one column or several, and taken from its clock to UTC."""

import re
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Literal, cast

import numpy as np
import polars as pl

from airahead.data.durations import DAY
from airahead.errors import InputError
from airahead.io.cells import CellError, Sheet, as_text, as_whole, constant, first_of, present, too_many
from airahead.io.coding import dictionary, encoded, is_constant, joined_text, recoded, taken, unpacked
from airahead.io.folds import passes
from airahead.io.layout import CHOSEN, Column, Layout
from airahead.io.notes import Notes
from airahead.io.offsets import offset_seconds
from airahead.io.options import ReadOptions, is_zone
from airahead.io.spellings import header_zone
from airahead.io.stamps import NAMED_OFFSETS, looks_dated, parse_stamps, spelled_days
from airahead.io.titles import stated_clock
from airahead.records import record

_MANY_STAMPS = 5000
_MIDNIGHT = r"[T ]0?0:00(?::00(?:\.0+)?)?$"


@record(eq=False)
class Clock:
    """What, beside the stamps themselves, tells a table's clock."""

    offsets: pl.Series | None
    """Each row's, as written."""
    zones: list[str]
    title: str | None
    options: ReadOptions
    usual_order: str | None
    series: pl.DataFrame
    """The columns that tell the rows' series apart."""


@record(eq=False)
class Times:
    times: pl.Series
    """UTC, or without a zone; null for a row that is left out."""
    midnights: frozenset[int]
    """How midnight is written: 0, 24, both or not at all."""
    offsetless: bool
    all_days: bool
    """Whether the stamps are dates, or several midnights and nothing else."""
    dated: pl.Series
    """Which stamps are bare dates."""
    at_midnight: pl.Series
    """Which give midnight as their time."""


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
        if not candidates and (times := _from_whole_numbers(layout)) is not None:
            return times, False
        parts = [recoded(layout.all(part)[0].cells, as_whole) for part in ("year", "month", "day")]
        dates, is_end = joined_text(parts, "-").alias("year, month and day"), False
    else:
        return (candidates[0].cells, False) if candidates else None
    clocks = [column for column in candidates if column not in dated and column.cells.count()] + layout.all("hour")
    if not clocks or has_clock(dates):
        return _with_zone_names(dates, layout), is_end
    # Of "Time Local" and "Time GMT", take the one that goes with the date.
    clock = min(clocks, key=lambda c: (c.rank != CHOSEN, header_zone(c.name) != header_zone(dates.name)))
    days = recoded(dates, lambda cells: spelled_days(cells).str.replace(_MIDNIGHT, ""))
    stamps = joined_text([days, _clock_text(clock.cells, layout)], " ").alias(f"{dates.name} and {clock.name}")
    return _with_zone_names(stamps, layout), is_end


def _from_whole_numbers(layout: Layout) -> pl.Series | None:
    """The times of a calendar in columns, down to the hour at least. None unless each row is plainly a time."""
    roles = list(takewhile(layout.has, ("year", "month", "day", "hour", "minute", "second")))
    if len(roles) < 4 or layout.has("zone") or any(len(layout.all(role)) > 1 for role in roles):
        return None
    columns = [unpacked(layout.all(role)[0].cells) for role in roles]
    if not all(cells.dtype == pl.String or cells.dtype.is_integer() for cells in columns):
        return None
    parts = [cells.cast(pl.UInt16, strict=False) for cells in columns]
    if any(part.has_nulls() for part in parts):
        return None
    year, month, day, *clock = (part.to_numpy().astype(np.int64) for part in parts)
    limits = zip((year - 1900, month - 1, day - 1, *clock), (300, 12, 31, 24, 60, 60), strict=False)
    if not all(len(part) and part.min() >= 0 and part.max() < limit for part, limit in limits):
        return None
    months = 12 * (year - 1900) + month - 1
    firsts = np.arange("1900-01", "2200-02", dtype="M8[M]").astype("M8[D]").view(np.int64)
    days = firsts[months] + day - 1
    if (days >= firsts[months + 1]).any():
        return None
    seconds = 86_400 * days + sum(part * length for part, length in zip(clock, (3600, 60, 1), strict=False))
    return pl.Series(f"year, month and day and {columns[3].name}", seconds * 1_000_000).cast(pl.Datetime("us"))


def has_clock(dates: pl.Series) -> bool:
    text = as_text(encoded(dates)[0])
    return bool((text.str.contains(r"\d:\d|^\d{9}|^\d+[.,]\d+$") & ~text.str.contains(_MIDNIGHT)).any())


def _clock_text(cells: pl.Series, layout: Layout) -> pl.Series:
    def padded(part: pl.Series) -> pl.Series:
        return as_whole(part).str.zfill(2)

    written, places = encoded(cells)
    # A range, 13:00 - 14:00, is stamped by its start.
    text = _with_fractions_as_clock(padded(written).str.strip_chars("'")).str.replace(
        r"^(\d\d?:\d\d) ?[-–] ?\d\d?:\d\d$", "$1"
    )
    hours = text.cast(pl.Int64, strict=False).gather(places)
    minutes, seconds = layout.one("minute"), layout.one("second")
    if 2 * hours.count() < text.is_not_null().gather(places).sum():
        minutes = None
    elif (hours >= 100).sum() > 0.5 * hours.count():
        text, minutes = text.str.zfill(4).str.replace(r"^(\d\d)(\d\d)$", "$1:$2"), None
    elif minutes is None:
        text += ":00"
    finer = [] if minutes is None else [recoded(part, padded) for part in (minutes, seconds) if part is not None]
    return joined_text([text.cast(dictionary()).gather(places), *finer], ":")


def _with_fractions_as_clock(text: pl.Series) -> pl.Series:
    """13.5 among halves is 13:30, and so are 13.3 among minutes and a spreadsheet's 0.5625 of a day."""
    fractions = text.str.extract(r"^\d\d?[.,](\d+)$").drop_nulls()
    if fractions.is_empty():
        return text
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_decimal = fractions.str.contains(r"^[6-9]|\d{3}").any() or fractions.str.contains("^(?:25|50?)$").all()
    if is_decimal:
        seconds = numbers * (86_400 if (numbers <= 1).all() else 3600)
    else:
        seconds = numbers.floor() * 3600 + numbers % 1 * 6000
    # Hours with two decimals are a few seconds out.
    minutes = pl.lit((seconds / 60).round().cast(pl.Int64, strict=False))
    return (
        pl.select(pl.format("{}:{}", minutes // 60, (minutes % 60).cast(pl.String).str.zfill(2)))
        .to_series()
        .fill_null(text)
    )


def _with_zone_names(stamps: pl.Series, layout: Layout) -> pl.Series:
    """A column of EST and EDT gives each row's offset."""
    zones = layout.one("zone")
    if zones is None or not zones.count() or not has_clock(stamps):
        return stamps
    is_named = as_text(zones.unique()).str.to_lowercase().is_in(list(NAMED_OFFSETS)).all()
    is_bare = as_text(stamps.drop_nulls().head(1)).str.contains(r"(?i)^[^+z]+[ t]\d\d?:[\d:]+(?: ?[ap]m)?$").all()
    if not is_named or not is_bare or zones.has_nulls() or header_zone(stamps.name):
        return stamps
    return joined_text([recoded(stamps, as_text), recoded(zones, as_text)], " ").alias(stamps.name)


def stated_zones(layout: Layout, stamps: pl.Series, sheet: Sheet) -> list[str]:
    """The time zones that a table itself names: in a `timezone` column, a frame's column type, the header or title."""
    column = layout.one("zone")
    names = [getattr(stamps.dtype, "time_zone", None)] if column is None else as_text(column.unique()).sort().head(20)
    names = [*names, *re.findall(r"[A-Z][a-z]+/[\w/+-]+", stamps.name)]
    zones = [
        name for name in dict.fromkeys(names) if name and ("/" in name or name in ("UTC", "GMT")) and is_zone(name)
    ]
    return zones or [zone for zone in [stated_clock(sheet)] if zone and "/" in zone]


def local_clock(zones: list[str]) -> str | None:
    # UTC says nothing of where the stations are.
    return zones[0] if len(zones) == 1 and "/" in zones[0] and "UTC" not in zones[0] else None


def read_times(cells: pl.Series, filled: pl.Series, clock: Clock, file: str, notes: Notes) -> Times:
    """`filled` marks the rows that hold anything, as only those are a loss if their time cannot be read."""
    distinct, places = encoded(cells)
    stamps = parse_stamps(distinct, clock.options.date_order, _stated_order(cells.name) or clock.usual_order)
    is_open = present(stamps["time"]) & ~stamps["is_utc"] & ~stamps["dated"]
    if clock.offsets is not None and is_open.any() and not (clock.options.stamps_zone or header_zone(cells.name)):
        stamps, places = _less_offsets(stamps.with_columns(written=distinct), places, clock.offsets)
        distinct = stamps["written"]
        notes.add("Stamps are read as local time, at the UTC offset in {names}.", clock.offsets.name)

    def rows(mask: pl.Series) -> pl.Series:
        return mask.gather(places).fill_null(False) if mask.any() else constant(False, len(places))

    timed = present(stamps["time"])
    unread = (rows(~timed) | ~present(places)) & filled
    if count := int(unread.sum()):
        row, cell = first_of(unread, cells)
        # Words below the last time, such as Average, head the rows of a footer.
        later = rows(timed).cum_sum(reverse=True)
        below = (later == 0) & (later[0] > 0)
        footer = int((unread & below & rows(as_text(distinct).str.contains(r"^\D+$"))).sum())
        if too_many(count - footer, int(filled.sum()) - footer):
            raise CellError(
                row,
                f"{cell} in column {cells.name} is not a time{f', like {count - 1:,} more' * (count > 1)}. "
                "Write times like 2024-03-01 13:00, or name the right column with --column NAME=time.",
            )
        notes.add("Rows left out for having no readable time: {count} ({names}).", f"{cell} in {file}", count=count)
    try:
        first, second = _to_utc(stamps, cells.name, clock)
    except InputError as error:
        raise CellError(int(rows(timed & ~stamps["is_utc"]).arg_true()[0]), str(error)) from None
    notes.add(
        "Rows left out in the hour that the clocks skip: {count} ({names}). "
        "If the stamps ignore summer time, name their clock with --stamps-zone.",
        file,
        count=int((rows(timed & ~present(first)) & filled).sum()),
    )
    times = taken(first, places)
    if (twice := rows(first != second)).any():
        told = passes(pl.DataFrame({"clock": stamps["time"].gather(places), "twice": twice}).hstack(clock.series))
        later, unknown = told.filter("second")["row"], told.filter(pl.col("second").is_null())["row"]
        times = times.scatter(later, second.gather(places.gather(later))).scatter(unknown, None)
        repeats = "in the hour that repeats when the clocks go back: {count} ({names})."
        notes.add(f"Rows placed by their order {repeats}", file, count=len(told) - len(unknown))
        notes.add(f"Rows left out, as they are in no order, {repeats}", file, count=len(unknown))
    midnights = stamps["midnight"].filter(timed)
    dated = timed & stamps["dated"]
    return Times(
        times,
        frozenset(cast(int, end) for end in (midnights.min(), midnights.max()) if end is not None),
        offsetless=not (timed & stamps["is_utc"]).any(),
        all_days=not midnights.has_nulls() and (len(midnights) > 2 or dated.sum() == len(midnights)),
        dated=rows(dated),
        at_midnight=rows(stamps["midnight"].is_not_null() & timed & ~dated) if dated.any() else rows(dated),
    )


def _less_offsets(stamps: pl.DataFrame, places: pl.Series, offsets: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """A row for each pair of stamp and offset, and each cell's place among them."""
    written, codes = encoded(offsets)
    seconds = offset_seconds(written, offsets.name).extend_constant(None, 1)
    pairs, places = encoded(places.cast(pl.Int64) * len(seconds) + codes.fill_null(len(written)))
    offset = pl.when(~pl.col("is_utc")).then(pl.lit(seconds.gather(pairs % len(seconds))))
    return stamps[pairs // len(seconds)].with_columns(
        time=pl.col("time") - pl.duration(seconds=offset.fill_null(0)), is_utc=pl.col("is_utc") | offset.is_not_null()
    ), places


def _stated_order(header: str) -> str | None:
    """As in `Time (DD/MM/YYYY)`."""
    stated = re.search(r"(?i)(dd?\Wmm?|mm?\Wdd?)\Wyy", header)
    return stated and ("dmy" if stated[1][0] in "dD" else "mdy")


def _named_offset(header: str, options: ReadOptions) -> str | None:
    """`Time (PST)` ignores summer time. With no local clock to set them against, the stamps stay as they are."""
    named = re.search(r"[ _(\[]([A-Za-z]{3,4})[)\]]?$", header)
    offset = NAMED_OFFSETS.get(named[1].lower()) if named and options.timezone else None
    return offset and f"{offset}:00"


def _steady_lead(times: pl.Series, zone: str) -> int | None:
    """Microseconds ahead of UTC, if the zone's clock stays as it is all through these times and they are many."""
    if len(times) < _MANY_STAMPS:
        return None
    days = pl.datetime_range(cast(datetime, times.min()), cast(datetime, times.max()) + DAY, DAY, eager=True)
    instants = days.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    leads = days.cast(pl.Int64) - instants.cast(pl.Int64)
    return cast(int, leads[0]) if is_constant(leads) else None


def _to_utc(stamps: pl.DataFrame, header: str, clock: Clock) -> tuple[pl.Series, pl.Series]:
    """The first and the last instant that each stamp can mean."""
    times, is_utc, options, zones = stamps["time"], stamps["is_utc"], clock.options, clock.zones
    as_utc = times.cast(pl.Datetime("us", "UTC"))
    if not (present(times) & ~is_utc).any():
        return as_utc, as_utc
    stated = (
        header_zone(header) or _named_offset(header, options) or (None if zones else header_zone(clock.title or ""))
    )
    if not options.stamps_zone and (offset := re.fullmatch(r"Z|([+-]\d\d):(\d\d)", stated or "")):
        minutes = int(offset[1] + "0") * 6 + int(offset[1][0] + offset[2]) if offset[1] else 0
        shifted = as_utc.zip_with(is_utc, as_utc - timedelta(minutes=minutes))
        return shifted, shifted
    if len(zones) > 1 and not options.stamps_zone:
        raise InputError(
            f"this time has no UTC offset, and the rows name both {zones[0]} and {zones[1]}. "
            "Save each zone in its own file, or name the clock of all stamps with --stamps-zone."
        )
    zone = options.stamps_zone or next(iter(zones), options.timezone)
    if zone is None:
        if (is_utc & present(times)).any():
            raise InputError(
                "this time has no UTC offset, and others in the file have one. Name its clock with --timezone."
            )
        return times, times

    def zoned(local: pl.Series, which: Literal["earliest", "latest", "null"]) -> pl.Series:
        instants = local.dt.replace_time_zone(zone, ambiguous=which, non_existent="null")
        return as_utc.zip_with(is_utc, instants.cast(as_utc.dtype))

    if (lead := _steady_lead(times, zone)) is not None:
        first = as_utc.zip_with(is_utc, (times.cast(pl.Int64) - lead).cast(as_utc.dtype))
        return first, first
    if (first := zoned(times, "null")).count() == times.count():
        return first, first
    first = zoned(times, "earliest")
    if stamps["midnight"].count() >= times.count():
        # A date stands for its whole day, even where the clocks change at midnight.
        first = first.fill_null(zoned(times + timedelta(hours=1), "earliest"))
        return first, first
    return first, zoned(times, "latest")
