"""One-sample faults: a reading far from both of its neighbours, with no trace after it and no witness."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.durations import HOUR, MICROSECOND
from airahead.data.quality.rows import Indices, Rows

# The least jump, there and back, that can be a fault.
_LEAPS = {
    **dict.fromkeys(("pm1", "pm25"), 150),
    "pm10": 300,
    **dict.fromkeys(("no2", "o3"), 200),
    **dict.fromkeys(("no", "nox", "so2"), 400),
    "co": 5000,
    "co2": 350,
    "temperature": 12,
    "dew_point": 20,
    "humidity": 40,
    "pressure": 20,
    "wind_speed": 20,
}
_CHANGES_REMEMBERED = 12
_TIMES_USUAL = 8
_TIMES_LEVEL = 4
_TRACE_USUAL, _TRACE_SHARE = 3, 0.02
_LEAPS_PAST_DOUBT = 20
_HOUR = HOUR // MICROSECOND
# A daily mean that stands alone is a day of dust or smoke.
_WIDEST_SPAN = 3 * _HOUR


class Leaps(NamedTuple):
    """What some stations' readings show by themselves."""

    lone: pl.DataFrame
    """As `Rows.proven`: the next reading shows one, so it is never the newest. A witness clears the `doubtful`."""
    rises: pl.DataFrame
    """The pollutants' readings that may be witnesses."""

    @classmethod
    def of(cls, rows: Rows) -> "Leaps":
        changes = _changes(rows)
        found, doubtful = _lone(rows, changes)
        rises = np.flatnonzero(changes >= 0.2)
        rises = rises[rows.is_pollutant[rows.series_of(rises)]]
        # A rise across a gap may have happened at any time.
        rises = rises[rows.times[rises] - rows.times[rises - 1] <= _WIDEST_SPAN]
        return cls(
            rows.proven(found, found + 1).hstack(pl.DataFrame({"doubtful": doubtful, "before": rows.times[found - 1]})),
            rows.table[rises].hstack([pl.Series("steep", changes[rises] >= 0.5)]),
        )


def spikes(leaps: list[Leaps]) -> pl.DataFrame:
    """The faulty rows among all stations' leaps."""
    lone, rises = pl.concat(part.lone for part in leaps), pl.concat(part.rises for part in leaps)
    if lone["doubtful"].any():
        lone = lone.filter(~(lone["doubtful"].to_numpy() & _witnessed(lone, rises)))
    return lone.drop("doubtful", "before")


def _changes(rows: Rows) -> NDArray[np.float32]:
    """Row n holds the change from row n - 1, in leaps."""
    leaps = np.array([_LEAPS.get(name, np.inf) for name in rows.variables], np.float32)
    changes = np.zeros(len(rows.values) + 1, np.float32)
    np.subtract(rows.values[1:], rows.values[:-1], out=changes[1:-1], casting="same_kind")
    changes[rows.bounds] = 0
    changes[:-1] /= leaps.repeat(np.diff(rows.bounds))
    return changes


def _lone(rows: Rows, changes: NDArray[np.float32]) -> tuple[Indices, NDArray[np.bool_]]:
    found = np.flatnonzero(np.abs(changes) >= 1)
    found = found[-changes[found + 1] * np.sign(changes[found]) >= 1]
    found = found[found - rows.bounds[rows.series_of(found)] > _CHANGES_REMEMBERED]
    series, (there, back) = rows.series_of(found), (changes[found], changes[found + 1])
    size = np.minimum(np.abs(there), np.abs(back))
    # The third largest, so that an earlier fault does not excuse this one.
    usual = np.sort(np.abs(changes[found[:, None] - np.arange(1, _CHANGES_REMEMBERED + 1)]))[:, -3]
    value, level = rows.values[found], (rows.values[found - 1] + rows.values[found + 1]) / 2
    is_pollutant = rows.is_pollutant[series]
    alone = (
        (rows.times[found + 1] - rows.times[found - 1] <= _WIDEST_SPAN)
        & (size >= _TIMES_USUAL * usual)
        # Smoke takes time to clear, so it leaves a trace in the next reading.
        & (np.abs(there + back) <= _TRACE_USUAL * usual + _TRACE_SHARE * size)
        & (~is_pollutant | (np.maximum(value, level) >= _TIMES_LEVEL * np.minimum(value, level)))
    )
    return found[alone], (is_pollutant & (there > 0) & (size < _LEAPS_PAST_DOUBT))[alone]


def _witnessed(lone: pl.DataFrame, rises: pl.DataFrame) -> NDArray[np.bool_]:
    """Whether the same pollutant rose at another station meanwhile, or another pollutant at the same one."""

    def numbers(column: pl.Series) -> Indices:
        return column.to_physical().to_numpy().astype(np.int64)

    before, during, after = (numbers(lone[name]) for name in ("before", "time", "known"))

    def others(same: str, among: pl.DataFrame, until: Indices) -> NDArray[np.bool_]:
        stamps, places = np.unique(numbers(among["time"]), return_inverse=True)
        width = len(stamps) + 1
        keys, own = np.sort(numbers(among[same]) * width + places), numbers(lone[same]) * width
        first, stop = (np.searchsorted(keys, own + np.searchsorted(stamps, end, "right")) for end in (before, until))
        return np.asarray(stop - first > 1)  # One is the reading itself.

    # Readings that are minutes apart come from one small sensor, whose channels fail together.
    at_station = others("station", rises, during) & (after - before >= _HOUR)
    return others("variable", rises.filter("steep"), after) | at_station
