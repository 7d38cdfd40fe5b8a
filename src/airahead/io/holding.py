"""A log of changes to regular readings: a value stands until the next one, or until the sensor is unavailable."""

from datetime import timedelta

import polars as pl

from airahead.data.durations import HOUR, MINUTE
from airahead.io.cells import check_size
from airahead.io.notes import Notes
from airahead.io.values import Values

LONGEST_HOLD = timedelta(days=10)
"""Home Assistant forgets changes after this long, so a longer silence is a gap between exports."""
_NEXT_MINUTE = pl.col("time").dt.truncate(MINUTE) + MINUTE


def held_values(values: list[Values], keys: pl.DataFrame, notes: Notes) -> list[Values]:
    """With a reading in every minute that has none of its own, up to the table's last stamp."""
    if "station" not in keys.columns:
        return values
    end = pl.lit(keys["time"].max(), keys["time"].dtype) + timedelta(microseconds=1)
    spans = [_spans(one.rows, end) for one in values]
    check_size(sum(int(rows["minutes"].sum()) for rows in spans), 1)
    return [one.with_rows(_filled(rows, one.variable, notes)) for one, rows in zip(values, spans, strict=True)]


def _spans(rows: pl.DataFrame, end: pl.Expr) -> pl.DataFrame:
    """With the number of whole `minutes` that follow each row and belong to it."""
    time = pl.col("time")
    until = time.shift(-1).fill_null(end)
    holds = pl.col("value").is_not_null() & ~_is_hourly_mean() & (until - time <= LONGEST_HOLD)
    minutes = pl.when(holds).then((until - _NEXT_MINUTE).dt.total_minutes().clip(0)).otherwise(0)
    rows = rows.unique(maintain_order=True).sort("station", "time", maintain_order=True)
    return rows.with_columns(minutes=minutes.over("station"))


def _filled(spans: pl.DataFrame, variable: str, notes: Notes) -> pl.DataFrame:
    held = spans.filter(pl.col("minutes") > 0).with_columns(minutes=pl.int_ranges("minutes")).explode("minutes")
    notes.add("Minutes in which an unchanged value is held: {count} ({names}).", variable, count=len(held))
    notes.add(
        "Times that a sensor became unavailable, which ends its value: {count} ({names}).",
        variable,
        count=spans["value"].null_count(),
    )
    return pl.concat([spans, held.with_columns(time=_NEXT_MINUTE + pl.duration(minutes="minutes"))]).drop("minutes")


def _is_hourly_mean() -> pl.Expr:
    """An export begins with hourly statistics, for the time whose changes are forgotten. A gap in those is real."""
    time, value = pl.col("time"), pl.col("value")
    opening = ((time == time.dt.truncate(HOUR)) & value.is_not_null()).cum_min()
    unrounded = (opening & (value != value.round(4))).any()
    return opening & (unrounded | ((opening & (time.diff() == HOUR)).sum() >= 24))
