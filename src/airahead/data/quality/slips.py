"""Stamps that just miss the round time they stand for, and would fall in the step or the day before it."""

from dataclasses import replace

import numpy as np
import polars as pl

from airahead.data.durations import DAY, HOUR, MICROSECOND, MINUTE
from airahead.data.quality.rows import Indices, Rows
from airahead.data.readings import Readings

_MINUTE, _HOUR, _DAY = (length // MICROSECOND for length in (MINUTE, HOUR, DAY))
_MOST_SLIP = 0.02
"""Of the gap to the nearer neighbour."""
_LEAST_SHARE = 0.8


def with_round_stamps(readings: Readings) -> Readings:
    """With a note of them. No reading passes another, so the table stays in order."""

    def put_right(rows: Rows) -> tuple[pl.Series, int, int]:
        slips, times = _slips(rows), rows.table["time"]
        shifts = _to_next_midnight(readings, rows, slips)
        if np.any(slips | shifts):
            times = pl.Series(rows.times - slips + shifts).cast(times.dtype)
        return times, int(np.count_nonzero(slips)), int(np.count_nonzero(shifts))

    parts, *counts = zip(*readings.in_blocks(put_right), strict=True)
    rounded, late = map(sum, counts)
    notes = [
        *[f"Stamps that miss a whole minute by seconds, as a timer's do, were rounded: {rounded:,}."] * bool(rounded),
        *[f"Daily readings that start late on one local day are taken for the next: {late:,}."] * bool(late),
    ]
    if not notes:
        return readings
    table = readings.table.with_columns(time=pl.concat(parts))
    return replace(readings, table=table, notes=(*readings.notes, *notes))


def _slips(rows: Rows) -> Indices | int:
    """How far each stamp lies after the minute that it stands for."""
    whole = rows.times // _MINUTE  # Several times faster than %.
    whole *= _MINUTE
    if (whole == rows.times).all():
        return 0
    off = rows.times - whole
    slips = np.where(2 * off < _MINUTE, off, off - _MINUTE)
    close = np.abs(slips) <= _MOST_SLIP * _nearer_gaps(rows)
    # Stamps that all miss by the same keep their own steps.
    wavers = np.maximum.reduceat(off, rows.bounds[:-1]) > np.minimum.reduceat(off, rows.bounds[:-1])
    return np.asarray(slips * (close & _as_a_rule(close, rows) & wavers.repeat(np.diff(rows.bounds))))


def _to_next_midnight(readings: Readings, rows: Rows, slips: Indices | int) -> Indices | int:
    """For daily means of another clock's days: UTC's west of Greenwich, or those of a zone an hour or two east."""
    if not (readings.timezone and readings.zoned):
        return 0
    # A daily series has at most one reading for each day that it spans.
    spans = rows.times[rows.bounds[1:] - 1] - rows.times[rows.bounds[:-1]]
    if not (spans >= (_LEAST_SHARE * np.diff(rows.bounds) - 1) * (_DAY - _HOUR)).any():
        return 0
    times, shifts = rows.times - slips, np.zeros_like(rows.times)
    daily = _nearer_gaps(rows) >= _DAY - _HOUR
    at = np.flatnonzero(daily & _as_a_rule(daily, rows))
    local = pl.Series(times[at]).cast(pl.Datetime("us", readings.timezone))
    hours = local.dt.hour().to_numpy()
    late = (times[at] % _HOUR == 0) & (hours >= np.where(times[at] % _DAY == 0, 13, 22))
    # Noon is a time that every day has.
    midnights = (local + 12 * HOUR).dt.truncate("1d").to_physical().to_numpy()
    shifts[at] = (midnights - times[at]) * late
    return shifts


def _nearer_gaps(rows: Rows) -> Indices:
    """For each row, the time to the nearer of its series' readings beside it; 0 for a lone one."""
    none = np.iinfo(np.int64).max
    gaps = np.diff(rows.times, prepend=0, append=0)
    gaps[rows.bounds] = none
    nearer: Indices = np.minimum(gaps[:-1], gaps[1:])
    nearer[nearer == none] = 0
    return nearer


def _as_a_rule(holds: np.typing.NDArray[np.bool_], rows: Rows) -> np.typing.NDArray[np.bool_]:
    """For each row, whether it holds for most of the row's series."""
    lengths = np.diff(rows.bounds)
    return np.repeat(np.add.reduceat(holds, rows.bounds[:-1], dtype=np.int64) >= _LEAST_SHARE * lengths, lengths)
