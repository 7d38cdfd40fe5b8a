"""What the two studies of the Beijing Multi-Site data share: the data, the task and its forecast plot."""

from collections.abc import Iterable, Sequence

import polars as pl

from airahead.data.durations import HOUR
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.models.options import ModelOptions
from airahead.report.findings import Comparison
from airahead.report.plots import Axis, Chart, line, plot
from airahead.studies.lab import Lab
from airahead.studies.needs import Need
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome, Trial

BEIJING = Need(
    "beijing-multisite",
    "PRSA_Data_*.csv",
    "the twelve files of Beijing Multi-Site Air Quality, data set 501 of the UCI Machine Learning Repository",
)
STATIONS = (
    *("Aotizhongxin", "Changping", "Dingling", "Dongsi", "Guanyuan", "Gucheng"),
    *("Huairou", "Nongzhanguan", "Shunyi", "Tiantan", "Wanliu", "Wanshouxigong"),
)
POLLUTANTS = ("pm25", "pm10", "so2", "no2", "co", "o3")
WEATHER = ("temperature", "pressure", "dew_point", "rain", "wind_direction", "wind_speed")
UNIT = describe("pm25").unit
_ZONE = "Asia/Shanghai"


def read_beijing(lab: Lab, test_from: str) -> Data:
    folder = lab.folder(BEIJING)
    readings = read_data(sorted(folder.glob(BEIJING.pattern)), ReadOptions(timezone=_ZONE))
    present = (*readings.stations, *readings.variables)
    lacking = [name for name in (*STATIONS, *POLLUTANTS, *WEATHER) if name not in present]
    first, last = readings.span
    if not first < readings.moment(test_from, "test") < last:
        lacking.append(f"readings on both sides of {test_from}")
    if lacking:
        raise InputError(f"{folder}: lacks {listed(lacking, 12)}. The study needs {BEIJING.description}.")
    return Data(readings).where(pl.col("station").is_in(STATIONS))


def hourly(data: Data, variables: Sequence[str] = POLLUTANTS + WEATHER) -> Panel:
    return grid(data.readings, HOUR, variables)


def labels(variables: Sequence[str]) -> list[str]:
    return [describe(name).label for name in variables]


def next_hour(data: Data, model: str, test_from: str, station: str | None = None) -> Trial:
    """PM2.5 an hour ahead, from every hour; without a `station`, one model for all."""
    options = ModelOptions(targets=("pm25",), at=(station,) if station else None, horizon=HOUR, step=HOUR)
    return Trial(data, model, test_from, options, every=HOUR)


def compared(name: str, published: float, runs: Iterable[Outcome], measure: str, decimals: int = 2) -> Comparison:
    """`runs` are in the order of the headline table's columns. Each score is the mean over the stations."""
    its_protocol, leak_free, persistence, auto = (run.score(measure, "station") for run in runs)
    return Comparison(name, published, its_protocol, leak_free, persistence, auto, decimals)


def course(outcome: Outcome, hours: int | None = None) -> Chart:
    """One station's forecasts beside their targets, over its first `hours` or all."""
    cases = outcome.cases[:hours]
    times = cases["time"].dt.convert_time_zone(_ZONE).dt.replace_time_zone(None)
    return plot(
        line(times, cases["observed"], "Target"),
        line(times, cases["mean"], "Forecast", "later"),
        y=Axis(UNIT, from_zero=True),
    )
