"""Numbers, times and lists as the pages write them."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta

from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.data.timeline import Timeline

MISSING = "–"
_PERCENT = "\N{NO-BREAK SPACE}%"


def fixed(value: float | None, decimals: int = 0) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:z,.{decimals}f}".replace("-", "−")


def amount(value: float | None, digits: int = 2) -> str:
    """At least this many significant digits, and all of the whole part."""
    if not value or not math.isfinite(value):
        return fixed(value)
    return fixed(value, min(max(digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}")))), 0), 6))


def percent(share: float | None) -> str:
    return MISSING if share is None or not math.isfinite(share) else fixed(100 * share) + _PERCENT


def completeness(share: float) -> str:
    """Never rounded up to all, or down to nothing."""
    return percent(share) if share in (0, 1) else fixed(min(max(100 * share, 0.1), 99.9), 1) + _PERCENT


def chance(probability: float) -> str:
    """A few hundred paths cannot show that something is certain or impossible."""
    if probability < 0.01:
        return f"<1{_PERCENT}"
    return f">99{_PERCENT}" if probability > 0.99 else percent(probability)


def comparison(skill: float | None) -> str:
    """An error beside persistence's, given 1 minus their ratio."""
    if skill is None or not math.isfinite(skill):
        return "not comparable"
    return "the same" if abs(skill) < 0.005 else f"{percent(abs(skill))} {'smaller' if skill > 0 else 'larger'}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str], most: int | None = None) -> str:
    *others, last = names
    if most and len(others) > most:
        others, last = others[:most], f"{len(others) + 1 - most:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def span(duration: timedelta) -> str:
    if duration > 3 * DAY and not duration % DAY:
        return counted(duration // DAY, "day")
    if duration > HOUR * 2 and duration % HOUR >= MINUTE:
        return f"{span(duration - duration % HOUR)} {span(duration % HOUR)}"
    return counted(duration // MINUTE, "minute") if duration % HOUR else counted(duration // HOUR, "hour")


def rough_span(duration: timedelta) -> str:
    """In the largest unit that it holds about two of."""
    units = {"year": 365.25 * DAY, "month": 30.44 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
    name = next((name for name, unit in units.items() if duration >= 1.95 * unit), "minute")
    return counted(round(duration / units[name]), name)


def dates(first: datetime, last: datetime) -> str:
    return " to ".join(dict.fromkeys((date(first), date(last))))


def date(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def moment(time: datetime, step: timedelta) -> str:
    """When a step starts, briefly."""
    return f"{time:%a} {time.day} {time:%b}" + (f", {time:%H:%M}" if step < DAY else "")


def clock(timeline: Timeline) -> str:
    """The name of the clock that the page's times are on."""
    return "as in the data" if timeline.start.tzinfo is None else timeline.timezone or "UTC"


def local_time(timeline: Timeline, index: int) -> datetime:
    time: datetime = timeline.local(timeline.at([index]))[0]
    return time
