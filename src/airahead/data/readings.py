"""Readings: every measurement as one row of a long table, in one unit per variable."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import polars as pl

from airahead.data.stations import Station
from airahead.data.variables import describe, glossary_order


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

    @cached_property
    def stations(self) -> tuple[str, ...]:
        return tuple(sorted(self.table["station"].unique()))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(self.table["variable"].unique(), key=glossary_order))

    @property
    def zoned(self) -> bool:
        """Whether times are instants in UTC rather than stamps on an unknown clock."""
        return getattr(self.table.schema["time"], "time_zone", None) is not None

    @cached_property
    def rooms(self) -> tuple[str, ...]:
        """The indoor stations: those that the stations table calls so, or else those that measure CO2 or IAQ."""
        indoor = [name for name in self.variables if describe(name).role == "indoor"]
        guessed = set(self.table.filter(pl.col("variable").is_in(indoor))["station"].unique()) if indoor else set()

        def is_room(place: Station) -> bool:
            if place.kind:
                return place.kind == "indoor"
            return place.outdoor_station is not None or place.name in guessed

        return tuple(name for name in self.stations if is_room(self.places.get(name, Station(name))))

    def before(self, time: datetime) -> "Readings":
        return replace(self, table=self.table.filter(pl.col("time") < time))
