from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest
from indices.made_forecasts import LAST_HOUR_IN_BERLIN, made_forecast
from made_readings import frame
from polars.testing import assert_frame_equal

from airahead import InputError, aqi, forecast
from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.indices import INDICES
from airahead.indices.forecasts import IndexForecast

LEVELS = {"pm25": 40, "pm10": 70, "no2": 50, "o3": 110, "so2": 30, "co": 2000}


def indexed(name, medians, **options):
    return IndexForecast.of(made_forecast(medians, **options), INDICES[name])


@pytest.mark.parametrize("name", ["us", "cn", "eu", "uk", "in", "mx"])
def test_a_sure_forecast_gives_the_index_that_its_readings_would(name):
    random = np.random.default_rng(0)
    series = {key: level * random.gamma(3, 0.3, 72 + 48) for key, level in LEVELS.items()}
    origin = LAST_HOUR_IN_BERLIN + 9 * HOUR
    stated = indexed(
        name,
        {key: values[72:] for key, values in series.items()},
        past={key: values[:72] for key, values in series.items()},
        origin=origin,
    )
    measured = aqi(frame(start=origin - 71 * HOUR, **series), name, timezone="Europe/Berlin")
    columns = "time", "date", "period", "station", "aqi", "category"
    assert_frame_equal(stated.hourly.select(columns), measured.hourly.select(columns).tail(48))
    assert_frame_equal(stated.daily.select(columns), measured.daily.select(columns).tail(2))


def test_the_first_hour_joins_what_was_measured():
    # A NowCast of 32.58.
    assert indexed("us", {"pm25": 40}, past={"pm25": 30}).hourly["aqi"][0] == 95


def test_every_category_has_its_chance():
    hour = indexed("eu", {"pm25": 25, "no2": 0}, spread=1).hourly.row(0, named=True)
    chances = [hour[f"p_{name}"] for name in ("good", "fair", "moderate", "poor", "very_poor", "extremely_poor")]
    # The root is normal around 5, and those of 5, 15 and 50 lie 2.76 and 1.13 below and 2.07 above.
    assert chances == pytest.approx([0.003, 0.127, 0.851, 0.019, 0, 0], abs=0.03)
    assert sum(chances) == pytest.approx(1)
    assert (hour["category"], hour["leading"]) == ("Moderate", "pm25")


def test_the_table_keeps_its_rows_and_gains_the_hour_and_the_day():
    levels = {"pm25": [[np.nan] * 30, [16] * 24 + [4] * 6], "no2": 1}
    plain, stated = (
        made_forecast(levels, stations=("A", "B"), leads=30),
        indexed("eu", levels, stations=("A", "B"), leads=30),
    )
    assert_frame_equal(stated.table.select(plain.table.columns), plain.table)
    rows = stated.table.filter(station="B", variable="no2").select("aqi", "day_date", "day_category").rows()
    assert rows == [(3, date(2025, 1, 14), "Moderate")] * 24 + [(1, None, None)] * 6
    assert stated.table.filter(station="A")["aqi"].to_list() == [1] * 30


def test_finer_steps_carry_their_hours_index_and_bosch_each_steps():
    options = {"step": 30 * MINUTE, "leads": 4}
    hours = indexed("eu", {"pm25": [30, 2, 4, 90]}, past={"pm25": 2}, **options)
    assert hours.table["aqi"].to_list() == [3, 1, 1, None]
    assert indexed("bosch", {"iaq": [40, 150, 251, 99]}, **options).table["aqi"].to_list() == [40, 150, 251, 99]


def test_daily_steps_have_days_only():
    options = {"step": DAY, "origin": LAST_HOUR_IN_BERLIN + HOUR, "leads": 2}
    stated = indexed("us", {"pm25": [12, 35.9], "o3": 200}, **options)
    assert stated.table.filter(variable="o3").select("aqi", "day_aqi").rows() == [(None, 56), (None, 102)]
    assert stated.notes == ("The US AQI leaves out O₃ read every 24h: it needs hourly values.",)


def test_bands_change_within_a_forecast():
    stated = indexed("mx", {"pm25": 30}, origin=datetime(2025, 12, 30, 22, tzinfo=UTC))
    assert stated.daily["category"].to_list() == ["Aceptable", "Mala"]


def test_without_a_local_clock_no_day_has_a_date():
    daily = indexed("us", {"pm25": 12}, timezone=None).daily
    assert daily.select("time", "date", "period").row(0) == (LAST_HOUR_IN_BERLIN + HOUR, None, "24h")


def test_too_few_pollutants_for_an_official_index_are_noted():
    assert "rests on fewer" in indexed("in", {"pm25": 45}).notes[0]
    assert not indexed("in", LEVELS).notes
    assert indexed("cn-2026", {"pm25": 20}).daily.select("aqi", "leading").row(0) == (29, None)


def test_an_index_of_nothing_that_is_forecast_is_refused_before_training():
    readings = frame(pm25=[5] * 3, co2=[500] * 3)
    with pytest.raises(InputError, match="none of what the US AQI rates"):
        forecast(readings, index="us", targets="co2")


def test_the_public_function(network):
    stated = forecast(network, "persistence", index="UK")
    assert stated.daily.group_by("station").agg(pl.len())["len"].to_list() == [2] * 4
