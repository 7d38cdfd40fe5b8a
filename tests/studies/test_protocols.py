from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import airahead
from airahead.data.durations import HOUR
from airahead.data.quality.faults import Faults
from airahead.studies.protocols import Data, forward_filled, interpolated

TIMES = [datetime(2024, 1, 1, hour) for hour in range(5)]
TABLE = {"time": TIMES, "station": "a", "pm25": [10, None, None, 40, 50], "no2": [None, 5, 6, 7, None]}
MEASURED = Data(airahead.read(pl.DataFrame(TABLE), timezone="Asia/Shanghai"))


@pytest.mark.parametrize(
    ("fill", "values", "label"),
    [
        (forward_filled, [10, 10, 10, 40, 50, 5, 6, 7, 7], "stale value"),
        (interpolated, [10, 20, 30, 40, 50, 5, 6, 7], "reads the future"),
    ],
)
def test_filling_closes_each_series_own_gaps_and_says_so(fill, values, label):
    filled = fill(MEASURED, HOUR)
    assert filled.readings.table["value"].to_list() == values
    assert filled.readings.table.schema == MEASURED.readings.table.schema
    assert label in filled.leak
    assert filled.identity != MEASURED.identity


def test_a_part_of_filled_data_keeps_the_label():
    filled = interpolated(MEASURED, HOUR)
    part = filled.since("2024-01-01T01:00").before("2024-01-01T03:00").where(pl.col("variable") == "pm25")
    assert (part.readings.table["value"].to_list(), part.leak) == ([20, 30], filled.leak)


def test_a_filled_gap_is_no_stuck_sensor():
    times = [TIMES[0] + hour * HOUR for hour in range(400)]
    values = np.random.default_rng(0).integers(20, 200, len(times)).astype(float)
    values[200:300] = np.nan
    gappy = Data(airahead.read(pl.DataFrame({"time": times, "station": "a", "pm25": values})))
    filled = forward_filled(gappy, HOUR).readings
    assert Faults.of(filled, ()).table.is_empty()
    assert Faults.of(replace(filled, is_filled=False), ()).table.height >= 100
