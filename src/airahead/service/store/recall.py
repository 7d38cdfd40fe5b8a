"""Keeping the readings in memory in step with the file, without holding up whoever writes."""

import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

import numpy as np

from airahead.data.durations import MICROSECOND
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.service.store.columns import HOUR_MICROS, LATEST, as_table, from_file
from airahead.service.store.database import Database
from airahead.service.store.recent import Grain, Recent
from airahead.service.store.series import NumberedRow, Series, SeriesIndex

_DAY = 24 * HOUR_MICROS


class Recall:
    """Holds the longest span ever asked for, which ends at the newest reading."""

    def __init__(self, database: Database, index: SeriesIndex) -> None:
        self._database, self._index = database, index
        self._lock, self._news = threading.Lock(), deque[Sequence[NumberedRow]]()
        self._recent, self._span, self._start = Recent(), 0, LATEST
        self._grains_of: object = None

    def add(self, rows: Sequence[NumberedRow]) -> None:
        """Once they are in the file and the index. While weeks are being read, they wait."""
        if self._span:
            self._news.append(rows)
            if self._lock.acquire(blocking=False):
                try:
                    self._take_news()
                finally:
                    self._lock.release()

    @contextmanager
    def holding(
        self, span: timedelta, places: dict[str, Station], resolutions: Mapping[str, timedelta]
    ) -> Iterator[tuple[Recent, int]]:
        """The readings, which do not change within the block, and the start of this span."""
        with self._lock:
            self._span = max(self._span, span // MICROSECOND)
            self._take_news()
            newest, number, series = self._index.newest or 0, self._index.highest_number, self._index.select()
            if is_short := (start := newest - self._span) < self._start:
                self._recent, self._start, self._grains_of = Recent(), LATEST, None
            # A new series or a new place may make a room of a station.
            if self._grains_of != (number, places):
                self._recent.set_grains(_grains(series, places, resolutions))
                self._grains_of = number, places
            if is_short:
                self._read(series, start, newest, are_all=True)
                self._start = start
            elif start > self._start + _DAY:
                self._recent.forget(start)
                self._start = start
            if outdated := self._recent.outdated:
                since = max(min(outdated.values()), start)
                self._read([one for one in series if one.number in outdated], since, newest, are_all=False)
            self._recent.condense(newest, newest)
            yield self._recent, newest - span // MICROSECOND

    def _take_news(self) -> None:
        while self._news:
            self._recent.add(row for row in self._news.popleft() if row[1] >= self._start)

    def _read(self, series: Sequence[Series], since: int, newest: int, are_all: bool) -> None:
        """A day at a time, as weeks from a logger that reports every few seconds would not fit in memory."""
        numbers = [one.number for one in series]
        for start in range(since - since % _DAY, newest + 1, _DAY):
            self._recent.replace(numbers, start, from_file(self._database, series, start, start + _DAY, are_all))
            self._recent.condense(newest, start + _DAY)


def _grains(
    series: Sequence[Series], places: dict[str, Station], resolutions: Mapping[str, timedelta]
) -> dict[int, Grain]:
    ones = np.ones(len(series), np.int64)
    rooms = set(Readings(as_table(series, (ones, ones, ones.astype(float))), places=places).rooms)
    lengths = [resolutions[kind] // MICROSECOND for kind in ("outdoor", "indoor")]
    return {one.number: Grain(lengths[one.station in rooms], one.variable) for one in series}
