"""Files and frames to Readings."""

from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import glossary_order
from airahead.io.options import ReadOptions

Data: TypeAlias = Any
_NAMES = {"pm2.5": "pm25", "temp": "temperature", "pres": "pressure", "dewp": "dew_point", "wspm": "wind_speed"}
_COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]


def _long(data: Data) -> pl.DataFrame:
    if isinstance(data, list | tuple):
        return pl.concat([_long(part) for part in data])
    if not isinstance(data, pl.DataFrame):
        path = Path(data)
        if path.is_dir():
            return _long(sorted(path.glob("*.csv")))
        if path.suffix == ".parquet":
            return _long(pl.read_parquet(path))
        return _long(pl.read_csv(path, null_values="NA", infer_schema_length=None, try_parse_dates=True))
    frame = data.drop("No", strict=False).rename(lambda name: _NAMES.get(name.lower(), name.lower()))
    if "year" in frame.columns:
        frame = frame.with_columns(time=pl.datetime("year", "month", "day", "hour"))
        frame = frame.drop("year", "month", "day", "hour")
    if "wd" in frame.columns:
        degrees = {point: 22.5 * rank for rank, point in enumerate(_COMPASS)}
        frame = frame.with_columns(wind_direction=pl.col("wd").replace_strict(degrees, default=None)).drop("wd")
    if "value" not in frame.columns:
        frame = frame.unpivot(index=["time", "station"])
    names = pl.col("station", "variable").cast(pl.String)
    return frame.select("time", names, pl.col("value").cast(pl.Float64)).filter(pl.col("value").is_finite())


def read_data(data: Data, options: ReadOptions) -> Readings:
    """Read every table in `data`."""
    table = _long(data)
    time = pl.col("time").dt.cast_time_unit("us")
    if getattr(table.schema["time"], "time_zone", None):
        time = time.dt.convert_time_zone("UTC")
    elif options.timezone:
        time = time.dt.replace_time_zone(options.timezone).dt.convert_time_zone("UTC")
    table = table.with_columns(
        time,
        pl.col("station").cast(pl.Enum(sorted(table["station"].unique()))),
        pl.col("variable").cast(pl.Enum(sorted(table["variable"].unique(), key=glossary_order))),
    )
    places = {}
    if options.stations is not None:
        rows = options.stations if isinstance(options.stations, pl.DataFrame) else pl.read_csv(options.stations)
        places = {row[0]: Station(*row) for row in rows.select("station", "latitude", "longitude").rows()}
    return Readings(table.sort("station", "variable", "time"), options.timezone, places)
