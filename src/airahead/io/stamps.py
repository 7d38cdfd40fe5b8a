"""Cells to times: what the clock read, and its offset from UTC where the cell gives one."""

import re
from datetime import datetime
from typing import cast

import numpy as np
import polars as pl

from airahead.errors import InputError
from airahead.io.cells import as_text, constant, emptied

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    r"oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE = (
    r"^'?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    rf"(?P<first>[0-9]{{1,4}}|{MONTH_NAME})(?:st|nd|rd|th)?(?P<gap>[-/. 年]) *"
    rf"(?P<middle>[0-9]{{1,2}}|{MONTH_NAME})(?:st|nd|rd|th)?[-/., 月]+(?P<last>[0-9]{{1,4}})日?"
)
# The year tells 10.03.2004 from the time of day 18.00.00.
_DATED = rf"(?![0-2]?\d\.[0-5]\d\.00$){_DATE}(?:$|[t_,\s'])"
_NUMBERED = r"|\d{8}|[3-5]\d{4}(?:[.,]\d+)?$|1\.\d+e\+?\d+$"
_CLOCK = (
    r"(?:(?: at |[t_, ]+)(?<hour>[0-9]{1,2})(?:[:.h](?<minute>[0-9]{1,2})"
    r"(?:[:.](?<second>[0-9]{1,2}(?:[.,][0-9]+)?))?)? *(?:(?<half>[ap])\.? ?m\.?)?"
    r" *(?<utc>z|utc|gmt)? *(?:(?<sign>[+-])(?<hours>[01]?[0-9]):?(?<minutes>[0-5][0-9])?(?: utc|\[.*\])?)?)?$"
)
_COMPACT = (
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:[tT_ ]?([0-2]\d|\d\b):?([0-5]\d)?:?([0-5]\d)?([zZ]|[+-]\d{4})?)?$"
)
_ISO = re.compile(r"[0-9]{4}-\d\d?-\d\d?([T ])\d\d?:\d\d?(?:(:\d\d?)(\.\d+)?([Zz]|[+-][\d:]+)?)?")
NAMED_OFFSETS = {
    name: offset
    for offset, names in {
        **{"-08": "pst", "-07": "pdt mst", "-06": "mdt", "-05": "cdt est", "-04": "edt", "+00": "wet"},
        **{"+01": "cet mez west bst", "+02": "cest mesz eet", "+03": "eest", "+09": "jst kst"},
    }.items()
    for name in names.split()
}
"""CST and IST are absent, as each is several zones."""
_DAYS_BEFORE_1970 = 25_569
_YEAR_1000 = -970 * 365 * 86_400_000_000
_EARLIEST, _LATEST = datetime(1900, 1, 1), datetime(2200, 1, 1)


