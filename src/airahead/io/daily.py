"""Daily means, which must not pass for the first hour of their day."""

from datetime import timedelta

import polars as pl

from airahead.io.notes import Notes

SHORTEST_DAY = timedelta(hours=23)


def daily_rows(series: pl.DataFrame, dated: pl.Series, midnight: pl.Series) -> pl.Series:
    """Which rows of a table with both bare dates and times are whole days. Some programs write midnight as a date.

    `series` has `time` and the columns that tell series apart. `midnight` marks the stamps written with such a time.
    """
    keys = [name for name in series.columns if name != "time"]
    time = pl.col("time")
    following = (time.shift(-1) - time).fill_null(time - time.shift())
    is_day = pl.col("dated") & (pl.col("midnight").any() | (following >= SHORTEST_DAY))
    rows = series.with_columns(dated=dated, midnight=midnight).with_row_index("row").sort("time", "dated")
    return rows.with_columns(day=is_day.over(keys) if keys else is_day).sort("row")["day"].fill_null(False)


def days_apart(rows: pl.DataFrame, series: list[str], variable: str, notes: Notes) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows without the `daily` ones of series that mostly have shorter readings, and those.

    A day that has shorter readings too is in neither.
    """
    daily, time = pl.col("daily"), pl.col("time")
    finer = pl.when(~daily).then(time).backward_fill()
    rows = rows.drop_nulls("value").sort("time", daily.not_())
    is_doubled = rows.select((daily & (finer - time < SHORTEST_DAY).fill_null(False)).over(series)).to_series()
    is_apart = rows.select((daily & (daily.mean() < 0.5)).over(series)).to_series() & ~is_doubled
    notes.add(
        "Daily means left out, as their days have shorter readings too: {count} ({names}).",
        variable,
        count=int(is_doubled.sum()),
    )
    notes.add(
        "Daily means left out of all but the index, as their series mostly have shorter readings: {count} ({names}).",
        variable,
        count=int(is_apart.sum()),
    )
    return rows.filter(~is_doubled & ~is_apart), rows.filter(is_apart)
