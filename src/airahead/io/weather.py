"""Weather forecasts: like readings, with the time at which each row became known."""

import polars as pl

from airahead.io.gathering import gather
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.sources import Data


def read_weather(data: Data, options: ReadOptions, notes: Notes | None = None) -> pl.DataFrame:
    """`issued, time, station, variable, value`, where a null station means every station.

    `options` may be those of the readings, so a --column or --unit that matches nothing here is no error.
    `notes` collects what was dropped or assumed.
    """
    rows = gather(data, options, notes or Notes(), weather=True).rows
    return rows.select("issued", "time", pl.col("station", "variable").cast(pl.String), "value")
