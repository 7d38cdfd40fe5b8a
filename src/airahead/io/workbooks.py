"""A workbook's sheets as CSV text, so that their titles, headers and cells are read like any other table's."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from airahead.errors import InputError
from airahead.io.cells import check_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_XLS = b"\xd0\xcf\x11\xe0"
_TOP_ROWS = 200
_UNTIDY = r"[\r\n ]|\.[0-9]{3}$"


def is_workbook(content: bytes) -> bool:
    """For content that is out of its archives: the only zip files left are documents."""
    return content.startswith((b"PK\x03\x04", _XLS))


def sheets_as_text(content: bytes) -> dict[str, bytes]:
    """The visible sheets that hold anything, by name."""
    import fastexcel  # Only workbooks need it.

    texts = {}
    try:
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            load = partial(book.load_sheet, name, header_row=None)
            # An xls file is parsed once, when it is opened, so its sheets can be loaded in parts.
            sheet = load(skip_rows=0, n_rows=_TOP_ROWS if content.startswith(_XLS) else None, dtypes="string")
            check_size(sheet.total_height, sheet.width)
            if sheet.visible == "visible" and sheet.height:
                texts[name] = _as_csv(pl.DataFrame(sheet))
                if sheet.total_height > sheet.height:
                    texts[name] += _as_csv(_below_the_top(partial(load, skip_rows=_TOP_ROWS)))
    except (fastexcel.FastExcelError, pl.exceptions.PanicException):
        raise InputError("this is not a workbook, or it is damaged or locked. Save the sheet as CSV.") from None
    if not texts:
        raise InputError("the workbook is empty. Export it again, or remove it.")
    return texts


def _below_the_top(load: Callable[..., Any]) -> pl.DataFrame:
    """Text, but for the columns of whole numbers, which Polars spells many times faster than the workbook's library."""
    import fastexcel

    logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)  # It warns of each empty column.
    try:
        typed = pl.DataFrame(load(schema_sample_rows=None, dtype_coercion="strict"))
    except fastexcel.FastExcelError:
        return pl.DataFrame(load(dtypes="string"))
    whole = {c.name: c.cast(pl.Int32, strict=False) for c in typed if c.dtype == pl.Float64}
    whole = {name: cells for name, cells in whole.items() if cells.eq_missing(typed[name]).all()}
    others = [at for at, name in enumerate(typed.columns) if name not in whole]
    texts = iter(pl.DataFrame(load(use_columns=others, dtypes="string")) if others else ())
    return pl.DataFrame({name: whole[name] if name in whole else next(texts) for name in typed.columns})


def _to_the_second(cells: pl.Series) -> pl.Series:
    """Times that were filled down by dragging fall short of the hour by a hair, which the sheet does not show."""
    rows = cells.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:(?:59\.[5-9]|00\.[0-4])\d*$").arg_true()
    times = cells.gather(rows).str.to_datetime("%F %T%.f", strict=False)
    return cells.scatter(rows, times.dt.round("1s").dt.to_string("%F %T"))


def _as_csv(cells: pl.DataFrame) -> bytes:
    # One look at a column spares most of them the rest.
    columns = [
        _tidy(column) if column.dtype == pl.String and column.str.contains(_UNTIDY).any() else column
        for column in cells
    ]
    return pl.DataFrame(columns).write_csv(include_header=False).encode()


def _tidy(cells: pl.Series) -> pl.Series:
    # A time of day comes with the workbook's day zero, and 24:00 as the next day.
    tidy = _to_the_second(cells).str.replace_all(r"[\r\n]+", " ").str.replace(r"^(?:1899-12-3[01]|1904-01-01) ", "")
    tidy = tidy.str.replace(r"^(?:1900-01-01|1904-01-02) 00:", "24:")
    # A number's point is never a thousands separator, which a fourth decimal makes plain.
    return tidy.str.replace(r"^(-?\d+\.\d{3})$", "${1}0")
