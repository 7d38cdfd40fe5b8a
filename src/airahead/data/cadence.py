"""How often readings come, and so which step suits them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from airahead.data.durations import DAY, HOUR, MICROSECOND, MINUTE, format_duration, parse_duration
from airahead.data.quality.rows import Rows
from airahead.data.readings import Readings
from airahead.errors import InputError

_USUAL_STEPS = [minutes * MINUTE for minutes in (1, 2, 3, 5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440)]

# Loggers drift, and a day may last 25 hours.
_SLACK = 1.1

_SAME_SERIES = (pl.col("station") == pl.col("station").shift()) & (pl.col("variable") == pl.col("variable").shift())
GAP = pl.when(_SAME_SERIES).then(pl.col("time").diff().dt.total_microseconds())
"""Microseconds since the same series' previous reading, in a table sorted as Readings are."""


def cadences(readings: Readings) -> pl.DataFrame:
    """`station, variable, gaps, usual, shortest`: each series' median and first-decile gap, in microseconds."""
    return pl.concat(readings.in_blocks(_cadences))


def _cadences(rows: Rows) -> pl.DataFrame:
    found = []
    for start, stop in pairwise(rows.bounds.tolist()):
        if count := stop - start - 1:
            gaps = rows.times[start + 1 : stop] - rows.times[start : stop - 1]
            gaps.sort()
            found.append((start, count, gaps[(count - 1) // 2], gaps[(count - 1) // 10]))
    first, counts, usual, shortest = np.array(found, np.int64).reshape(-1, 4).T
    paces = {"gaps": counts.astype(np.uint32), "usual": usual * 1.0, "shortest": shortest * 1.0}
    firsts = rows.table[first]
    return pl.DataFrame({"station": firsts["station"], "variable": firsts["variable"], **paces})


def own_step(series: pl.DataFrame) -> timedelta:
    """The finest usual step that most of these series' readings fill, given their `cadences`."""
    if series.is_empty():
        return HOUR
    by_gap = series.sort("usual")
    gap = by_gap.filter(pl.col("gaps").cum_sum() * 2 > pl.col("gaps").sum())["usual"][0] * MICROSECOND
    return next((step for step in _USUAL_STEPS if step * _SLACK >= gap), DAY)


def default_step(readings: Readings, series: pl.DataFrame, targets: Sequence[str]) -> timedelta:
    """The rooms' own step where there are rooms; else the data's own, and an hour at the finest."""
    series = series.filter(pl.col("variable").is_in(targets))
    indoors = series.filter(pl.col("station").is_in(readings.rooms))
    return max(own_step(series), HOUR) if indoors.is_empty() else own_step(indoors)


def too_coarse(series: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """Those of `cadences` that hardly ever fill two steps running: their readings are means of longer spans."""
    return series.filter(pl.col("gaps") >= 3, pl.col("shortest") * _SLACK >= 2 * (step // MICROSECOND))


def parse_step(value: str | timedelta) -> timedelta:
    step = parse_duration(value, "--step")
    if step % MINUTE or DAY % step:
        raise InputError(
            f"--step {format_duration(step)}: a step is a whole number of minutes that divides a day. "
            "Use one such as 1min, 15min, 1h, 6h or 1d."
        )
    return step
