"""The time that a download covers, and its division into requests."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from airahead.data.durations import DAY, parse_duration
from airahead.errors import InputError
from airahead.records import record

Moment = str | date | timedelta
"""A date, a time, or a length of time before now."""

_USUAL = 90 * DAY
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@record
class Period:
    """In UTC, without its end."""

    start: datetime
    end: datetime

    @classmethod
    def of(cls, start: Moment | None, end: Moment | None, timezone: str | None) -> "Period":
        """Ends now at the latest. Times without an offset are on the clock of `timezone`; a last date counts whole."""
        now, zone = datetime.now(UTC), ZoneInfo(timezone or "UTC")
        last = now if end is None else min(now, _instant(end, "--to", zone, DAY))
        first = last - _USUAL if start is None else _instant(start, "--from", zone, timedelta(0))
        if first >= last:
            raise InputError(f"--from {start}: not before {'now' if last == now else '--to'}. Give an earlier time.")
        return cls(first, last)

    def windows(self, days: int) -> list["Period"]:
        """Whole UTC days that cover it, cut at fixed dates so that a later run makes the same requests."""
        first, last = (self.start - _EPOCH) // DAY, -((_EPOCH - self.end) // DAY)
        cuts = range(first - first % days, last, days) if self.start < self.end else ()
        return [Period(_EPOCH + max(cut, first) * DAY, _EPOCH + min(cut + days, last) * DAY) for cut in cuts]

    def __str__(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC"


def _instant(value: Moment, option: str, zone: ZoneInfo, after_date: timedelta) -> datetime:
    text, time = str(value).strip(), None
    with suppress(ValueError, OverflowError):
        time = datetime.now(UTC) - parse_duration(value if isinstance(value, timedelta) else text, option)
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text) + after_date * (len(text) <= len("2024-03-21"))
    if time is None or not 1900 <= time.year < 2200:
        raise InputError(
            f"{option} {value}: not a time from 1900 to 2199. Write it like 2024-03-21 or 2024-03-21T08:00, or like "
            "30d for that long ago."
        )
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
