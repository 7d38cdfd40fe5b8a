import numpy as np
import polars as pl
import pytest
from made_readings import HOUR, START, frame
from polars.testing import assert_frame_equal

import airahead

HOURS = 1500
WIND = np.random.default_rng(0).uniform(0.5, 8, HOURS // 6).repeat(6)
DATA = frame(pm25=100 / (1 + WIND), wind_speed=WIND)
TEST = {"test_from": START + 1200 * HOUR, "every": "12h"}


@pytest.fixture(scope="module")
def model():
    return airahead.train(DATA, until=TEST["test_from"], horizon="12h", settings={"members": 1, "steps": 500})


def run(issued, speeds, first=HOURS):
    """A forecast for the hours from `first`, issued at hour `issued`."""
    rows = frame(start=START + first * HOUR, wind_speed=speeds).drop("station")
    return rows.with_columns(issued=pl.lit(START + issued * HOUR))


def test_observed_weather_helps_and_is_called_an_upper_bound(model):
    blind, seeing = (airahead.backtest(DATA, model, observed_weather=flag, **TEST) for flag in (False, True))
    assert seeing.relative_mae < 0.5 * blind.relative_mae
    assert [any("upper bound" in note for note in result.notes) for result in (blind, seeing)] == [False, True]


def test_issued_forecasts_of_the_true_weather_equal_the_observed(model):
    runs = pl.concat(run(hour - 1, WIND[hour : hour + 12], hour) for hour in range(1200, HOURS, 12))
    issued = airahead.backtest(DATA, model, weather=runs, **TEST)
    assert_frame_equal(issued.table, airahead.backtest(DATA, model, observed_weather=True, **TEST).table)


def test_an_origin_sees_the_newest_run_issued_by_then(model):
    def median(*runs):
        return airahead.forecast(DATA, model, weather=pl.concat(runs)).median.mean()

    calm, windy = run(HOURS - 9, [1] * 12), run(HOURS - 1, [7] * 12)
    assert median(calm) > 2 * median(windy)
    assert median(calm, windy) == median(windy)
    assert median(calm, run(HOURS + 1, [7] * 12)) == median(calm)


def test_a_run_that_comes_too_late_is_not_used_and_says_so(model):
    late = airahead.forecast(DATA, model, weather=run(HOURS + 1, [7] * 12))
    assert_frame_equal(late.table, airahead.forecast(DATA, model).table)
    assert any("weather forecast was not used" in note for note in late.notes)


def test_a_model_learns_from_issued_runs_where_the_readings_have_no_weather():
    runs = pl.concat(run(hour - 1, WIND[hour : hour + 18], hour) for hour in range(0, HOURS, 6))
    options = {"horizon": "12h", "settings": {"members": 1, "steps": 500}}
    assert airahead.backtest(DATA.drop("wind_speed"), weather=runs, **options, **TEST).relative_mae < 0.4
