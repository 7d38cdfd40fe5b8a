"""The papers' ways with gaps, which read the future or score values that nobody measured, and so carry a label."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.readings import Readings
from airahead.execution import Shared
from airahead.training.digests import digest


@dataclass(frozen=True, eq=False)
class Data(Shared):
    readings: Readings
    leak: str = ""
    """A sentence on why scores on these readings are not those of a real forecast; empty if they are as measured."""

    @cached_property
    def identity(self) -> str:
        """All that a model could learn from, and not where it was read."""
        readings = self.readings
        return repr((digest(readings.table), readings.table.schema, readings.timezone, readings.places))

    def before(self, time: str) -> "Data":
        return replace(self, readings=self.readings.before(self.readings.moment(time, "time")))

    def since(self, time: str) -> "Data":
        return replace(self, readings=self.readings.since(self.readings.moment(time, "time")))

    def where(self, condition: pl.Expr) -> "Data":
        return replace(self, readings=replace(self.readings, table=self.readings.table.filter(condition)))


def forward_filled(data: Data, step: timedelta) -> Data:
    leak = "Gaps are filled with the last reading and then scored, which rewards repeating a stale value."
    return _filled(data, step, pl.all().forward_fill(), leak)


def interpolated(data: Data, step: timedelta) -> Data:
    leak = "Gaps are interpolated over the whole history, which reads the future, and the filled values are scored."
    return _filled(data, step, pl.all().interpolate(), leak)


def from_panel(panel: Panel, like: Readings) -> Readings:
    """The inverse of gridding, for a panel of the stations and variables of `like`."""
    station, variable, time = np.nonzero(~np.isnan(panel.values.transpose(1, 2, 0)))
    schema = like.table.schema
    table = pl.DataFrame(
        {
            "time": panel.timeline.at(np.arange(len(panel))).gather(time),
            "station": pl.Series(panel.stations, dtype=schema["station"]).gather(station),
            "variable": pl.Series(panel.variables, dtype=schema["variable"]).gather(variable),
            "value": panel.values[time, station, variable].astype(np.float64),
        }
    )
    return replace(like, table=table)


def _filled(data: Data, step: timedelta, fill: pl.Expr, leak: str) -> Data:
    panel = grid(data.readings, step)
    series = pl.DataFrame(panel.values.reshape(len(panel), -1), orient="row").fill_nan(None)
    values = series.select(fill).to_numpy().reshape(panel.values.shape)
    filled = replace(from_panel(replace(panel, values=values), data.readings), is_filled=True)
    return Data(filled, f"{data.leak} {leak}".strip())
