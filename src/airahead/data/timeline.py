"""The mapping between a grid's indices, instants and the local clock."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from airahead.data.durations import DAY, HOUR, MICROSECOND
from airahead.records import record


@record
class Timeline:
    """Regular steps from `start`, which is in UTC or has no zone. Daily steps follow the local calendar."""

    start: datetime
    step: timedelta
    timezone: str | None = None
    local_phase: timedelta | None = None
    """Given where shorter steps follow the local clock too: how long after its round times they begin."""

    @property
    def has_calendar(self) -> bool:
        """Whether days can be told apart: UTC stamps alone do not say when the local day begins."""
        return self.timezone is not None or self.start.tzinfo is None

    @property
    def steps_per_day(self) -> int:
        return DAY // self.step

    def at(self, indices: ArrayLike) -> pl.Series:
        """The start of each of these steps, typed like `Readings.table["time"]`. Any integer is an index."""
        offsets = np.asarray(indices, np.int64) * (self.step // MICROSECOND)
        if not self.follows_clock:
            return _times(offsets + _microseconds(self.start), "UTC" if self.start.tzinfo else None)
        starts = _times(offsets + _microseconds(self._local_start), None)
        # Where the clocks jump over its start, a step starts an hour later.
        first, second = (
            (starts + shift).dt.replace_time_zone(self.timezone, ambiguous="earliest", non_existent="null")
            for shift in (timedelta(0), HOUR)
        )
        return first.fill_null(second).dt.convert_time_zone("UTC").alias("time")

    def time(self, index: int) -> datetime:
        instant: datetime = self.at([index])[0]
        return instant

    def indices(self, times: pl.Series) -> NDArray[np.int64]:
        """The step that each time falls in."""
        start = self._local_start if self.follows_clock else self.start
        elapsed = (self.local(times) if self.follows_clock else times).to_numpy().astype("M8[us]", copy=False).view(
            np.int64
        ) - _microseconds(start)
        elapsed //= self.step // MICROSECOND
        return elapsed

    def index(self, time: datetime) -> int:
        return int(self.indices(pl.Series([time]))[0])

    def local(self, times: pl.Series) -> pl.Series:
        """What the local clock read at these times, without a zone; UTC where no local clock is known."""
        is_local = self.timezone is not None and self.start.tzinfo is not None
        return (times.cast(pl.Datetime("us", self.timezone)) if is_local else times).dt.replace_time_zone(None)

    def spell(self, index: int) -> str:
        """A step's start for people: on the local clock, which is named."""
        clock = "" if self.start.tzinfo is None else f" {self.timezone or 'UTC'}"
        return f"{self.local(self.at([index]))[0]:%Y-%m-%d %H:%M}{clock}"

    def shifted(self, steps: int) -> "Timeline":
        return replace(self, start=self.time(steps))

    @property
    def follows_clock(self) -> bool:
        is_local = self.step == DAY or self.local_phase is not None
        return is_local and self.timezone is not None and self.start.tzinfo is not None

    @property
    def _local_start(self) -> datetime:
        start: datetime = self.local(pl.Series([self.start]))[0]
        return start - (start - datetime.min - (self.local_phase or timedelta(0))) % self.step


def _microseconds(time: datetime) -> int:
    return (time - datetime(1970, 1, 1, tzinfo=UTC if time.tzinfo else None)) // MICROSECOND


def _times(microseconds: NDArray[np.int64], zone: str | None) -> pl.Series:
    return pl.Series("time", microseconds).cast(pl.Datetime("us", zone))
