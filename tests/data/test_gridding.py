from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from made_readings import HOUR, START, frame, read

from airahead import InputError
from airahead.data.cadence import parse_step
from airahead.data.gridding import grid

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
NAN = np.nan


def values(readings, step, variable="pm25"):
    return grid(readings, step, [variable]).values[:, 0, 0].tolist()


def test_a_partial_last_step_is_missing():
    assert values(read(frame(MINUTE, pm25=[1, 2, 3, 4, 5, 60])), 5 * MINUTE) == pytest.approx([3, NAN], nan_ok=True)


@pytest.mark.parametrize(("measured", "mean"), [(18, 10), (17, NAN)])
def test_a_day_needs_three_quarters_of_its_hours(measured, mean):
    readings = read(frame(pm25=[10] * measured + [NAN] * (24 - measured) + [20] * 24))
    assert values(readings, DAY) == pytest.approx([mean, 20], nan_ok=True)


def test_absent_rows_are_missing():
    readings = read(frame(pm25=[10, 20, NAN, NAN, NAN, 60]).drop_nulls())
    assert values(readings, HOUR) == pytest.approx([10, 20, NAN, NAN, NAN, 60], nan_ok=True)


def test_hour_ending_stamps_make_one_day():
    readings = read(frame(start=START + HOUR, pm25=[10] * 23 + [34]), stamps="end")
    assert values(readings, DAY) == [11]


def test_wind_is_a_vector_mean_and_rain_a_sum():
    columns = {"wind_direction": [350, 10, 0, 90], "wind_speed": [2, 2, 1, 3**0.5], "rain": [1, 2, 0, 0.5]}
    readings = read(frame(30 * MINUTE, **columns))
    assert values(readings, HOUR, "wind_direction") == pytest.approx([0, 60], abs=1e-4)
    assert values(readings, HOUR, "rain") == [3, 0.5]


def test_days_follow_the_local_calendar_through_a_clock_change():
    start = datetime(2023, 3, 25, tzinfo=UTC)
    panel = grid(read(frame(start=start, pm25=[1] * 24 + [2] * 23 + [3] * 24), timezone="Europe/London"), DAY)
    assert panel.values.ravel().tolist() == [1, 2, 3]
    assert panel.timeline.time(2) == datetime(2023, 3, 26, 23, tzinfo=UTC)


def test_summer_and_winter_peaks_share_a_local_hour():
    times = pl.Series([datetime(2023, 1, 16, 8, tzinfo=UTC), datetime(2023, 7, 17, 7, tzinfo=UTC)])
    timeline = grid(read(pl.DataFrame({"time": times, "pm25": [1, 2]}), timezone="Europe/London"), HOUR).timeline
    assert timeline.local(times).dt.hour().to_list() == [8, 8]


def test_hours_start_on_the_local_clock_where_the_offset_is_not_whole():
    panel = grid(read(frame(15 * MINUTE, pm25=[1] * 4 + [2] * 4), timezone="Asia/Kolkata"), HOUR)
    assert panel.values.ravel().tolist() == [1, 2]


def test_a_logger_may_change_its_pace():
    slow = frame(10 * MINUTE, START + 2 * HOUR, pm25=[20] * 30)
    assert values(read(pl.concat([frame(MINUTE, pm25=[10] * 120), slow])), HOUR)[-3:] == [20, 20, 20]


def test_a_logger_that_drifts_across_step_boundaries_leaves_no_gaps():
    seconds = 600 * np.arange(144) + np.random.default_rng(0).integers(-40, 40, 144)
    readings = read(pl.DataFrame({"time": [START + timedelta(seconds=int(s)) for s in seconds], "pm25": 5.0}))
    assert not np.isnan(values(readings, HOUR)[1:-1]).any()


def test_a_pace_that_does_not_divide_the_step_leaves_no_gaps():
    assert values(read(frame(11 * MINUTE, pm25=[5] * 60)), 15 * MINUTE) == [5] * 44


@pytest.mark.parametrize("step", ["7min", "30s", "2d", "fast"])
def test_a_step_must_be_whole_minutes_that_divide_a_day(step):
    with pytest.raises(InputError, match="--step"):
        parse_step(step)


@pytest.mark.parametrize(("clock", "hours"), [("Europe/Rome", {0, 6, 12, 18}), ("UTC", {1, 2, 7, 8, 13, 14, 19, 20})])
def test_longer_steps_keep_to_the_clock_of_the_stamps_through_a_change(clock, hours):
    data = frame(6 * HOUR, datetime(2024, 3, 20), pm25=range(80))
    panel = grid(read(data, timezone="Europe/Rome", stamps_zone=clock), 6 * HOUR)
    assert panel.values.ravel().tolist() == list(range(80))
    assert set(panel.timeline.local(panel.timeline.at(range(80))).dt.hour()) == hours


def test_a_few_stamps_out_of_phase_do_not_move_the_steps():
    hourly = frame(start=START.replace(tzinfo=UTC), pm25=range(100))
    stray = frame(start=START.replace(tzinfo=UTC) - 50.5 * HOUR, station="B", pm25=[1, 2])
    assert grid(read(hourly, stray, timezone="Asia/Kolkata"), HOUR).timeline.start.minute == 0
