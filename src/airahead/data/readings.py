"""Readings: every measurement as one row of a long table, in one unit per variable."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from airahead.data.durations import HOUR
from airahead.data.quality.rows import Outline, Rows
from airahead.data.stations import Station
from airahead.data.timeline import Timeline
from airahead.data.variables import describe, glossary_order
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.threads import on_all_cores

_Result = TypeVar("_Result")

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
    def _outline(self) -> Outline:
        return Outline.of(self.table)

    @cached_property
    def series(self) -> pl.DataFrame:
        """`station, variable, first, last, readings`: a row for each, in the table's order."""
        bounds = self._outline.bounds
        firsts, last = self.table[bounds[:-1]], self.table["time"].gather(bounds[1:] - 1)
        ends = {"first": firsts["time"], "last": last, "readings": np.diff(bounds)}
        return pl.DataFrame({"station": firsts["station"], "variable": firsts["variable"], **ends})

    @cached_property
    def stations(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._outline.stations.tolist())))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._outline.variables.tolist()), key=glossary_order))

    def with_notes(self, *notes: str) -> "Readings":
        """These in place of its own. Unlike `replace`, it keeps what has been worked out from the table."""
        noted = copy(self)
        vars(noted)["notes"] = notes
        return noted

    def in_blocks(self, work: Callable[[Rows], _Result]) -> list[_Result]:
        """Its result for a few whole stations at a time, on all cores. There is always one."""
        return on_all_cores(lambda block: work(Rows.of(self.table, self._outline, block)), self._outline.blocks())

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
        return cast(datetime, self.series["first"].min()), cast(datetime, self.series["last"].max())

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
        bounds, names, measured = self._outline
        wanted = np.isin(measured, list(variables)) & (stations is None or np.isin(names, list(stations)))
        ends = np.diff(bounds)[wanted].cumsum()
        chosen = (
            np.arange(total)
            if (total := ends[-1:].sum()) <= _STAMPS_SAMPLED
            else np.sort(np.random.default_rng(0).choice(total, _STAMPS_SAMPLED, replace=False))
        )
        return self.table["time"].gather(chosen + (bounds[1:][wanted] - ends)[ends.searchsorted(chosen, "right")])

    def before(self, time: datetime) -> "Readings":
        if (self.series["last"] < time).all():
            return self
        if len(self.table) < _LONG_SERIES * len(self.series):
            return replace(self, table=self.table.filter(pl.col("time") < time))
        # Slices share the table's memory, and are worth their number where series are long.
        series = (self.table[start:stop] for start, stop in pairwise(self._outline.bounds.tolist()))
        return replace(
            self, table=pl.concat((rows[: int((rows["time"] < time).sum())] for rows in series), rechunk=False)
        )

    def since(self, time: datetime) -> "Readings":
        return (
            self
            if (self.series["first"] >= time).all()
            else replace(self, table=self.table.filter(pl.col("time") >= time))
        )
