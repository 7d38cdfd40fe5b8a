"""Results to files, in the format that the extension names."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from airahead.atomic import check_writable, replacing
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.evaluation.summary import Summary
from airahead.io.sources import find_files
from airahead.io.writing import TABLE_SUFFIXES, lazy_readings_table, write_table
from airahead.threads import one_thread

if TYPE_CHECKING:
    from airahead.data.forecasts import Forecast
    from airahead.evaluation.results import Backtest
    from airahead.indices.measured import AirQuality

__all__ = ["PAGE_SUFFIXES", "RESULT_SUFFIXES", "TABLE_SUFFIXES", "check_outputs", "write"]

PAGE_SUFFIXES = (".html", ".htm")
RESULT_SUFFIXES = (*TABLE_SUFFIXES, *PAGE_SUFFIXES)

_INDEX_OPENING = re.compile(rb'time,date,period,station,aqi,|\[{"time":[^,]+,"date":[^,]+,"period":')


def write(
    result: "Readings | Summary | AirQuality | Forecast | Backtest",
    path: str | os.PathLike[str],
    *,
    backtest: "Backtest | None" = None,
) -> None:
    """A table as .csv, .parquet or .json, or a report as .html. The file appears whole or not at all.

    A forecast's report shows the skill that `backtest` measured, if one is given.
    """
    path = Path(path)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        _write_page(result, path, backtest)
    elif isinstance(result, Readings):
        write_table(lazy_readings_table(result), path)
    else:
        write_table(result.series if isinstance(result, Summary) else result.table, path)


def _write_page(
    result: "Readings | Summary | AirQuality | Forecast | Backtest", path: Path, backtest: "Backtest | None"
) -> None:
    # A table waits for none of these. Plotly and Jinja are the slowest to import.
    from airahead.data.forecasts import Forecast
    from airahead.indices.measured import AirQuality
    from airahead.report import pages

    _check_output(path, TABLE_SUFFIXES if isinstance(result, Readings | AirQuality) else RESULT_SUFFIXES)
    assert not isinstance(result, Readings | AirQuality)
    with one_thread():
        if isinstance(result, Forecast):
            page = pages.forecast_page(result, backtest)
        else:
            page = pages.summary_page(result) if isinstance(result, Summary) else pages.backtest_page(result)
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def check_outputs(
    paths: Iterable[Path], suffixes: Sequence[str] | None, data: Sequence[str], arguments: Mapping[str, Any]
) -> None:
    """Before any long work: refuse a path that cannot be written, or whose file is one of the inputs."""
    named = [*data, *(arguments[key] for key in ("stations", "weather", "model") if arguments.get(key))]
    for path in paths:
        _check_output(path, suffixes)
        if not path.exists():
            continue
        is_named = any(Path(name).exists() and path.samefile(name) for name in named)
        if is_named or (path.suffix.lower() not in PAGE_SUFFIXES and not _is_result(path) and _is_among(path, data)):
            raise InputError(f"{path}: this is one of the inputs, and would be overwritten. Choose another name.")


def _check_output(path: Path, suffixes: Sequence[str] | None) -> None:
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the extension gives the format. Use one of {', '.join(suffixes)}.")
    check_writable(path)


def _is_result(path: Path) -> bool:
    """An earlier run's forecast or index may lie in the folder of the readings."""
    with path.open("rb") as file:
        opening = file.read(128)
    if not opening.startswith(b"PAR1"):
        return opening.startswith((b"origin,time,", b'[{"origin":')) or bool(_INDEX_OPENING.match(opening))
    with suppress(pl.exceptions.PolarsError):
        columns = set(pl.read_parquet_schema(path.read_bytes()))
        return "q50" in columns or {"period", "aqi", "leading"} <= columns
    return False


def _is_among(path: Path, data: Sequence[str]) -> bool:
    return any(file.exists() and path.samefile(file) for file in find_files(data))
