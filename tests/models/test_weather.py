from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
import polars.selectors as cs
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
    return airahead.train(
        DATA, until=TEST["test_from"], horizon="12h", settings={"members": 1, "steps": 500, "pretrained": False}
    )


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
    issued, observed = (
        airahead.backtest(DATA, model, fixed_intervals=True, **source, **TEST)
        for source in ({"weather": runs}, {"observed_weather": True})
    )
    assert_frame_equal(issued.table, observed.table)


def test_an_origin_sees_the_newest_run_issued_by_then(model):
    def median(*runs):
        return airahead.forecast(DATA, model, weather=pl.concat(runs)).median.mean()

    calm, windy = run(HOURS - 9, [1] * 12), run(HOURS - 1, [7] * 12)
    assert median(calm) > 2 * median(windy)
    assert median(calm, windy) == median(windy)
    assert median(calm, run(HOURS + 1, [7] * 12)) == median(calm)


def ending(table, hours_ago, zone):
    """Moved in time, so that the readings end that many whole hours ago."""
    end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0, tzinfo=None) - hours_ago * HOUR
    return table.with_columns((cs.datetime() + (end - START - HOURS * HOUR)).dt.replace_time_zone(zone))


@pytest.mark.parametrize("zone", ["UTC", None])
@pytest.mark.parametrize(("hours_ago", "live"), [(0, True), (5, True), (30, False)])
def test_a_live_forecast_uses_the_newest_run_at_hand_and_a_replay_does_not(model, hours_ago, live, zone):
    model = replace(model, trained_until=model.trained_until.replace(tzinfo=zone and UTC))

    def median(*runs):
        weather = ending(pl.concat(runs), hours_ago, zone)
        return airahead.forecast(ending(DATA, hours_ago, zone), model, weather=weather).median.mean()

    calm, fresh = run(HOURS - 9, [1] * 12), run(HOURS + hours_ago, [7] * 12)
    windy = median(run(HOURS - 1, [7] * 12))
    assert median(calm) > 2 * windy
    assert median(calm, fresh) == (windy if live else median(calm))
    assert median(calm, run(HOURS + hours_ago + 20, [7] * 12)) == median(calm)


def test_a_backtest_up_to_the_present_sees_no_run_issued_after_an_origin(model):
    model = replace(model, trained_until=START.replace(tzinfo=UTC))
    data, late = (ending(table, 0, "UTC") for table in (DATA, run(HOURS - 12.5, [7] * 12, HOURS - 12)))
    blind, given = (airahead.backtest(data, model, test_from=data["time"][-12], weather=runs) for runs in (None, late))
    assert_frame_equal(given.table, blind.table)


def test_a_run_that_comes_too_late_is_not_used_and_says_so(model):
    late = airahead.forecast(DATA, model, weather=run(HOURS + 1, [7] * 12))
    assert_frame_equal(late.table, airahead.forecast(DATA, model).table)
    assert any("weather forecast was not used" in note for note in late.notes)


def test_a_model_learns_from_issued_runs_where_the_readings_have_no_weather():
    runs = pl.concat(run(hour - 1, WIND[hour : hour + 18], hour) for hour in range(0, HOURS, 6))
    options = {"horizon": "12h", "settings": {"members": 1, "steps": 500, "pretrained": False}}
    assert airahead.backtest(DATA.drop("wind_speed"), weather=runs, **options, **TEST).relative_mae < 0.4


def test_a_physical_models_biased_forecast_of_the_target_is_learned_like_weather():
    biased = 5 + 50 / (1 + WIND)
    runs = pl.concat(run(hour - 1, biased[hour : hour + 18], hour) for hour in range(0, HOURS, 6))
    options = {"horizon": "12h", "settings": {"members": 1, "steps": 500, "pretrained": False}}
    tested = airahead.backtest(DATA.drop("wind_speed"), weather=runs.rename({"wind_speed": "pm25"}), **options, **TEST)
    assert tested.relative_mae < 0.3


def test_a_station_without_weather_takes_the_nearest_weather_stations():
    frames = [
        DATA.drop("wind_speed"),
        *(frame(station=name, wind_speed=WIND + more) for name, more in (("M", 0), ("N", 9))),
    ]
    stations = pl.DataFrame({"station": ["A", "M", "N"], "latitude": [50.0, 50.1, 50.9], "longitude": 8.0})
    borrowed = airahead.forecast(frames, "ridge", stations=stations).table
    assert_frame_equal(borrowed, airahead.forecast(DATA, "ridge").table, rel_tol=1e-4)


def test_a_later_run_for_another_site_does_not_change_an_earlier_forecast(model):
    early = run(1199, [7] * 12, 1200).with_columns(station=pl.lit("City"))
    late = run(1300, [1] * 12, 1301).with_columns(station=pl.lit("A"))
    blind, first, second = (
        airahead.backtest(DATA, model, weather=runs, **TEST).mean[0] for runs in (None, early, pl.concat([early, late]))
    )
    np.testing.assert_array_equal(first, second)
    assert (first != blind).all()


def test_rows_issued_after_their_time_teach_nothing():
    afterwards = frame(humidity=WIND * 10).drop("station").with_columns(issued=pl.lit(START + HOURS * HOUR))
    assert list(airahead.train(DATA, "ridge", weather=afterwards, horizon="2h").layout.weather) == ["wind_speed"]


def test_a_rooms_weather_is_that_outside_it():
    frames = [frame(station="Den", co2=WIND * 100 + 400, temperature=[21] * HOURS), frame(temperature=[5] * HOURS)]
    assert airahead.train(frames, "ridge", horizon="2h").layout.weather["temperature"][0] == 5
