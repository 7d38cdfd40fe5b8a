"""Readings parted by how often they come, since a filter's daily means and an analyser's hours need a grid each."""

from dataclasses import replace
from datetime import time, timedelta

import polars as pl

from airahead.data.cadence import GAP, cadences, own_step
from airahead.data.durations import DAY, HOUR, MICROSECOND
from airahead.data.quality.rows import Rows
from airahead.data.readings import Readings
from airahead.data.timeline import Timeline
from airahead.indices.engine import Index

# Readings that hardly ever come closer than this are means of more than an hour.
_COARSE = 1.8 * HOUR // MICROSECOND
_SHORTEST_DAY = 23 * HOUR // MICROSECOND
_FEWEST_DAYS = 3
_SERIES = ("station", "variable")


def by_pace(readings: Readings, series: pl.DataFrame, index: Index) -> dict[timedelta, Readings]:
    """`series` are the readings' `cadences`. One that changes between days and hours has a part in each."""
    rest, days = readings.table, readings.daily_means
    if len(rows := pl.concat(_daily_stretches(readings, block) for block in Rows.blocks(rest))):
        days = rest[rows] if days is None else pl.concat([days, rest[rows]])
        rest = rest.filter(~pl.row_index().is_in(rows.implode()))
        series = cadences(replace(readings, table=rest))
    paces: dict[timedelta, list[pl.DataFrame]] = {}
    for alike in series.filter(pl.col("shortest") >= _COARSE).partition_by("usual"):
        paces.setdefault(own_step(alike), []).append(alike)
    for figure in index.figures("hour"):
        if figure.hours < 1 and figure.variable in readings.variables:
            span = figure.hours * HOUR
            is_fine = pl.col("usual") <= 1.1 * (span // MICROSECOND)
            if len(fine := series.filter(is_fine, variable=figure.variable)):
                paces[span] = [fine]
    tables = {}
    for pace, groups in paces.items():
        tables[pace], rest = (
            rest.join(pl.concat(groups), on=_SERIES, how=how, maintain_order="left") for how in ("semi", "anti")
        )
    if days is not None:
        days = days.filter(pl.col("variable").is_in(readings.variables))
        tables[DAY] = pl.concat([tables.get(DAY, days.clear()), days]).sort(*_SERIES, "time")
    return {pace: replace(readings, table=table) for pace, table in {HOUR: rest, **tables}.items() if len(table)}


def lone_pace(readings: Readings, index: Index) -> timedelta:
    """At midnight they are a day's, unless one is of a gas that goes by the hour, as in an agency's hourly file."""
    means = {figure.variable for figure in index.figures("day") if figure.hours == 24}
    at_midnight = (_time_of_day(readings, readings.table["time"]) == time.min).all()
    return DAY if at_midnight and means >= set(readings.variables) else HOUR


def _daily_stretches(readings: Readings, block: Rows) -> pl.Series:
    """The rows that come day after day at one time of day, in series that elsewhere come hourly or more often."""
    spaced = block.table.with_row_index("row", block.offset).with_columns(before=GAP, after=GAP.shift(-1))
    alone = spaced.filter(pl.col("after").fill_null(_SHORTEST_DAY) >= _SHORTEST_DAY)
    clock = pl.lit(_time_of_day(readings, alone["time"]))
    follows = pl.col("before").is_not_null() & (pl.col("row").diff() == 1) & (clock == clock.shift())
    days = alone.filter(pl.len().over((~follows.fill_null(False)).cum_sum()) >= _FEWEST_DAYS)
    if days.is_empty():
        return days["row"]
    finer = spaced.filter(pl.col("before") < _COARSE).select(_SERIES).unique()
    return days.join(finer, on=_SERIES, how="semi", maintain_order="left")["row"]


def _time_of_day(readings: Readings, times: pl.Series) -> pl.Series:
    return Timeline(readings.span[0], HOUR, readings.timezone).local(times).dt.time()