def looks_dated(cells: pl.Series, *, numbers: bool) -> bool:
    """Whether the column holds dates, judged from a sample. Bare numbers count only if `numbers` is set."""
    if cells.dtype == pl.Datetime:
        return True
    filled = cells.drop_nulls() if cells.has_nulls() else cells
    sample = [text for at in range(0, len(filled), len(filled) // 100 + 1) if (text := str(filled[at]).strip().lower())]
    dated = re.compile(_DATED + _NUMBERED * numbers)
    return 3 * sum(bool(dated.match(text)) for text in sample) > len(sample)


def parse_stamps(cells: pl.Series, date_order: str | None, usual_order: str | None = None) -> pl.DataFrame:
    """For each cell, `time` (null if unreadable), `is_utc` (else it is on an unknown clock) and `midnight`.

    That is 0 for a stamp written as 00:00 and 24 for 24:00, which is the next day's 00:00. `dated` marks a bare date.
    `usual_order` stands in for `date_order` only where the dates themselves cannot tell.
    """
    if isinstance(cells.dtype, pl.Datetime):
        stamps = _from_times(cells)
    elif (iso := _from_iso(cells)) is not None:
        stamps = iso
    else:
        stamps = _from_text(as_text(cells).str.strip_chars("'"), date_order, usual_order)
    times = stamps["time"].to_numpy()
    is_far = (times < np.datetime64(_EARLIEST)) | (times > np.datetime64(_LATEST))
    return stamps.with_columns(emptied(stamps["time"], pl.Series(is_far))) if is_far.any() else stamps


def _from_text(text: pl.Series, date_order: str | None, usual_order: str | None) -> pl.DataFrame:
    for parse in (_from_iso, _from_iso_up_to_24, _from_numbers):
        if (stamps := parse(text)) is not None:
            return stamps
    try:
        return _from_words(text, date_order)
    except InputError:
        if usual_order is None:
            raise
        return _from_words(text, usual_order)


def spelled_days(cells: pl.Series) -> pl.Series:
    """Dates as text, with a spreadsheet's counts of days written out, so that a time of day can follow."""
    text = as_text(cells).str.strip_chars("'")
    counts = text.str.extract(r"^([3-5]\d{4})(?:[.,]0+)?$").cast(pl.Int32)
    return (counts - _DAYS_BEFORE_1970).cast(pl.Date).cast(pl.String).fill_null(text)


def _from_times(times: pl.Series) -> pl.DataFrame:
    zoned = getattr(times.dtype, "time_zone", None) is not None
    if getattr(times.dtype, "time_unit", None) != "us":
        times = times.dt.cast_time_unit("us")
    return _from_microseconds(times.cast(pl.Int64), zoned)


def _from_microseconds(numbers: pl.Series, is_utc: bool) -> pl.DataFrame:
    into_day = numbers % 86_400_000_000
    return pl.DataFrame(
        {
            "time": numbers.cast(pl.Datetime("us")),
            "is_utc": constant(is_utc, len(numbers)),
            "midnight": into_day.zip_with(into_day == 0, into_day.clear(1)).cast(pl.Int8),
            "dated": constant(False, len(numbers)),
        }
    )


def _from_iso(text: pl.Series) -> pl.DataFrame | None:
    """The common case, many times faster than the general pattern."""
    first = next((cell for at in range(min(len(text), 100)) if (cell := text[at]) is not None), None)
    if not isinstance(first, str) or not (iso := _ISO.fullmatch(first)):
        return None
    gap, seconds, fraction, offset = iso.groups("")
    minutes, zone = f"%Y-%m-%d{gap}%H:%M", "%#z" * bool(offset)
    # Polars has a quicker way for layouts of a fixed width.
    is_fixed = not fraction and offset in ("", "Z", "+00:00")
    for layout in [minutes + ":%S" * bool(seconds) + offset] * is_fixed + [f"{minutes}:%S%.f{zone}"] * bool(seconds):
        times = text.str.to_datetime(layout, time_unit="us", strict=False, cache=False).cast(pl.Int64)
        # A year of two digits is for the general pattern.
        if times.count() == text.count() and cast(int, times.min()) > _YEAR_1000:
            return _from_microseconds(times, bool(offset))
    return None


def _from_iso_up_to_24(text: pl.Series) -> pl.DataFrame | None:
    ending = r"([T ])24(:00(?::00)?)$"
    if (
        not (is_late := text.str.contains(ending)).any()
        or (stamps := _from_iso(text.str.replace(ending, "${1}00$2"))) is None
    ):
        return None
    late = pl.lit(is_late.cast(pl.Int8))
    return stamps.with_columns(time=pl.col("time") + pl.duration(days=late), midnight=pl.col("midnight") + 24 * late)


def _from_numbers(text: pl.Series) -> pl.DataFrame | None:
    """Unix time in any unit from seconds to nanoseconds, or a spreadsheet's count of days."""
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    median = numbers.quantile(0.5)
    if (
        median is None
        or 2 * numbers.count() < text.count()
        or text.str.contains(_COMPACT).sum() > 0.9 * numbers.count()
    ):
        return None
    if text.str.contains(r"^1[.,]\d{1,5}[eE]").all():
        raise InputError(f"times such as {text.drop_nulls()[0]} were rounded by a spreadsheet. Export them in full.")
    if 30_000 < median < 60_000:
        microseconds, is_utc = ((numbers - _DAYS_BEFORE_1970) * 86_400).round() * 1e6, False
    elif per_second := next((scale for scale in (1, 1e3, 1e6, 1e9) if 3e8 < median / scale < 5e9), None):
        microseconds, is_utc = (numbers * (1e6 / per_second)).round(), True
    else:
        return None
    return _from_microseconds(microseconds.clip(-1e17, 1e17).cast(pl.Int64), is_utc)


def _from_words(text: pl.Series, date_order: str | None) -> pl.DataFrame:
    spread = text.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6$7").str.replace(r"[ :]*([zZ]|[+-]\d{4})?$", "$1")
    words = spread.str.to_lowercase().str.replace_all(r"\s+", " ").str.replace(r"(\d{4}) \([a-z ]+\)$", "$1")
    words = words.str.replace(r"(\d)时$", "$1").str.replace(r"时(\d+)分$", ":$1")
    if (named := words.str.extract(r"\d:\d\d(?: ?[ap]m)? ([a-z]{3,4})$")).is_in(list(NAMED_OFFSETS)).any():
        offsets = named.replace_strict(NAMED_OFFSETS, default=None, return_dtype=pl.String)
        words = (words.str.replace(r"[a-z]+$", "") + offsets).fill_null(words)
    fields = words.str.extract_groups(_DATE + _CLOCK).struct.unnest().with_columns(text=text)

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    written = number("hour")
    as_written = pl.col("half").is_null() | (written > 12)
    hour = pl.when(as_written).then(written).otherwise(written % 12 + 12 * (pl.col("half") == "p"))
    seconds = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    clock = 3600 * hour + 60 * number("minute") + seconds
    offset = (3600 * number("hours") + 60 * number("minutes")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    elapsed = pl.duration(microseconds=((clock - offset) * 1e6).round().cast(pl.Int64))
    valid = (clock <= 86_400) & (number("minute") < 60) & (seconds < 61)
    return fields.with_columns(date=_dates(fields, date_order)).select(
        time=pl.when(valid).then(pl.col("date").cast(pl.Datetime("us")) + elapsed),
        is_utc=pl.col("utc").is_not_null() | pl.col("sign").is_not_null(),
        midnight=pl.when(clock % 86_400 == 0).then(clock // 3600).cast(pl.Int8),
        dated=pl.col("hour").is_null(),
    )


def _dates(fields: pl.DataFrame, date_order: str | None) -> pl.Series:
    """Day or month first is decided once, for the whole column."""
    first, middle, last = pl.col("first"), pl.col("middle"), pl.col("last")
    year_first = first.str.contains(r"^\d{4}$")
    month_first, month_second = first.str.contains("^[a-z]"), middle.str.contains("^[a-z]")
    open_order = fields.filter(~year_first & ~month_first & ~month_second)

    def date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
        century = pl.when(year.str.len_chars() != 2).then(pl.lit("")).when(year < "69").then(pl.lit("20"))
        month = month.str.head(3).replace({name: str(number) for number, name in enumerate(_MONTHS, 1)})
        spelled = pl.format("{}{}-{}-{}", century.otherwise(pl.lit("19")), year, month, day)
        return spelled.str.to_date("%Y-%m-%d", strict=False)

    _check_not_half_swapped(fields.filter(year_first & ~month_second), open_order)
    orders = {"dmy": date(last, middle, first), "mdy": date(last, first, middle)}
    if date_order is None and len(open_order):
        date_order = _evident_order(open_order.with_columns(**orders))
    chosen = pl.when(year_first).then(date(first, middle, last)).when(month_first).then(orders["mdy"])
    return fields.select(
        chosen.when(month_second).then(orders["dmy"]).otherwise(orders[date_order or "dmy"])
    ).to_series()


def _check_not_half_swapped(year_first: pl.DataFrame, others: pl.DataFrame) -> None:
    """A spreadsheet set to the other order makes dates of days 1 to 12, swapped, and leaves the rest as text."""
    if year_first["middle"].n_unique() < 2 or others.is_empty() or (year_first["last"].cast(pl.Int64) > 12).any():
        return
    if others.select((pl.max_horizontal(pl.col("first", "middle").cast(pl.Int64)) > 12).all()).item():
        raise InputError(
            f"dates such as {others['text'].min()!s} are text, and those up to the 12th have become dates such as "
            f"{year_first['text'].max()!s}: a spreadsheet has swapped their day and month. Give the original file."
        )


def _evident_order(dates: pl.DataFrame) -> str:
    by_day, by_month, text = dates["dmy"], dates["mdy"], dates["text"]
    firsts, middles, lasts = (dates[field].n_unique() for field in ("first", "middle", "last"))
    # The year changes least. With hyphens it often comes first, so there a tie leaves the matter open.
    is_open = lasts > firsts or (lasts >= max(firsts, middles) and (dates["gap"] == "-").all())
    if is_open and (dates["last"].str.len_chars() <= 2).all():
        raise InputError(
            f"dates such as {text.min()!s} may start with a two-digit year. "
            "Write the year in full or, if it comes last, give --date-order dmy or --date-order mdy."
        )
    only_day, only_month = (
        text.filter(by_month.is_null() & by_day.is_not_null()),
        text.filter(by_day.is_null() & by_month.is_not_null()),
    )
    if len(only_day) and len(only_month):
        raise InputError(
            f"{only_day.min()!s} has the day first and {only_month.min()!s} the month. "
            "Write all dates one way, or choose with --date-order dmy or --date-order mdy."
        )
    if len(only_month):
        return "mdy"
    differing = text.filter(by_day != by_month)
    # Nobody writes the month first with dots.
    if len(only_day) or differing.is_empty() or (dates["gap"] == ".").all():
        return "dmy"
    raise InputError(
        f"no date tells whether {differing.min()!s} has the day or the month first. "
        "Give --date-order dmy or --date-order mdy."
    )
