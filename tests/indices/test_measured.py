"""From readings to the index: averaging, completeness and clocks."""

from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest
from made_readings import frame

from airahead import InputError, aqi
from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.indices import INDICES
from airahead.indices.windows import NowCast, nowcasts

JUNE = datetime(2026, 6, 1)
NAN = np.nan
AIRNOW = [34.9, 43, 50, 64.9, 69.2, 66.2, 53.7, 48.6, 49.2, 35, NAN, 21]


def rated(index, step=HOUR, start=JUNE, **columns):
    return aqi(frame(step, start, **columns), index)


@pytest.mark.parametrize(
    ("hours", "rule", "expected"),
    [
        (AIRNOW, NowCast(), 28.4098),
        ([30] * 11 + [40], NowCast(), 32.5818),
        ([30] * 11 + [40], NowCast(weight_decimals=2, factor=0.694), 22.6118),
        ([0] * 12, NowCast(), 0),
        ([30] * 10 + [NAN, NAN], NowCast(), NAN),
    ],
)
def test_nowcasts(hours, rule, expected):
    found = nowcasts(np.float32(hours)[:, None, None], 12, range(11, 12), rule)
    assert found.item() == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_hours_take_the_nowcast():
    hourly = rated("us", pm25=AIRNOW).hourly
    assert hourly["time"][0] == JUNE + HOUR
    assert hourly.select("aqi", "category", "leading", "aqi_pm25").row(-1) == (87, "Moderate", "pm25", 87)
    assert rated("mx", pm25=[30] * 11 + [40]).latest["category"].item() == "Aceptable"


def test_us_ozone_leans_on_the_newest_of_eight_hours():
    # The weight is 22 / 80, and the mean 65.15 ppb.
    hours = frame(o3=[500, 22, 35, NAN, 60, 74, 80, 69, 63])
    assert aqi(hours, "us", units={"o3": "ppb"}).latest["aqi"].item() == 84


