"""The stations and their readings: durable writes, and reads from memory or from the file."""

import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import polars as pl

from airahead.data.durations import MICROSECOND, MINUTE
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.service.clock import from_micros
from airahead.service.store.columns import HOUR_MICROS, LATEST, Columns, as_table, bounds, from_file
from airahead.service.store.database import Database, insert_rows
from airahead.service.store.recall import Recall
from airahead.service.store.recent import Extent
from airahead.service.store.series import Row, Series, SeriesIndex
from airahead.service.store.stations import StationIndex

# Keyed by the hour first, new readings land on a few pages however many series there are, which spares an SD card.
_SCHEMA = [
    """
    CREATE TABLE stations (name TEXT PRIMARY KEY, latitude REAL, longitude REAL, kind TEXT, outdoor_station TEXT);
    CREATE TABLE series (id INTEGER PRIMARY KEY, station TEXT NOT NULL, variable TEXT NOT NULL,
        last_time INTEGER NOT NULL, last_value REAL NOT NULL, UNIQUE (station, variable));
    CREATE TABLE readings (hour INTEGER, series INTEGER, micros INTEGER, value REAL NOT NULL,
        PRIMARY KEY (hour, series, micros)) WITHOUT ROWID
    """
]
_OR_REPLACE = "ON CONFLICT DO UPDATE SET value = excluded.value"


@dataclass
class Addition:
    """What one transaction will add."""

    connection: sqlite3.Connection
    rows: list[Row] = field(default_factory=list)
    places: list[Station] = field(default_factory=list)


