"""The series that the store has, each with its number and its newest reading."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from airahead.data.variables import glossary_order
from airahead.service.store.database import insert_rows

Row = tuple[str, str, int, float]
"""Station, variable, microseconds since 1970 in UTC, and the value in the glossary's unit."""
NumberedRow = tuple[int, int, float]
"""The same, with the series' number for its names."""

_OR_MOVE_ON = "ON CONFLICT (id) DO UPDATE SET last_time = excluded.last_time, last_value = excluded.last_value"
_NONE: Mapping[str, "Series"] = {}


class Series(NamedTuple):
    number: int
    station: str
    variable: str
    last_time: int
    last_value: float


class SeriesIndex:
    """The table `series` in memory. One thread writes, and any may read: no mapping that it gives out ever grows."""

    def __init__(self) -> None:
        self._stations: dict[str, dict[str, Series]] = {}
        self.highest_number = 0
        self.newest: int | None = None

    def load(self, series: Sequence[Series]) -> None:
        """In the place of all that it has."""
        stations: dict[str, dict[str, Series]] = {}
        for one in sorted(series, key=lambda one: glossary_order(one.variable)):
            stations.setdefault(one.station, {})[one.variable] = one
        self._stations = stations
        self.highest_number = max((one.number for one in series), default=0)
        self.newest = max((one.last_time for one in series), default=None)

    @property
    def stations(self) -> list[str]:
        return sorted(self._stations)

    def of(self, station: str) -> Mapping[str, Series]:
        """By variable, in the glossary's order."""
        return self._stations.get(station, _NONE)

    def select(self, stations: Collection[str] | None = None, variables: Collection[str] | None = None) -> list[Series]:
        """In the order of Readings."""
        return [
            one
            for station in (self.stations if stations is None else sorted(set(stations)))
            for one in self.of(station).values()
            if variables is None or one.variable in variables
        ]

    def write(self, connection: sqlite3.Connection, rows: Sequence[Row]) -> tuple[list[NumberedRow], list[Series]]:
        """The rows by number, and the series with a new last reading, which go to `update` after the commit."""
        numbered, moved, new = [], dict[int, tuple[int, str, str, int, float]](), dict[tuple[str, str], int]()
        for station, variable, time, value in rows:
            known = self._stations.get(station, _NONE).get(variable)
            number = known.number if known else new.setdefault((station, variable), self.highest_number + len(new) + 1)
            if (last := moved.get(number, known)) is None or time >= last[3]:
                moved[number] = number, station, variable, time, value
            numbered.append((number, time, value))
        insert_rows(connection, "INSERT INTO series", list(moved.values()), _OR_MOVE_ON)
        return numbered, list(map(Series._make, moved.values()))

    def update(self, series: Sequence[Series]) -> None:
        for one in series:
            if one.variable in (own := self._stations.get(one.station, {})):
                own[one.variable] = one
            else:
                grown = own | {one.variable: one}
                self._stations[one.station] = {name: grown[name] for name in sorted(grown, key=glossary_order)}
                self.highest_number = max(self.highest_number, one.number)
            if self.newest is None or one.last_time > self.newest:
                self.newest = one.last_time
