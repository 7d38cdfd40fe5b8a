"""The study's data: the station and the seven variables that are most complete, as the paper chose its own."""

import re
from pathlib import Path

import polars as pl

from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.studies.lab import Lab
from airahead.studies.needs import SIMAT
from airahead.studies.protocols import Data

TARGET = "pm10"
TEST_FROM = "2015-01-01"
LAST_YEAR = 2018
ZONE = "America/Mexico_City"
_VARIABLES = 7


def read_station(lab: Lab) -> Data:
    """From the first reading of PM10 there. Completeness is judged on the training period."""
    folder = lab.folder(SIMAT)
    files = [file for file in sorted(folder.glob("*/*")) if file.is_file() and _year(file) <= LAST_YEAR]
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    table = lab.stored("simat", stamps, lambda: _fullest(read_data(files or folder, ReadOptions()), folder))
    return Data(Readings(table, ZONE, source=str(folder)))


def _year(file: Path) -> int:
    """The agency's names start with the year, in two digits or four. 0 if this one does not."""
    digits = re.match(r"\d{4}|[0-7]\d", file.name)
    return 0 if digits is None else int(digits[0]) + 2000 * (len(digits[0]) == 2)


def _fullest(readings: Readings, folder: Path) -> pl.DataFrame:
    test, end = (readings.moment(time, "time") for time in (TEST_FROM, f"{LAST_YEAR + 1}-01-01"))
    time, is_target = pl.col("time"), pl.col("variable").cast(pl.String) == TARGET
    table = readings.table.filter(time >= time.filter(is_target).min(), time < end)
    tested = table.filter(is_target, time >= test)["station"].unique()
    counts = table.filter(time < test, pl.col("station").is_in(tested.implode())).group_by("station", "variable").len()
    ranked = counts.filter(is_target.any().over("station")).sort(~is_target, -pl.col("len").cast(pl.Int64), "variable")
    best = ranked.group_by("station").head(_VARIABLES)
    if best.is_empty():
        raise InputError(f"{folder}: no station has PM10 on both sides of {TEST_FROM}. It needs {SIMAT.description}.")
    station = best.group_by("station").agg(pl.col("len").sum()).sort("len", "station")["station"][-1]
    kept = table.join(best.filter(station=station), ["station", "variable"], "semi", maintain_order="left")
    names = ("station", "variable")
    return kept.with_columns(kept[name].cast(pl.Enum(kept[name].unique().sort().cast(pl.String))) for name in names)
