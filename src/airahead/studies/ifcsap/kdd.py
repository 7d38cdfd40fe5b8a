"""The study's data: Beijing's stations in the KDD Cup 2018."""

import polars as pl

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.studies.lab import Lab
from airahead.studies.needs import Need
from airahead.studies.protocols import Data

TEST_FROM = "2018-04-01"
_FILES = ("beijing_20170101-20171231.zip", "beijing_201802_201803_aq.csv*", "bj_aq_online.csv*")
_PLACES = "Beijing_AirQuality_Stations.csv"
KDD = Need(
    "kdd-cup-2018",
    f"beijing/{_FILES[-1]}",
    f"the Beijing files of the KDD Cup 2018 and that network's archive for 2017: {', '.join((*_FILES, _PLACES))}",
)


def read_kdd(lab: Lab) -> Data:
    folder = lab.folder(KDD) / "beijing"
    found = {pattern: min(folder.glob(pattern), default=None) for pattern in (*_FILES, _PLACES)}
    if lacking := [pattern for pattern, path in found.items() if path is None]:
        raise InputError(f"{folder}: lacks {listed(lacking)}. The study needs {KDD.description}.")
    *files, places = filter(None, found.values())
    data = Data(read_data(files, ReadOptions(timezone="Asia/Shanghai", stations=places)))
    if not usable_stations(data):
        raise InputError(f"{folder}: no station has readings on both sides of {TEST_FROM}. Give the whole files.")
    return data


def usable_stations(data: Data) -> list[str]:
    """Those that also report in the test period, the most complete before it first."""
    counts = data.before(TEST_FROM).readings.table.group_by(pl.col("station").cast(pl.String)).len()
    tested = data.since(TEST_FROM).readings.stations
    return [name for name in counts.sort("len", "station", descending=[True, False])["station"] if name in tested]
