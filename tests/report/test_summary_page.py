import re

import numpy as np
import pytest
from report.made_summaries import made_summary, noise, text

from airahead.data.durations import DAY
from airahead.report.pages import summary_page


def read(stations, **options) -> str:
    page = text(summary_page(made_summary(stations, **options)))
    assert not re.search(r"\b(nan|None|inf)\b", page)
    return page


def test_completeness_and_correlation_between_stations():
    page = read({"Park": {"pm25": noise()}, "Road": {"pm25": 2 * noise()[:120]}})
    assert "10 days of readings from 2 stations, 75.0 % complete" in page
    assert "least complete series is PM2.5 at Road, with 50.0 % of the steps" in page
    assert "Park Road Park 1.00 1.00 Road 1.00 1.00" in page
    assert "roses" not in page


def test_a_variable_that_comes_first_is_said_to_be_earlier():
    page = read({"A": {"pm25": noise()[:-3], "traffic": noise()[3:]}})
    assert "traffic 1.00, 3 hours earlier" in page
    assert "PM2.5 1.00, 3 hours later" in page


def test_memory_is_where_the_autocorrelation_falls_to_the_mark():
    # The correlation is the cosine of the lag: 0.81 at 2 hours and 0.59 at 3.
    assert "stays above 0.7 for 2 hours" in read({"A": {"pm25": 30 + np.sin(np.arange(400) * np.pi / 10)}})


def test_a_north_wind_either_side_of_zero():
    wind = {"wind_direction": [355, 5, 181] * 40, "wind_speed": [3] * 120}
    air = {"pm25": [80, 80, 10] * 40}
    for stations in ({"A": air | wind}, {"A": air, "Mast": wind}):
        page = read(stations)
        assert "Most often from N (67 %)" in page
        assert "Mean highest from N (80), lowest from S (10)" in page
        assert re.search(r"Wind from north PM2.5 1.00 – \S+ 1.00", page)


def test_utc_hours_are_not_passed_off_as_local():
    assert "By hour in UTC" in read({"A": {"pm25": noise()}}, timezone=None)
    assert "UTC" not in read({"A": {"pm25": noise()}})


def test_daily_data_has_no_hours():
    page = read({"A": {"pm25": noise(90)}}, step=DAY)
    assert "By weekday" in page
    assert "By hour" not in page


def test_a_rooms_temperature_is_not_the_weather():
    page = read({"Room": {"co2": 20 * noise(), "temperature": [21] * 240}, "Yard": {"temperature": [5] * 240}})
    assert "Temperature °C 5.00 5.00 5.00 5.00 5.00 5.00 0 240 Temperature indoors °C 21.0" in page


@pytest.mark.parametrize(
    "series",
    [{"pm25": [7]}, {"pm25": [7, 9, 8]}, {"pm25": [7] * 99, "own": [0] * 99}, {"wind_direction": [10, 350]}],
)
def test_little_or_constant_data_says_what_is_lacking(series):
    assert "It needs two variables that vary" in read({"A": series})


def test_stationarity():
    page = read({"A": {"pm25": noise(), "drift": (noise() - 29).cumsum()}})
    assert "PM2.5 rejected <0.001" in page
    assert "drift not rejected" in page


def test_the_page_does_not_grow_with_the_network():
    few, many = (
        summary_page(made_summary({f"S{n:03}": {"pm25": noise(24, n)} for n in range(count)})) for count in (100, 1000)
    )
    assert abs(len(many) - len(few)) < 2000
    assert "60 least complete of the 1,000 stations" in text(many)
