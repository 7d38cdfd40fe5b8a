"""Series that are measured less often than a model's step."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import polars as pl

from airahead.data.cadence import own_step, too_coarse
from airahead.data.durations import format_duration
from airahead.data.readings import Readings
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.errors import InputError


def without_coarse(
    readings: Readings, cadences: pl.DataFrame, step: timedelta, targets: Sequence[str], way_out: str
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
        raise InputError(
            f"{readings.source}: readings come every {format_duration(own_step(coarse))}, too seldom for a step of "
            f"{format_duration(step)}. {way_out}"
        )
    names = listed([f"{station} {name}" for station, name in coarse.select("station", "variable").iter_rows()])
    note = f"Not forecast, as they are measured less often than every {format_duration(step)}: {names}."
    return replace(readings, table=table, notes=(*readings.notes, note))
