"""The house's readings: as the paper's table has them, and with the outdoor air as it was measured."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from airahead.data.durations import MINUTE
from airahead.data.variables import OUTDOOR
from airahead.errors import InputError
from airahead.io.formats import HOUSE_OUTDOORS
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.models.options import ModelOptions
from airahead.studies.lab import Lab
from airahead.studies.needs import SIMAT, Need
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome, Trial

HOUSE = Need(
    "mexico-city-indoor-bme680",
    "merged_30min*",
    "the authors' merged tables of a house in Mexico City, from github.com/philwebsurfer/dliaq, as CSV",
)
TARGET = "iaq"
STEP = 30 * MINUTE
INDOORS = ("temperature", "pressure", "humidity")
PAST = (TARGET, "gasResistance")
"""The index is computed from the gas resistance, so neither is an input without the other."""
# Under names of their own, since they are not what the room measured. The paper's models do not read the wind.
INTERPOLATED = {name: f"interpolated {name}" for name in HOUSE_OUTDOORS if not name.startswith("wind")}
MERCED = "MER"

_POLLUTANTS = ("no", "no2", "nox", "co", "o3", "pm10", "pm25", "so2")
_TRAINING_SHARE = 0.7
_LEAK = (
    "The table's outdoor columns are mostly interpolated between readings a day or more apart, which reads the "
    "future, and errors are scaled by the index's range over the test period too."
)


@dataclass(frozen=True)
class Task:
    """The index one step ahead, over the last 30 % of the room's readings."""

    data: Data
    room: str
    inputs: tuple[str, ...]
    step: timedelta = STEP

    @property
    def index(self) -> pl.DataFrame:
        return self.data.readings.table.filter(station=self.room, variable=TARGET)

    @property
    def test_from(self) -> datetime:
        times = self.index["time"]
        start: datetime = times[int(_TRAINING_SHARE * len(times))]
        return start

    @property
    def training(self) -> pl.Series:
        return self.index.filter(pl.col("time") < self.test_from)["value"]

    @property
    def scale(self) -> float:
        """The index's range, by which errors are divided."""
        return float(np.ptp((self.index["value"] if self.data.leak else self.training).to_numpy()))

    def before(self, time: str) -> "Task":
        return replace(self, data=self.data.before(time))

    def trial(self, model: str, past: bool = False) -> Trial:
        options = ModelOptions((TARGET,), self.inputs + PAST * past, (self.room,), self.step, self.step)
        return Trial(self.data, model, self.test_from.isoformat(), options, every=self.step)

    def errors(self, outcome: Outcome) -> dict[str, float | None]:
        rmse, mae = outcome.score("rmse"), outcome.score("mae")
        return {"MSE": rmse and (rmse / self.scale) ** 2, "MAE": mae and mae / self.scale}


def as_published(lab: Lab, step: timedelta = STEP) -> Task:
    readings = read_data(_table(lab, step), ReadOptions(columns=INTERPOLATED))
    return Task(Data(readings, _LEAK), readings.stations[0], (*INDOORS, *INTERPOLATED.values()), step)


def as_measured(lab: Lab) -> Task:
    """With SIMAT's station Merced as the room's outside."""
    folder = lab.folder(SIMAT)
    readings = read_data([_table(lab, STEP), *sorted(folder.glob("agency-zips/2[12]RAMA.zip"))], ReadOptions())
    if MERCED not in readings.stations or not readings.rooms:
        raise InputError(f"{folder}: lacks station {MERCED} in 21RAMA.zip and 22RAMA.zip. Add them to agency-zips.")
    room = readings.rooms[0]
    data = Data(readings).where(pl.col("station").is_in([room, MERCED]))
    outside = data.readings.table.filter(station=MERCED)["variable"].unique().to_list()
    return Task(data, room, (*INDOORS, *(OUTDOOR + name for name in _POLLUTANTS if name in outside)))


def _table(lab: Lab, step: timedelta) -> Path:
    folder, pattern = lab.folder(HOUSE), f"merged_{step // MINUTE}min*"
    if not (files := sorted(folder.glob(pattern))):
        raise InputError(f"{folder}: has no {pattern}. This budget needs {HOUSE.description}.")
    return files[0]
