"""Readings to Panel. A step's value depends on nothing after that step."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from airahead.data.cadence import GAP
from airahead.data.durations import DAY, MICROSECOND, format_duration
from airahead.data.panel import Panel
from airahead.data.readings import Readings
from airahead.data.timeline import Timeline
from airahead.errors import InputError

COMPLETENESS = 0.75
MAX_CELLS = 1_000_000_000

_DRIFT = 0.1
_GAPS_REMEMBERED = 15
_STAMPS_FOR_PHASE = 24


def grid(readings: Readings, step: timedelta, variables: Sequence[str] | None = None) -> Panel:
    """Means over each step that readings cover to 75 %; vector means for wind direction and sums for rain."""
    variables = tuple(readings.variables if variables is None else variables)
    timeline = _timeline(readings, step)
    steps = int(timeline.indices(readings.table.select(pl.col("time").max()).to_series())[0]) + 1
    shape = (steps, len(readings.stations), len(variables))
    if np.prod(shape, dtype=float) > MAX_CELLS:
        raise InputError(
            f"{readings.source}: {shape[1]} stations and {shape[2]} variables every {format_duration(step)} from "
            f"{timeline.spell(0)} to {timeline.spell(steps - 1)} make more than {MAX_CELLS:,} grid cells. "
            "Use a longer --step, or give less of the data."
        )
    table = readings.table.with_columns(index=timeline.indices(readings.table["time"]))
    if not (timeline.at(np.arange(steps)).gather(table["index"]) == table["time"]).all():
        table = aggregate(table, step)
    if not set(readings.variables) <= set(variables):
        table = table.filter(pl.col("variable").is_in([name for name in variables if name in readings.variables]))
    values = np.full(shape, np.nan, np.float32)
    station, variable = _positions(table["station"], readings.stations), _positions(table["variable"], variables)
    values[table["index"].to_numpy(), station, variable] = table["value"].to_numpy()
    return Panel(values, timeline, readings.stations, variables)


def _timeline(readings: Readings, step: timedelta) -> Timeline:
    """Steps begin on the local clock's round times, unless the first stamps all keep to other ones."""
    times = readings.table["time"]
    first: datetime = times.bottom_k(1)[0]
    timeline = Timeline(first, step, readings.timezone)
    if step == DAY and timeline.by_local_days:
        return timeline.shifted(0)
    opening = times.filter(times < first + _STAMPS_FOR_PHASE * step).unique()
    if len(opening) > 1 and ((opening - first).dt.total_microseconds() % (step // MICROSECOND) == 0).all():
        return timeline
    local: datetime = timeline.local(pl.Series([first]))[0]
    return Timeline(first - (local - datetime.min) % step, step, readings.timezone)


def aggregate(table: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """Rows sorted as Readings are, with the `index` of their step, to one row for each complete step."""
    value, variable, gap = pl.col("value"), pl.col("variable").cast(pl.String), pl.col("gap")
    # A reading stands for the series' recent usual gap, so a logger may change its pace.
    pace = gap.rolling_quantile(0.5, "lower", _GAPS_REMEMBERED, min_samples=1).backward_fill(1)
    table = table.with_columns(gap=GAP).with_columns(pace=pace.over("station", "variable").fill_null(np.inf))
    is_direction = variable == "wind_direction"
    plain = _reduce(
        table.filter(~is_direction), step, pl.when(variable.first() == "rain").then(value.sum()).otherwise(value.mean())
    )
    speeds = table.filter(variable == "wind_speed").select("station", "time", speed="value")
    directions = table.filter(is_direction).join(speeds, on=("station", "time"), how="left", maintain_order="left")
    # The least weight keeps a direction for a step that was calm throughout.
    weight = pl.col("speed").fill_null(1).clip(1e-6)
    bearing = pl.arctan2((weight * value.radians().sin()).sum(), (weight * value.radians().cos()).sum())
    return pl.concat([plain, _reduce(directions, step, bearing.degrees().round(6) % 360)])


def _reduce(table: pl.DataFrame, step: timedelta, value: pl.Expr) -> pl.DataFrame:
    # Counted in whole readings: a step of 15 minutes can be sure of only one from a logger that reports every 11.
    expected = ((step // MICROSECOND) / pl.col("pace") + _DRIFT).floor().clip(1)
    return (
        table.group_by("station", "variable", "index")
        .agg(value=value, covered=(1 / expected).sum())
        .filter(pl.col("covered") >= COMPLETENESS - 1e-9)
    )


def _positions(column: pl.Series, names: Sequence[str]) -> np.typing.NDArray[np.int32]:
    """Where each entry of an Enum column stands in `names`."""
    assert isinstance(column.dtype, pl.Enum)
    position = {name: rank for rank, name in enumerate(names)}
    return np.array([position.get(name, -1) for name in column.dtype.categories], np.int32)[column.to_physical()]
