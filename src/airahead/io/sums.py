"""Sums that are stamped at the end of their step, in a table of instants."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from airahead.data.durations import HOUR
from airahead.io.values import Values


def with_sums_at_their_start(values: list[Values], keys: pl.DataFrame, sums: tuple[str, ...]) -> list[Values]:
    """Move the variables that are summed over the step before their stamp, in a table of instants."""
    if not sums:
        return values
    # Stations' stamps may interleave, each on its own clock.
    own = keys.filter(pl.col("station") == pl.col("station").first()) if "station" in keys.columns else keys
    start = pl.col("time") - usual_step(own["time"])
    return [replace(one, keys=one.keys.with_columns(start)) if one.variable in sums else one for one in values]


def usual_step(times: pl.Series) -> timedelta:
    """The commonest gap between stamps; an hour where there is none."""
    gaps: list[timedelta] = times.drop_nulls().unique().sort().diff().drop_nulls().mode().to_list()
    return min(gaps, default=HOUR)
