"""Lengths of time as people write them: 90min, 48h, 7d."""

import re
from datetime import timedelta

from airahead.errors import InputError

MICROSECOND = timedelta(microseconds=1)
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)

_UNITS = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), timedelta(seconds=1)),
    **dict.fromkeys(("m", "min", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "week", "weeks"), 7 * DAY),
}


def parse_duration(value: str | timedelta, option: str) -> timedelta:
    """A positive length of time; `option` names the setting in the error."""
    if isinstance(value, timedelta):
        duration = value
    else:
        match = re.fullmatch(r"\s*(\d{1,6}(?:\.\d+)?)\s*([a-z]+)\s*", str(value).lower())
        duration = float(match[1]) * _UNITS[match[2]] if match and match[2] in _UNITS else timedelta(0)
    if duration <= timedelta(0):
        raise InputError(f"{option} {value}: not a length of time. Write it like 30min, 48h or 7d.")
    return duration


def format_duration(duration: timedelta) -> str:
    """The shortest exact spelling that `parse_duration` reads; up to three days stay in hours."""
    for name, unit, least in (("d", DAY, 4), ("h", HOUR, 1), ("min", MINUTE, 1)):
        if not duration % unit and duration >= least * unit:
            return f"{duration // unit}{name}"
    return f"{duration.total_seconds():g}s"
