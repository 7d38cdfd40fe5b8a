"""Tables out: CSV, Parquet or JSON, by the file's extension."""

import os
from pathlib import Path

import polars as pl
import polars.selectors as cs

from airahead.atomic import replacing
from airahead.data.readings import Readings
from airahead.data.variables import describe
from airahead.errors import InputError
from airahead.io.archives import MAX_BYTES
from airahead.io.cells import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from airahead.io.formulas import escaped

TABLE_SUFFIXES = (".csv", ".parquet", ".json")


def readings_table(readings: Readings) -> pl.DataFrame:
    """`time, station, variable, value, unit`, which reads back as the same readings."""
    return lazy_readings_table(readings).collect()


def lazy_readings_table(readings: Readings) -> pl.LazyFrame:
    """For writing: with its names as text, the whole would take three times the readings' memory."""
    units = {name: describe(name).unit or None for name in readings.variables}
    unit = pl.col("variable").replace_strict(units, return_dtype=pl.String) if units else pl.lit(None, pl.String)
    return readings.table.lazy().select("time", pl.col("station", "variable").cast(pl.String), "value", unit=unit)


def write_table(table: pl.DataFrame | pl.LazyFrame, path: str | os.PathLike[str]) -> None:
    """Write the whole file or none of it. JSON is a list of records."""
    frame, path = table.lazy(), Path(path)
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"{path}: the extension names no table format. Use one of {', '.join(TABLE_SUFFIXES)}.")
    is_data = {"time", "variable", "value"} <= set(frame.collect_schema())
    if is_data:
        _check_readable(frame, path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        try:
            if suffix == ".parquet":
                frame.sink_parquet(file)
            elif suffix == ".json":
                _with_iso_times(frame).collect().write_json(file)
            else:
                names = (cs.string() | cs.enum() | cs.categorical()).as_expr().cast(pl.String)
                _with_iso_times(frame.with_columns(escaped(names))).sink_csv(file)
        except pl.exceptions.ComputeError as error:
            # Polars wraps some of the disk's errors in its own.
            if "os error" not in str(error):
                raise
            raise OSError(str(error)) from error
        file.flush()
        if is_data and scratch.stat().st_size > MAX_BYTES:
            raise _unreadable(path, f"{MAX_BYTES:,} bytes")


def _check_readable(frame: pl.LazyFrame, path: Path) -> None:
    """Readings and weather are written to be read again, so they keep to the reader's limits."""
    width = len(frame.collect_schema())
    # The reader counts each field of a JSON record as a row, and the end of a text's last line as one more.
    most = MAX_ROWS // width if path.suffix.lower() == ".json" else min(MAX_ROWS, MAX_CELLS // width) - 1
    if (rows := frame.select(pl.len()).collect().item()) > most:
        raise _unreadable(path, f"{most:,} rows (it would have {rows:,})")
    if rows > MAX_COLUMNS and frame.select(pl.col("variable").n_unique()).collect().item() > MAX_COLUMNS:
        raise _unreadable(path, f"{MAX_COLUMNS:,} variables")


def _unreadable(path: Path, limit: str) -> InputError:
    other = "" if path.suffix.lower() == ".parquet" else " Parquet holds the most."
    return InputError(
        f"{path}: not written, as a table of more than {limit} cannot be read back. "
        f"Write a part of the data at a time into one folder, which reads as a whole.{other}"
    )


def _with_iso_times(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Each distinct time is spelled once, which is several times faster than the writers' own formatting."""
    for name in frame.select(cs.datetime()).collect_schema():
        distinct = frame.select(pl.col(name).unique()).collect().to_series()
        offset = "%:z" if getattr(distinct.dtype, "time_zone", None) else ""
        spelled = distinct.dt.to_string(f"%Y-%m-%dT%H:%M:%S%.f{offset}")
        frame = frame.with_columns(pl.col(name).replace_strict(distinct, spelled, return_dtype=pl.String))
    return frame