class ReadingStore:
    """A second process may open one on the same file."""

    def __init__(self, database: Database, timezone: str | None = None, listed: Mapping[str, Station] = {}) -> None:
        database.migrate("readings", _SCHEMA)
        self._database, self._timezone = database, timezone
        self.resolutions = {"indoor": 5 * MINUTE, "outdoor": 5 * MINUTE}
        """Of `recent`, by kind of station; to be set before its first call."""
        self._changes: dict[str, int] = {}
        self._series, self._stations = SeriesIndex(), StationIndex(listed)
        self._recall = Recall(database, self._series)
        self._outside_writes, self._edits = database.outside_writes(), database.setting("edits")
        self._load()

    def _load(self) -> None:
        self._series.load([Series(*row) for row in self._database.query("SELECT * FROM series")])
        self._stations.load([Station(*row) for row in self._database.query("SELECT * FROM stations")])

    def catch_up(self) -> None:
        """Take in what another process wrote. Weeks are read again only if it edited the readings."""
        with self._database.lock:
            if (writes := self._database.outside_writes()) != self._outside_writes:
                self._outside_writes, edits = writes, self._database.setting("edits")
                self._load() if edits == self._edits else self._start_again()
                self._edits = edits

    def _start_again(self) -> None:
        before = self.stations
        self._load()
        self._recall = Recall(self._database, self._series)
        self._changes = dict.fromkeys((*before, *self.stations), 0)

    @property
    def stations(self) -> list[str]:
        """Those that have readings."""
        return self._series.stations

    def series(self, station: str) -> Mapping[str, Series]:
        """By variable."""
        return self._series.of(station)

    @property
    def places(self) -> dict[str, Station]:
        return self._stations.places

    @property
    def newest(self) -> datetime | None:
        return None if (time := self._series.newest) is None else from_micros(time)

    def latest(self, station: str) -> dict[str, tuple[datetime, float]]:
        """The time and value of each variable's newest reading."""
        return {name: (from_micros(one.last_time), one.last_value) for name, one in self.series(station).items()}

    def last_heard(self, station: str) -> datetime:
        """The stamp of its newest reading."""
        return from_micros(max([one.last_time for one in self.series(station).values()], default=0))

    def take_changes(self) -> dict[str, datetime]:
        """The earliest time written at each station since the last call. For the forecast cycle alone."""
        with self._database.lock:
            changes, self._changes = self._changes, {}
        return {station: from_micros(time) for station, time in changes.items()}

    @contextmanager
    def adding(self) -> Iterator[Addition]:
        """One transaction of the service's own. A value replaces that of the same station, variable and time."""
        with self._database.lock:
            with self._database.writing() as connection:
                self.catch_up()
                addition = Addition(connection)
                yield addition
                told = self._stations.write(connection, addition.places)
                rows, moved = self._series.write(connection, addition.rows)
                keyed = [(time // HOUR_MICROS, number, time % HOUR_MICROS, value) for number, time, value in rows]
                insert_rows(connection, "INSERT INTO readings", keyed, _OR_REPLACE)
            self._stations.update(told)
            self._series.update(moved)
            self._recall.add(rows)
            for station, _, time, _ in addition.rows:
                if time < self._changes.get(station, LATEST):
                    self._changes[station] = time

    def add(self, rows: Sequence[Row], places: Sequence[Station] = ()) -> None:
        """From any process."""
        with self.adding() as addition:
            addition.rows += rows
            addition.places += places
            self._note_edit(addition.connection)

    @contextmanager
    def editing(self) -> Iterator[sqlite3.Connection]:
        """One transaction that changes the tables in any other way. Every process then reads them again."""
        with self._database.lock:
            with self._database.writing() as connection:
                yield connection
                self._note_edit(connection)
            self._start_again()

    def _note_edit(self, connection: sqlite3.Connection) -> None:
        self._edits = secrets.token_hex(8)
        connection.execute("REPLACE INTO settings VALUES ('edits', ?)", (self._edits,))

    def recent(
        self,
        span: timedelta | Mapping[str, timedelta],
        stations: Collection[str] | None = None,
        variables: Collection[str] | None = None,
        most: int = LATEST,
    ) -> Readings:
        """The readings within `span` of the newest one, and at `most` so many of each series.

        Spans by variable leave the other variables out. The longest span ever asked for stays in memory. There, after
        some hours, readings that come faster than `resolutions` give way to their means.
        """
        spans = span if isinstance(span, Mapping) else None
        longest = max(span.values()) if isinstance(span, Mapping) else span
        later = {name: (longest - own) // MICROSECOND for name, own in (spans or {}).items()}
        series = self._series.select(stations, spans or variables)
        with self._recall.holding(longest, self.places, self.resolutions) as (recent, since):
            columns = recent.columns({one.number: since + later.get(one.variable, 0) for one in series}, most)
        return self._as_readings(series, columns)

    def extents(self, span: timedelta) -> dict[str, dict[str, Extent]]:
        """Of each series of `recent`, by station and variable."""
        extents = defaultdict[str, dict[str, Extent]](dict)
        with self._recall.holding(span, self.places, self.resolutions) as (recent, since):
            for one in self._series.select():
                if extent := recent.extent(one.number, since):
                    extents[one.station][one.variable] = extent
        return dict(extents)

    def read(
        self, since: datetime | None = None, until: datetime | None = None, stations: Collection[str] | None = None
    ) -> Readings:
        """From the file. `until` is exclusive."""
        series = self._series.select(stations)
        return self._as_readings(series, from_file(self._database, series, *bounds(since, until), stations is None))

    def periods(
        self, since: datetime | None, until: datetime | None, hours: int
    ) -> Iterator[tuple[datetime, datetime]]:
        """Stretches of up to so many hours that together hold all the readings in this span."""
        start, end = bounds(since, until)
        while start < end:
            ((hour,),) = self._database.query("SELECT min(hour) FROM readings WHERE hour >= ?", start // HOUR_MICROS)
            if hour is None or hour * HOUR_MICROS >= end:
                return
            stop = min(end, (hour + hours) * HOUR_MICROS)
            yield from_micros(max(start, hour * HOUR_MICROS)), from_micros(stop)
            start = stop

    def batches(self, size: int, since: datetime | None = None, until: datetime | None = None) -> Iterator[Readings]:
        """As `read`, oldest first, in whole hours that hold about `size` readings. At least one batch."""
        cut = "SELECT hour + 1 FROM readings WHERE hour >= ? AND hour < ? ORDER BY hour LIMIT 1 OFFSET ?"
        while found := self._database.query(cut, *(time // HOUR_MICROS for time in bounds(since, until)), size):
            yield self.read(since, stop := from_micros(found[0][0] * HOUR_MICROS))
            since = stop
        yield self.read(since, until)

    def _as_readings(self, series: Sequence[Series], columns: Columns) -> Readings:
        return Readings(as_table(series, columns), self._timezone, self.places, "the stored readings")


def rows_of(table: pl.DataFrame) -> list[Row]:
    """From a table with the columns of Readings, in UTC."""
    return table.select("station", "variable", pl.col("time").dt.epoch("us"), "value").rows()
