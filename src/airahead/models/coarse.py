"""Series that are measured less often than a model's step."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import polars as pl

from airahead.data.cadence import too_coarse
from airahead.data.durations import DAY, MICROSECOND, format_duration
from airahead.data.readings import Readings
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.errors import InputError

TOO_SELDOM = "Not forecast, as they are measured less often than"


def without_coarse(
    readings: Readings,
    cadences: pl.DataFrame,
    step: timedelta,
    targets: Sequence[str],
    at: Sequence[str] | None,
    way_out: str,
) -> Readings:
    """Leave them out, since a daily mean is not its first hour's value; refuse if that leaves no target.

    Weather stays, as its readings are mostly of an instant.
    """
    variable = pl.col("variable").cast(pl.String)
    averaged = [name for name in readings.variables if name in targets or describe(name).role != "weather"]
    coarse = too_coarse(cadences, step).filter(variable.is_in(averaged))
    if coarse.is_empty():
        return readings
    table = readings.table.join(coarse, on=("station", "variable"), how="anti", maintain_order="left")
    if table.filter(variable.is_in(targets)).is_empty():
        pace = format_duration(coarse.select(pl.col("usual").min()).item() * MICROSECOND)
        way_out = way_out if step < DAY else "A forecast needs a reading on most days."
        raise InputError(
            f"{readings.source}: readings come every {pace}, too seldom for a step of "
            f"{format_duration(step)}. {way_out}"
        )
    if readings.rooms:
        coarse = coarse.filter(variable.is_in(targets))  # The rest still reach the rooms, as their outside.
    if at:
        coarse = coarse.filter(pl.col("station").cast(pl.String).is_in(at))
    if coarse.is_empty():
        return replace(readings, table=table)
    names = listed([f"{station} {name}" for station, name in coarse.select("station", "variable").iter_rows()])
    note = f"{TOO_SELDOM} every {format_duration(step)}: {names}."
    return replace(readings, table=table, notes=(*readings.notes, note))
