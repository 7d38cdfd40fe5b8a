"""Weather forecasts, each with the time at which it became known."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.durations import DAY, MICROSECOND
from airahead.service.clock import from_micros, to_micros
from airahead.service.store.database import Database, insert_rows

_SCHEMA = [
    """
    CREATE TABLE weather (issued INTEGER, station TEXT, variable TEXT, times BLOB NOT NULL, vals BLOB NOT NULL,
        PRIMARY KEY (issued, station, variable))
    """
]
_INSTANT = pl.Datetime("us", "UTC")
_DAY = DAY // MICROSECOND
_LATER_RUNS = f"""
    DELETE FROM weather WHERE issued >= :since AND issued < :until AND (issued, station, variable) NOT IN (
        SELECT min(issued), station, variable FROM weather WHERE issued >= :since AND issued < :until
        GROUP BY issued / {_DAY}, station, variable)"""


class Reach(NamedTuple):
    last_origin: datetime
    horizon: timedelta
    whole_after: datetime
    """Runs issued later keep the hours before their issue."""


class _Run(NamedTuple):
    issued: int
    times: NDArray[np.int64]
    values: NDArray[np.float32]


class WeatherStore:
    """A row holds one run of one series. The station '' means every station.

    `times` are the deflated gaps between its stamps, from 1970 on, as int64, and `vals` float32; little-endian.
    """

    def __init__(self, database: Database) -> None:
        database.migrate("weather", _SCHEMA)
        self._database = database

    def add(self, table: pl.DataFrame) -> None:
        """`issued, time, station, variable, value`, as `read_weather` gives it."""
        runs = table.sort("time").group_by(pl.col("issued").dt.epoch("us"), pl.col("station").fill_null(""), "variable")
        columns = runs.agg(pl.col("time").dt.epoch("us"), pl.col("value").cast(pl.Float32)).get_columns()
        rows = [
            (*key, _packed(times.to_numpy()), values.to_numpy().astype("<f4").tobytes())
            for *key, times, values in zip(*columns, strict=True)
        ]
        with self._database.writing() as connection:
            insert_rows(connection, "REPLACE INTO weather", rows)

    def last_issued(self, since: datetime) -> dict[str, datetime]:
        """For each station that has had a run since then."""
        newest = "SELECT station, max(issued) FROM weather WHERE issued >= ? GROUP BY station"
        return {station: from_micros(issued) for station, issued in self._database.query(newest, to_micros(since))}

    def read(
        self,
        since: datetime | None = None,
        stations: Collection[str] | None = None,
        variables: Collection[str] | None = None,
        reach: Reach | None = None,
        daily: bool = False,
    ) -> pl.DataFrame | None:
        """The runs issued since then, as `read_weather` gives them, if there are any.

        With a `reach`, only the hours that some origin would read. With `daily`, only each day's first run.
        """
        runs = defaultdict[tuple[str, str], list[_Run]](list)
        with self._database.reading() as connection:
            found = connection.execute(
                "SELECT * FROM weather WHERE issued >= ? ORDER BY issued", (to_micros(since) if since else 0,)
            )
            for issued, station, variable, times, values in found:
                if (stations is None or station in stations) and (variables is None or variable in variables):
                    own = runs[station, variable]
                    if not (daily and own and own[-1].issued // _DAY == issued // _DAY):
                        own.append(_Run(issued, _unpacked(times), np.frombuffer(values, "<f4")))
        rows = [(*key, run) for key, own in runs.items() for run in (_needed(own, reach) if reach else own)]
        if not rows:
            return None
        sites, names, kept = zip(*rows, strict=True)
        owner = pl.Series(np.arange(len(kept), dtype=np.uint32).repeat([len(run.times) for run in kept]))
        return pl.DataFrame(
            [
                pl.Series("issued", [run.issued for run in kept]).cast(_INSTANT).gather(owner),
                pl.Series("time", np.concatenate([run.times for run in kept])).cast(_INSTANT),
                pl.Series("station", sites).replace("", None).gather(owner),
                pl.Series("variable", names).gather(owner),
                pl.Series("value", np.concatenate([run.values for run in kept], dtype=float)),
            ]
        )

    def thin(self, before: datetime) -> None:
        """Down to each day's first run, which is all that a fit reads."""
        with self._database.writing() as connection:
            span = {"since": self._database.setting("weather_thinned") or 0, "until": to_micros(before) // _DAY * _DAY}
            connection.execute(_LATER_RUNS, span)
            connection.execute("REPLACE INTO settings VALUES ('weather_thinned', :until)", span)


def _needed(runs: Sequence[_Run], reach: Reach) -> Iterator[_Run]:
    """A run serves until the next is issued, and beyond that for any hours that the next one lacks."""
    last_origin, whole_after = to_micros(reach.last_origin), to_micros(reach.whole_after)
    for run, later in zip_longest(runs, runs[1:]):
        is_replaced = later is not None and later.times[-1] >= run.times[-1]
        end = (later.issued if is_replaced else last_origin) + reach.horizon // MICROSECOND
        first, stop = run.times.searchsorted([0 if run.issued > whole_after else run.issued, end], "right")
        part = slice(max(first - 1, 0), stop + 1)  # A row is held until the next.
        yield _Run(run.issued, run.times[part], run.values[part])


def _packed(times: NDArray[np.int64]) -> bytes:
    return zlib.compress(np.diff(times, prepend=0).astype("<i8").tobytes())


@lru_cache(maxsize=16)
def _unpacked(blob: bytes) -> NDArray[np.int64]:
    return np.frombuffer(zlib.decompress(blob), "<i8").cumsum()
