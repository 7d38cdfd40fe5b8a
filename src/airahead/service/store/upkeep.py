"""Backups, and the thinning that a user may ask for."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import polars as pl

from airahead.atomic import replacing
from airahead.data.durations import HOUR
from airahead.data.gridding import aggregate
from airahead.errors import InputError
from airahead.service.clock import from_micros, to_micros
from airahead.service.store.columns import HOUR_MICROS
from airahead.service.store.database import Database, insert_rows
from airahead.service.store.readings import ReadingStore, rows_of

_HOURS_AT_ONCE = 6
_EMPTY_HOURS = """DELETE FROM readings WHERE (hour, series) IN
    (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"""


def back_up(store: Path, output: Path) -> None:
    """A copy as of one instant, made without stopping whoever writes."""
    if output.resolve().parent == store.resolve().parent and (output.name.startswith(store.name) or output.exists()):
        raise InputError(f"{output}: this is one of the service's own files. Choose another path.")
    with replacing(output) as scratch, closing(sqlite3.connect(store, timeout=30)) as connection:
        scratch.chmod(0o600)
        try:
            connection.execute("VACUUM INTO ?", (str(scratch),))
        except sqlite3.Error as error:
            raise InputError(f"{output}: the backup failed ({error}).") from None


def thin(database: Database, store: ReadingStore, before: datetime) -> None:
    """Replace each older hour's readings by the figure that a model would see for it.

    An hour with one reading, or with too few for a mean, stays as it is. Each hour is thinned once, since a mean and
    a late reading would not weigh alike.
    """
    done = database.setting("thinned_until")
    until = before.replace(minute=0, second=0, microsecond=0)
    for start, stop in store.periods(done and from_micros(done), until, _HOURS_AT_ONCE):
        with database.writing() as connection:
            store.catch_up()
            table = store.read(start, stop).table.with_columns(index=pl.col("time").dt.truncate("1h"))
            if len(crowded := table.filter(pl.len().over("station", "variable", "index") > 1)):
                means = rows_of(aggregate(crowded, HOUR).rename({"index": "time"}))
                keyed = [(time // HOUR_MICROS, store.series(at)[name].number, 0, x) for at, name, time, x in means]
                connection.execute(_EMPTY_HOURS, (json.dumps([row[:2] for row in keyed]),))
                insert_rows(connection, "INSERT INTO readings", keyed)
            connection.execute("REPLACE INTO settings VALUES ('thinned_until', ?)", (to_micros(stop),))
