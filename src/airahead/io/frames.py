"""A caller's frame, or a Parquet file, as a list of columns."""

import io
from typing import Any, Protocol, runtime_checkable

import polars as pl

from airahead.errors import InputError
from airahead.io.cells import check_size
from airahead.io.coding import BLOCK, dictionary

DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


@runtime_checkable
class PandasFrame(Protocol):
    """The part of pandas.DataFrame that is used, so that pandas is never imported."""

    @property
    def index(self) -> Any: ...
    @property
    def iloc(self) -> Any: ...
    @property
    def columns(self) -> Any: ...
    def items(self) -> Any: ...


Frame = pl.DataFrame | pl.LazyFrame | PandasFrame


def frame_columns(frame: Frame) -> list[pl.Series]:
    """Columns of numbers, times or text. A pandas index counts when it has a name or holds times."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return [_simplified(column) for column in frame.lazy().collect()]
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    index = [("time" if level.dtype.kind == "M" and level.name is None else level.name, level) for level in levels]
    named = [(name, level.to_series()) for name, level in index if name is not None]
    return [_simplified(_from_pandas(str(name), column)) for name, column in (*named, *frame.items())]


def parquet_columns(content: bytes) -> list[pl.Series]:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        rows, schema = scan.select(pl.len()).collect().item(), scan.collect_schema()
        check_size(rows, len(schema))
        # As in a large text file, names that repeat are kept in dictionaries.
        packed = {name: dictionary() for name, kind in schema.items() if kind == pl.String and rows > BLOCK}
        columns = scan.cast(pl.Schema(packed)).collect()
        return [column if column.name in packed else _simplified(column) for column in columns]
    except DAMAGE:
        raise InputError("this Parquet file is damaged or cut short. Copy or export it again.") from None


def _from_pandas(name: str, column: Any) -> pl.Series:
    """By way of NumPy: Polars' own conversion needs PyArrow, and fails on columns of mixed types."""
    if column.dtype.kind == "M" and "date32" not in str(column.dtype):
        zone = column.dt.tz
        times = pl.Series(name, (column.dt.tz_convert(None) if zone else column).to_numpy("datetime64[us]"))
        if zone is None:
            return times
        local = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
        return times.dt.replace_time_zone("UTC").dt.convert_time_zone(local)
    if column.dtype.kind in "iuf":
        whole = column.dtype.kind != "f" and not column.hasnans
        return pl.Series(name, column.to_numpy("int64") if whole else column.to_numpy("float64", na_value=float("nan")))
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series(name, [None if absent else _text(cell) for cell, absent in cells], pl.String)


def _text(cell: object) -> str:
    return ";".join(map(str, cell)) if isinstance(cell, list | tuple) else str(cell)


def _simplified(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_float() or dtype.is_decimal():
        return column.cast(pl.Float64).fill_nan(None)
    if dtype.is_integer() or dtype in (pl.String, pl.Datetime):
        return column
    if isinstance(dtype, pl.Date | pl.Time | pl.Categorical | pl.Enum | pl.Boolean | pl.Null):
        return column.cast(pl.String)
    if dtype == pl.List(pl.String):
        return column.list.join(";")
    return pl.repeat(f"({dtype.base_type()})", len(column), eager=True).alias(column.name)
