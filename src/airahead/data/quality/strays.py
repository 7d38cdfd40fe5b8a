"""Stray stamps: a few readings dated weeks or months from all the rest. The reader drops those that are years out."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl

from airahead.data.durations import DAY, MICROSECOND
from airahead.data.quality.rows import Indices, Rows
from airahead.data.quality.slips import with_round_stamps
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError

_DAY = DAY // MICROSECOND
_APART, _LONGEST_LEAP = 7 * _DAY, 3650 * _DAY
_LONGEST_STEP = _DAY * 25 // 24
_FEW_STAMPS = 3


def without_strays(readings: Readings) -> Readings:
    """Stamps that stray far are left out, and those that stray a little put right, with a note of them."""
    return with_round_stamps(_without_far_strays(readings))


def _without_far_strays(readings: Readings) -> Readings:
    """A leap of decades with much data on both sides is refused, before it is gridded."""
    tomorrow = int(datetime.now(UTC).timestamp() * 1e6) + _DAY
    blocks = readings.in_blocks(lambda rows: _spells(rows, tomorrow))
    spells, variables = (np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True))
    stray = _outlying(spells, tomorrow)
    # Weather that runs on must not hide a pollutant's stray.
    for name in np.unique(variables):
        own = (variables == name) & ~stray
        stray[own] = _outlying(spells[:, own], tomorrow)
    _refuse_leap(readings, spells[:, ~stray], tomorrow)
    if not stray.any():
        return readings
    kept = np.repeat(~stray, spells[2])
    times = readings.table["time"].filter(~kept)
    stamps = times.unique().sort()
    named = listed([readings.spell(time) for time in stamps[:3]]) + f" and {len(stamps) - 3:,} more" * (len(stamps) > 3)
    note = (
        f"Left out {len(times):,} reading{'s' * (len(times) > 1)} dated far from all the rest, as by a wrong clock: "
        f"{named}."
    )
    return replace(readings, table=readings.table.filter(kept), notes=(*readings.notes, note))


def _spells(rows: Rows, tomorrow: int) -> tuple[Indices, np.typing.NDArray[np.str_]]:
    """The stretches of a series without a long gap: their first times, last times and lengths; and their variables."""
    gaps = np.flatnonzero(np.diff(rows.times) > _LONGEST_STEP)
    edges = np.union1d(rows.bounds, gaps[_apart(rows.times[gaps], rows.times[gaps + 1], tomorrow)] + 1)
    starts, stops = edges[:-1], edges[1:]
    return np.stack([rows.times[starts], rows.times[stops - 1], stops - starts]), rows.variables[rows.series_of(starts)]


def _apart(ends: Indices, starts: Indices, tomorrow: int) -> np.typing.NDArray[np.bool_]:
    """A gap of a week, or of over a day if it leads into the future."""
    gaps = starts - ends
    return (gaps > _APART) | ((gaps > _LONGEST_STEP) & (ends <= tomorrow) & (tomorrow < starts))


def _periods(spells: Indices, tomorrow: int) -> tuple[Indices, Indices, Indices]:
    """Spells merged where they lie close: each spell's period, and each period's start and end."""
    order = np.argsort(spells[0])
    starts, reach = spells[0, order], np.maximum.accumulate(spells[1, order])
    is_first = np.append(True, _apart(reach[:-1], starts[1:], tomorrow))[: len(order)]
    period = np.empty_like(order)
    period[order] = is_first.cumsum() - 1
    return period, starts[is_first], reach[np.roll(is_first, -1)]


def _outlying(spells: Indices, tomorrow: int) -> np.typing.NDArray[np.bool_]:
    period, starts, _ = _periods(spells, tomorrow)
    if len(starts) < 2:
        return np.zeros(len(period), bool)
    stamps = np.zeros(len(starts), np.int64)
    np.maximum.at(stamps, period, spells[2])
    few = (stamps <= _FEW_STAMPS) & (4 * stamps <= stamps.max())
    to_come = (starts > tomorrow) & (10 * stamps <= stamps.max())
    early, late = np.logical_and.accumulate(few), np.logical_and.accumulate((few | to_come)[::-1])[::-1]
    return np.asarray((early | late)[period])


def _refuse_leap(readings: Readings, spells: Indices, tomorrow: int) -> None:
    _, starts, ends = _periods(spells, tomorrow)
    if len(leaps := np.flatnonzero(starts[1:] - ends[:-1] > _LONGEST_LEAP)):
        sides = pl.Series([ends[leaps[0]], starts[leaps[0] + 1]]).cast(readings.table.schema["time"])
        before, after = map(readings.spell, sides)
        raise InputError(
            f"{readings.source}: the readings leap from {before} to {after}, as if a clock was not set. "
            "Remove the rows on the wrong side of that."
        )
