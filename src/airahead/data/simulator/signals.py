"""What both simulators are built from: a clock, a mass balance, slow noise, and the table of readings."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from airahead.data.durations import DAY
from airahead.data.timeline import Timeline
from airahead.data.variables import describe, glossary_order
from airahead.records import record

Signal = NDArray[np.float64]

START = datetime(2025, 1, 6, tzinfo=UTC)
NOTE = "This data is simulated: it describes no real place."


@record(eq=False)
class Clock:
    """The simulated steps, and what the local clock and calendar say of each as `[time, 1]` columns."""

    times: pl.Series
    hour: Signal
    weekend: NDArray[np.bool_]
    summer: Signal
    """1 at midsummer in the north and -1 at midwinter."""

    @classmethod
    def running(cls, start: datetime, days: int, step: timedelta, timezone: str | None) -> "Clock":
        timeline = Timeline(start.astimezone(UTC) if start.tzinfo else start, step, timezone)
        times = timeline.at(np.arange(days * DAY // step))
        local = timeline.local(times).dt
        hour, weekday, day = (
            part.to_numpy()[:, None]
            for part in (local.hour() + local.minute() / 60, local.weekday(), local.ordinal_day())
        )
        return cls(times, hour, weekday > 5, np.cos(2 * np.pi * (day - 190) / 365.25))

    def __len__(self) -> int:
        return len(self.times)

    def peak(self, hour: float, width: float | Signal) -> Signal:
        """A daily bump of height 1 around this local hour."""
        return np.exp(-0.5 * (((self.hour - hour + 12) % 24 - 12) / width) ** 2)


def balance(source: ArrayLike, loss: ArrayLike) -> Signal:
    """Solve `dc/dt = source - loss * c` along the first axis, with rates per step, from the first steady state."""
    level = np.asarray(source, np.float64) / np.asarray(loss, np.float64)
    kept = np.broadcast_to(np.exp(-np.asarray(loss, np.float64)), level.shape)
    for now in range(1, len(level)):
        level[now] += kept[now] * (level[now - 1] - level[now])
    return level


def drift(random: np.random.Generator, steps: int, count: int, memory: float) -> Signal:
    """`[time, count]` noise of unit variance that forgets itself over `memory` steps."""
    shocks = random.standard_normal((steps, count))
    shocks[1:] /= np.sqrt(np.tanh(0.5 / memory))
    return balance(shocks / memory, 1 / memory)


def long_table(
    clock: Clock, series: Mapping[str, Signal], stations: Sequence[str], first_station: int = 0
) -> pl.DataFrame:
    """`[time, station]` arrays as rows of Readings, rounded as instruments report. NaN leaves a row out."""
    variables = sorted(series, key=glossary_order)
    values = np.stack([np.clip(series[name].T, describe(name).low, describe(name).high) for name in variables], axis=1)
    station, variable, time = np.nonzero(~np.isnan(values))
    return pl.DataFrame(
        {
            "time": clock.times.gather(time),
            "station": pl.Series(stations, dtype=pl.Enum(stations)).gather(first_station + station),
            "variable": pl.Series(variables, dtype=pl.Enum(variables)).gather(variable),
            "value": values[station, variable, time].round(1),
        }
    )