@pytest.mark.parametrize("step", [HOUR, 5 * MINUTE])
@pytest.mark.parametrize("name", ["us", "mx"])
def test_ppb_come_back_as_they_were_read_at_every_breakpoint(name, step):
    index = INDICES[name]
    for scale in index.scales["day"]:
        if scale.unit.startswith("pp") and scale.role == "main":
            gas, ends = scale.figure.variable, scale.ends[:3]
            levels = [round(end + more * 10**-scale.decimals, 3) for end in ends for more in (0, 1)]
            frames = [frame(step, JUNE, f"S{n}", **{gas: [level] * (DAY // step)}) for n, level in enumerate(levels)]
            found = aqi(pl.concat(frames), name, units={gas: scale.unit})
            expected = [top + more for top in index.tops[:3] for more in (0, 1)]
            assert found.daily["aqi"].to_list() == found.latest["aqi"].to_list() == expected


@pytest.mark.parametrize(("name", "least"), [("us", 18), ("cn", 20), ("eu", 18), ("uk", 18), ("in", 16), ("mx", 18)])
def test_each_index_has_its_own_least_hours(name, least):
    days = [rated(name, pm25=[80] * hours + [NAN] * (24 - hours) + [80] * 24).daily for hours in (least, least - 1)]
    assert [day["date"].to_list() for day in days] == [[date(2026, 6, 1), date(2026, 6, 2)], [date(2026, 6, 2)]]


def test_hour_ending_stamps_close_the_day(tmp_path):
    rows = [f"2026-01-01 {hour:02}:00,{34 if hour == 24 else 10}" for hour in range(1, 25)]
    (tmp_path / "a.csv").write_text("\n".join(["time,pm25", *rows]))
    # The mean is 11.0.
    assert aqi(tmp_path / "a.csv", stamps="end").daily.select("date", "aqi").rows() == [(date(2026, 1, 1), 55)]


@pytest.mark.parametrize("values", [[20], [20, 400], [20, -0.5, 12, 225.5, 9]])
def test_daily_rows_are_days_and_not_hours(values):
    found = rated("us", DAY, pm25=values)
    assert found.daily["aqi"].to_list() == [{20: 71, 400: 649, -0.5: 0, 12: 56, 225.5: 301, 9: 50}[c] for c in values]
    assert found.hourly.is_empty()


def test_one_hour_of_a_network_at_midnight_is_no_day():
    found = rated("us", pm25=[8.6], no2=[100])
    assert (found.hourly.select("aqi", "leading").rows(), found.daily.height) == ([(50, "no2")], 0)
    assert "--step 1h" in rated("cn", pm25=[200]).notes[0]
    assert aqi(frame(HOUR, JUNE, pm25=[200]), "cn", step="1h").table["period"].to_list() == ["hour"]


def test_a_stray_stamp_is_left_out():
    found = aqi([frame(HOUR, JUNE, pm25=[12] * 48), frame(HOUR, datetime(1970, 1, 1), pm25=[500])], "eu")
    assert found.hourly["aqi"].to_list() == [2] * 48


def test_an_index_beside_a_concentration_is_not_rated():
    assert rated("us", PM25=[8.6] * 24, PM25_AQI=[31] * 24).daily["aqi"].item() == 48


def test_a_filters_days_join_an_analysers_hours():
    frames = [frame(DAY, JUNE, pm25=[35.9, 5, 5, 5]), frame(HOUR, JUNE, o3=[120] * 96)]
    daily = aqi(frames, "us", timezone="America/Denver").daily
    assert daily.select("aqi", "leading").rows() == [(102, "pm25"), *[(71, "o3")] * 3]


def test_the_uk_takes_so2_by_the_quarter_hour_and_never_by_the_hour():
    quarters = frame(15 * MINUTE, JUNE, so2=[0] * 41 + [400] + [0] * 54)
    found = aqi([quarters, frame(HOUR, JUNE, no2=[70] * 24)], "uk")
    assert found.daily.select("aqi", "leading").rows() == [(5, "so2")]
    assert found.hourly["aqi"].to_list() == [2] * 10 + [5] + [2] * 13
    hourly = rated("uk", so2=[400] * 24, no2=[70] * 24)
    assert hourly.daily["aqi"].item() == 2
    assert any("leaves out SO₂" in note for note in hourly.notes)


def test_uk_ozone_belongs_to_the_day_in_which_its_window_ends():
    assert rated("uk", o3=[0] * 17 + [130] * 8 + [0] * 23).daily["aqi"].to_list() == [4, 5]


def test_running_means():
    # After 6 hours of 100 the mean of 24 is 32.5, and after 7 it is 36.25.
    hourly = rated("uk", pm25=[10] * 24 + [100] * 7).hourly
    assert (hourly["time"][0], hourly["aqi"].to_list()[-2:]) == (JUNE + 17 * HOUR, [3, 4])


def test_europes_day_is_its_worst_hour():
    assert rated("eu", pm25=[4] * 23 + [16]).daily["category"].item() == "Moderate"


def test_china_names_ties_and_withholds_a_low_index_that_lacks_a_pollutant():
    six = {"pm25": [35, 60], "pm10": [50, 120], "no2": [20] * 2, "o3": [20] * 2, "so2": [5] * 2, "co": [500] * 2}
    assert rated("cn", **six).hourly.select("aqi", "leading").rows() == [(50, None), (100, "pm25+pm10")]
    alone = rated("cn", pm25=[60, 75])
    assert alone.hourly.select("aqi", "aqi_pm25").rows() == [(None, 100), (114, 114)]
    assert any("all six pollutants" in note for note in alone.notes)


@pytest.mark.parametrize(("names", "expected"), [("pm25 no2 so2", 56), ("pm25 no2", None), ("no2 so2 o3", None)])
def test_india_needs_three_pollutants_with_particles_among_them(names, expected):
    assert rated("in", **{name: [34] * 24 for name in names.split()}).daily["aqi"].item() == expected


def test_a_series_that_crosses_a_revision_changes_bands_on_the_local_date():
    hours = frame(start=datetime(2025, 12, 31, 6, tzinfo=UTC), pm25=[30] * 48)
    found = aqi(hours, "mx", timezone="America/Mexico_City")
    assert found.daily.select("date", "category").rows() == [
        (date(2025, 12, 31), "Aceptable"),
        (date(2026, 1, 1), "Mala"),
    ]
    assert any("2024 and 2025" in note for note in found.notes)


def test_utc_alone_gives_periods_that_end_with_the_readings():
    found = rated("us", start=JUNE.replace(tzinfo=UTC), pm25=[100] * 6 + [12] * 24)
    assert found.daily.select("time", "date", "period", "aqi").rows() == [
        (datetime(2026, 6, 1, 6, tzinfo=UTC), None, "24h", 56)
    ]
    assert any("rolling" in note for note in found.notes)


@pytest.mark.parametrize(
    ("start", "hours"), [(datetime(2026, 3, 28, 23, tzinfo=UTC), 23), (datetime(2026, 10, 24, 22, tzinfo=UTC), 25)]
)
@pytest.mark.parametrize("each", [1, 4])
def test_days_on_which_the_clocks_change(start, hours, each):
    readings = frame(HOUR / each, start, pm25=np.repeat([12] * hours + [35.9] * 24, each))
    assert aqi(readings, timezone="Europe/Berlin").daily["aqi"].to_list() == [56, 102]


def test_bosch_rates_each_step():
    hourly = rated("bosch", 5 * MINUTE, iaq=[150, 251, 20]).hourly
    assert hourly.select("period", "aqi").rows() == [("5min", 150), ("5min", 251), ("5min", 20)]


@pytest.mark.parametrize(
    ("index", "step", "columns", "message"),
    [
        ("usa", HOUR, {"pm25": [5] * 3}, "Choose from us, cn"),
        ("us", HOUR, {"iaq": [50] * 3}, "Give --index bosch"),
        ("eu", DAY, {"pm25": [5] * 3}, "needs hourly values"),
        ("uk", HOUR, {"pm25": [5] * 3}, "enough readings"),
    ],
)
def test_what_cannot_be_rated_says_why(index, step, columns, message):
    with pytest.raises(InputError, match=message):
        rated(index, step, **columns)
