"""Many series' readings as flat arrays: out of the file, and into a table."""

import json
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.durations import HOUR, MICROSECOND
from airahead.data.variables import glossary_order
from airahead.service.clock import to_micros
from airahead.service.store.database import Database
from airahead.service.store.series import Series

Columns = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]
"""The number of readings in each series, then all their times and all their values."""

HOUR_MICROS = HOUR // MICROSECOND
LATEST = 2**62
_TIME = f"hour * {HOUR_MICROS} + micros"
_WITHIN = f"{_TIME} >= :since AND {_TIME} < :until"
_OF_ALL = f"hour BETWEEN :first AND :last AND {_WITHIN}"
# The key begins with the hour, so this leaps from one stored hour to the next.
_OF_SOME = f"""
    hour IN (
        WITH RECURSIVE hours(h) AS (
            SELECT min(hour) FROM readings WHERE hour >= :first
            UNION ALL SELECT (SELECT min(hour) FROM readings WHERE hour > h) FROM hours WHERE h < :last)
        SELECT h FROM hours)
    AND series IN (SELECT value FROM json_each(:series)) AND {_WITHIN}"""
ROWS = f"SELECT series, {_TIME} AS time, value FROM readings"
_ROW = np.dtype([("series", np.int64), ("time", np.int64), ("value", np.float64)])


def bounds(since: datetime | None, until: datetime | None) -> tuple[int, int]:
    return to_micros(since) if since else -LATEST, to_micros(until) if until else LATEST


def where(series: Sequence[Series] | None, since: int, until: int) -> tuple[str, dict[str, object]]:
    """A condition on `readings`, and its parameters. None is every series, and `until` is exclusive."""
    span = {"since": since, "until": until, "first": since // HOUR_MICROS, "last": until // HOUR_MICROS}
    numbers = json.dumps([one.number for one in series or ()])
    return f"WHERE {_OF_ALL if series is None else _OF_SOME}", {**span, "series": numbers}


def from_file(database: Database, series: Sequence[Series], since: int, until: int, are_all: bool) -> Columns:
    condition, parameters = where(None if are_all else series, since, until)
    with database.reading() as connection:
        rows = np.fromiter(connection.execute(f"{ROWS} {condition} ORDER BY hour, series, micros", parameters), _ROW)
    numbers = [one.number for one in series]
    ranks = np.full(max([*numbers, rows["series"].max(initial=0)]) + 1, len(series))
    ranks[numbers] = np.arange(len(series))
    rank = ranks[rows["series"]]
    counts = np.bincount(rank, minlength=len(series))[: len(series)]
    # A series that began after the list was made sorts last, and is cut off.
    order = np.argsort(rank, kind="stable")[: counts.sum()]
    return counts, rows["time"][order], rows["value"][order]


def as_table(series: Sequence[Series], columns: Columns) -> pl.DataFrame:
    """That of Readings."""
    counts, times, values = columns
    present = [one for one, count in zip(series, counts.tolist(), strict=True) if count]
    stations, variables = [one.station for one in present], [one.variable for one in present]
    owner = pl.Series(np.arange(len(present), dtype=np.uint32).repeat(counts[counts > 0]))
    return pl.DataFrame(
        [
            pl.Series("time", times).cast(pl.Datetime("us", "UTC")),
            pl.Series("station", stations, pl.Enum(sorted(set(stations)))).gather(owner),
            pl.Series("variable", variables, pl.Enum(sorted(set(variables), key=glossary_order))).gather(owner),
            pl.Series("value", values),
        ]
    )
