"""Series that change between daily means and hours."""

from datetime import date, datetime

import polars as pl
import pytest
from made_readings import frame

import airahead
from airahead.data.durations import DAY, HOUR

MARCH = datetime(2024, 3, 20)


def days_of(air):
    return dict(air.daily.select("date", "aqi").rows())


@pytest.mark.parametrize("timezone", [None, "Europe/Berlin"])
@pytest.mark.parametrize(("days", "hours"), [(14, 48), (300, 24)])
@pytest.mark.parametrize("shape", ["one table", "two tables", "bare dates"])
def test_days_and_then_hours_are_both_rated(tmp_path, shape, days, hours, timezone):
    parts = [frame(DAY, MARCH, pm25=[9.0] * days), frame(HOUR, MARCH + days * DAY, pm25=[12.0] * hours)]
    if shape == "bare dates":
        parts[0].with_columns(pl.col("time").dt.date()).write_csv(path := tmp_path / "a.csv")
        path.write_text(path.read_text() + parts[1].write_csv(include_header=False))
    data = path if shape == "bare dates" else parts if shape == "two tables" else pl.concat(parts)
    air = airahead.aqi(airahead.read(data, timezone=timezone), "us")
    assert days_of(air) == {(MARCH + at * DAY).date(): 50 if at < days else 56 for at in range(days + hours // 24)}
    assert air.hourly["aqi"].to_list() == [56] * (hours - 1)


def test_hours_and_then_days():
    table = pl.concat([frame(HOUR, MARCH, pm25=[12.0] * 48), frame(DAY, MARCH + 2 * DAY, pm25=[9.0] * 3)])
    assert list(days_of(airahead.aqi(table, "us")).values()) == [56, 56, 50, 50, 50]


def test_a_daily_mean_never_passes_for_an_hour():
    table = pl.concat([frame(DAY, MARCH, pm25=[9.0] * 5), frame(HOUR, MARCH + 5 * DAY, pm25=[12.0] * 24)])
    air = airahead.aqi(table, "eu")
    assert air.hourly["date"].unique().to_list() == [date(2024, 3, 25)]
    assert any("leaves out PM2.5 read every" in note for note in air.notes)


def test_stray_hours_of_a_failing_analyser_are_no_days():
    table = pl.concat([frame(HOUR, MARCH, pm25=[12.0] * 24), frame(27 * HOUR, MARCH + 2 * DAY, pm25=[90.0] * 5)])
    assert days_of(airahead.aqi(table, "us")) == {MARCH.date(): 56}
