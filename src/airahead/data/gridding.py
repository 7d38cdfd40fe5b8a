"""Readings to Panel. A step's value depends on nothing after that step."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.cadence import GAP
from airahead.data.durations import HOUR, MICROSECOND, format_duration
from airahead.data.panel import Floats, Panel
from airahead.data.quality.rows import Indices, Outline, Rows
from airahead.data.readings import Readings
from airahead.data.timeline import Timeline
from airahead.errors import InputError

COMPLETENESS = 0.75
MAX_CELLS = 500_000_000

_DRIFT = 0.1
_GAPS_REMEMBERED = 15
_SHARE_IN_PHASE = 0.7


def grid(
    readings: Readings, step: timedelta, variables: Sequence[str] | None = None, stamps: pl.Series | None = None
) -> Panel:
    """Means over each step that readings cover to 75 %; vector means for wind direction and sums for rain.

    Steps begin when most of `stamps` do, by default the readings' own; else on the local clock's round times.
    """
    variables = tuple(readings.variables if variables is None else variables)
    timeline = _timeline(readings, step, readings.stamps(readings.variables) if stamps is None else stamps)
    steps = timeline.index(readings.span[1]) + 1
    shape = (steps, len(readings.stations), len(variables))
    if np.prod(shape, dtype=float) > MAX_CELLS:
        raise InputError(
            f"{readings.source}: {shape[1]} stations and {shape[2]} variables every {format_duration(step)} from "
            f"{timeline.spell(0)} to {timeline.spell(steps - 1)} make more than {MAX_CELLS:,} grid cells. "
            "Use a longer --step, or give less of the data."
        )
    values, starts = np.empty(shape, np.float32), timeline.at(np.arange(steps)).to_numpy().view(np.int64)

    def fill(rows: Rows) -> None:
        names = np.unique(rows.stations)
        places = np.searchsorted(readings.stations, names)
        values[:, places] = _block(rows, timeline, starts, names, variables).transpose(2, 0, 1)

    readings.in_blocks(fill)
    return Panel(values, timeline, readings.stations, variables)


def _block(
    rows: Rows, timeline: Timeline, starts: Indices, stations: NDArray[np.str_], variables: tuple[str, ...]
) -> Floats:
    """`[station, variable, time]`, which the rows fill in order. In the grid itself each would miss the cache."""
    index = timeline.indices(rows.table["time"])
    if (starts[index] != rows.times).any():
        steps = aggregate(rows.table.with_columns(index=index), timeline.step).rename({"index": "time"})
        rows = Rows.of(steps, Outline.of(steps))
        index = rows.times
    block = np.full((len(stations), len(variables), len(starts)), np.nan, np.float32)
    series = zip(np.searchsorted(stations, rows.stations), rows.variables, pairwise(rows.bounds), strict=True)
    for station, variable, (start, stop) in series:
        if variable in variables:
            block[station, variables.index(variable), index[start:stop]] = rows.values[start:stop]
    return block


def _timeline(readings: Readings, step: timedelta, stamps: pl.Series) -> Timeline:
    first = readings.span[0]
    timeline = Timeline(first, step, readings.timezone)
    if timeline.follows_clock:
        return timeline.shifted(0)
    (share, phase), (local_share, local_phase) = (_phase(times, step) for times in (stamps, timeline.local(stamps)))
    if max(share, local_share) < _SHARE_IN_PHASE:
        local_phase = timedelta(0)
    elif (share, not phase) > (local_share, not local_phase):
        return replace(timeline, start=first - (first.replace(tzinfo=None) - datetime.min - phase) % step)
    following = replace(timeline, local_phase=local_phase)
    if step > HOUR and following.follows_clock:
        return following.shifted(0)
    # A clock change leaves steps of up to an hour as they are.
    local: datetime = timeline.local(pl.Series([first]))[0]
    return replace(timeline, start=first - (local - datetime.min - local_phase) % step)


def _phase(times: pl.Series, step: timedelta) -> tuple[float, timedelta]:
    """The share of these times that lie the commonest length after a multiple of the step, and that length."""
    phases, counts = np.unique(times.to_numpy().view(np.int64) % (step // MICROSECOND), return_counts=True)
    return (counts.max() / len(times), int(phases[counts.argmax()]) * MICROSECOND) if len(times) > 1 else (0, step)


def aggregate(table: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """Rows sorted as Readings are, with the `index` of their step, to one row for each complete step."""
    keys = table.select("station", "variable", "index")
    is_first = keys.select(pl.any_horizontal(pl.all().to_physical().ne_missing(pl.all().to_physical().shift())))
    starts = np.flatnonzero(is_first.to_series().to_numpy())
    steps, counts = keys[starts], np.diff(starts, append=len(table))
    variable = steps["variable"].cast(pl.String)
    values = np.add.reduceat(table["value"].to_numpy(), starts) / np.where(variable == "rain", 1, counts)
    if (is_direction := (variable == "wind_direction").to_numpy()).any():
        values[is_direction] = _bearings(table, is_direction.repeat(counts), counts[is_direction])
    covered = np.add.reduceat(1 / _expected(table, step), starts)
    return steps.with_columns(value=values).filter(covered >= COMPLETENESS - 1e-9)


def _expected(table: pl.DataFrame, step: timedelta) -> NDArray[np.float64]:
    """For each row, the readings in a step at its series' recent usual gap, so that a logger may change its pace."""
    # Counted in whole readings: a step of 15 minutes can be sure of only one from a logger that reports every 11.
    table = table.with_columns(fit=((step // MICROSECOND) / GAP + _DRIFT).floor().clip(1))
    if not (table["fit"] > 1).any():
        return np.ones(len(table))
    usual = pl.col("fit").rolling_quantile(0.5, "higher", _GAPS_REMEMBERED, min_samples=1).backward_fill(1)
    return table.select(usual.over("station", "variable").fill_null(1)).to_series().to_numpy()


def _bearings(table: pl.DataFrame, is_direction: NDArray[np.bool_], counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The vector mean of each step's `counts` directions, weighted by the speed."""
    speeds = table.filter(pl.col("variable").cast(pl.String) == "wind_speed").select("station", "time", speed="value")
    winds = table.filter(is_direction).join(speeds, on=("station", "time"), how="left", maintain_order="left")
    # The least weight keeps a direction for a step that was calm throughout.
    vectors = winds["speed"].fill_null(1).clip(1e-6).to_numpy() * np.exp(1j * winds["value"].radians().to_numpy())
    return np.asarray(np.angle(np.add.reduceat(vectors, counts.cumsum() - counts), deg=True).round(6) % 360)


def positions(column: pl.Series, names: Sequence[str]) -> NDArray[np.int32]:
    """Where each entry of an Enum column stands in `names`."""
    assert isinstance(column.dtype, pl.Enum)
    position = {name: rank for rank, name in enumerate(names)}
    ranks = np.array([position.get(name, -1) for name in column.dtype.categories.to_list()], np.int32)
    return ranks.take(column.to_physical().to_numpy())
