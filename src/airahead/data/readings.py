"""Readings: every measurement as one row of a long table, in one unit per variable."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from airahead.data.durations import HOUR
from airahead.data.quality.rows import Rows
from airahead.data.stations import Station
from airahead.data.timeline import Timeline
from airahead.data.variables import describe, glossary_order
from airahead.data.wording import listed
from airahead.errors import InputError

_STAMPS_SAMPLED = 10_000
_LONG_SERIES = 10_000


@dataclass(frozen=True, eq=False)
class Readings:
    """Measurements, with what is known about their clock and stations.

    `table` has the columns `time` (microseconds, the start of the averaging interval; UTC, or without a zone when
    none is known), `station` and `variable` (Enums, by name and in glossary order) and `value` (finite Float64).
    It is sorted by station, variable and time, and has one row for each.
    """

    table: pl.DataFrame
    timezone: str | None = None
    """The local clock, for daily cycles and calendar days."""
    places: dict[str, Station] = field(default_factory=dict)
    source: str = "the data"
    """What messages call these readings: the path that the user gave, as a rule."""
    notes: tuple[str, ...] = ()
    """Whatever was dropped or assumed on the way in, a sentence each."""
    is_filled: bool = False
    """Gaps were filled in, as a paper's protocol does, so a flat run is no sensor's fault."""
    daily_means: pl.DataFrame | None = None
    """As `table`: those of series that mostly have shorter readings. An index rates them; a model would see an hour."""

    @cached_property
    def series(self) -> pl.DataFrame:
        """`station, variable, first, last, readings`: a row for each, in the table's order."""
        return pl.concat(
            rows.table.select("station", "variable", first="time")[rows.bounds[:-1]].with_columns(
                last=rows.table["time"].gather(rows.bounds[1:] - 1), readings=np.diff(rows.bounds)
            )
            for rows in Rows.blocks(self.table)
        )

    @cached_property
    def stations(self) -> tuple[str, ...]:
        return tuple(sorted(self.series["station"].unique()))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(self.series["variable"].unique(), key=glossary_order))

    @property
    def zoned(self) -> bool:
        """Whether times are instants in UTC rather than stamps on an unknown clock."""
        return getattr(self.table.schema["time"], "time_zone", None) is not None

    @cached_property
    def rooms(self) -> tuple[str, ...]:
        """The indoor stations: those that the stations table calls so, or else those that measure CO2 or IAQ."""
        indoor = [name for name in self.variables if describe(name).role == "indoor"]
        guessed = set(self.series.filter(pl.col("variable").is_in(indoor))["station"].unique()) if indoor else set()

        def is_room(place: Station) -> bool:
            if place.kind:
                return place.kind == "indoor"
            return place.outdoor_station is not None or place.name in guessed

        return tuple(name for name in self.stations if is_room(self.places.get(name, Station(name))))

    @property
    def room_notes(self) -> tuple[str, ...]:
        """Says which stations were taken for rooms without being called so."""
        guessed = [name for name in self.rooms if not self.places.get(name, Station(name)).kind]
        way_out = "A `kind` column in --stations (indoor or outdoor) settles it."
        return (f"Taken to be indoors: {listed(guessed)}. {way_out}",) if guessed else ()

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The first and the last stamp."""
        return self.series.select(pl.min("first"), pl.max("last")).row(0)

    def moment(self, value: str | date, option: str) -> datetime:
        """A time that a user gave, typed like the readings' own. Without an offset it is on the local clock."""
        try:
            time = datetime.fromisoformat(str(value).strip())
            if self.zoned:
                return time.replace(tzinfo=time.tzinfo or ZoneInfo(self.timezone or "UTC")).astimezone(UTC)
        except (ValueError, OverflowError):
            raise InputError(f"{option} {value}: not a time. Write it like 2016-03-21 or 2016-03-21T08:00.") from None
        if time.tzinfo is not None:
            raise InputError(
                f"{option} {value}: has an offset, but the stamps in {self.source} have no zone. "
                "Give --timezone, or leave the offset out."
            )
        return time

    def spell(self, time: datetime) -> str:
        return Timeline(time, HOUR, self.timezone).spell(0)

    def stamps(self, variables: Collection[str], stations: Collection[str] | None = None) -> pl.Series:
        """The times of these variables' readings: of many, a sample that shows when their steps begin."""
        at = [] if stations is None else [pl.col("station").is_in(list(set(self.stations).intersection(stations)))]
        of = pl.col("variable").is_in([name for name in self.variables if name in variables])
        times = self.table.lazy().filter(of, *at).select("time").collect().to_series()
        return times.sample(min(len(times), _STAMPS_SAMPLED), seed=0)

    def before(self, time: datetime) -> "Readings":
        if (self.series["last"] < time).all():
            return self
        if len(self.table) < _LONG_SERIES * len(self.series):
            return replace(self, table=self.table.filter(pl.col("time") < time))
        # Slices share the table's memory, and are worth their number where series are long.
        bounds = pairwise([0, *self.series["readings"].cum_sum()])
        series = (self.table[start:stop] for start, stop in bounds)
        return replace(
            self, table=pl.concat((rows[: int((rows["time"] < time).sum())] for rows in series), rechunk=False)
        )

    def since(self, time: datetime) -> "Readings":
        return (
            self
            if (self.series["first"] >= time).all()
            else replace(self, table=self.table.filter(pl.col("time") >= time))
        )
