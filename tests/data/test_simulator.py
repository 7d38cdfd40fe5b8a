from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from airahead.data.readings import Readings
from airahead.data.simulator import simulate_network, simulate_room
from airahead.data.variables import describe

LOCAL = pl.col("time").dt.convert_time_zone("Europe/Berlin").dt


@pytest.fixture(scope="module")
def year() -> Readings:
    return simulate_network(6, 365, faults=False)


def wide(readings: Readings, station: str) -> pl.DataFrame:
    return readings.table.filter(station=station).pivot("variable", index="time", values="value")


@pytest.mark.parametrize(
    "readings",
    [simulate_network(1, 1), simulate_network(103, 3), simulate_room(2), simulate_room(3, step=timedelta(hours=1))],
    ids=["one station", "two blocks", "room", "hourly room"],
)
def test_holds_the_invariants_of_readings(readings):
    table = readings.table
    assert table.schema == {
        "time": pl.Datetime("us", "UTC"),
        "station": pl.Enum(readings.stations),
        "variable": pl.Enum(readings.variables),
        "value": pl.Float64,
    }
    assert table.equals(table.unique(["station", "variable", "time"]).sort("station", "variable", "time"))
    for (name,), rows in table.group_by("variable"):
        assert rows["value"].is_between(describe(name).low, describe(name).high).all()
    assert tuple(readings.places) == readings.stations
    assert "simulated" in readings.source
    assert "simulated" in readings.notes[0]


def test_size_and_start_are_as_asked():
    start = datetime(2020, 2, 3, tzinfo=UTC)
    readings = simulate_network(8, 2, start=start, faults=False)
    assert len(readings.stations) == 8
    assert readings.table.height == 8 * 48 * 12
    assert readings.table["time"].min() == start
    assert not readings.rooms


@pytest.mark.parametrize("simulate", [simulate_network, simulate_room])
def test_the_seed_decides_everything(simulate):
    assert simulate(days=2, seed=1).table.equals(simulate(days=2, seed=1).table)
    assert not simulate(days=2, seed=1).table.equals(simulate(days=2, seed=2).table)


@pytest.mark.parametrize("months", [(1, 2), (6, 7)])
def test_the_rush_hour_follows_the_local_clock_in_winter_and_summer(year, months):
    mornings = wide(year, "Ring Road").filter(LOCAL.month().is_in(months), LOCAL.weekday() < 6, LOCAL.hour() < 13)
    assert mornings.group_by(hour=LOCAL.hour()).agg(pl.mean("no2")).sort("no2")["hour"][-1] in (8, 9)


def test_weekends_are_cleaner(year):
    weekday, weekend = wide(year, "Ring Road").group_by(end=LOCAL.weekday() > 5).mean().sort("end")["no2"]
    assert weekend < 0.85 * weekday


def test_weather_and_chemistry_drive_the_air(year):
    air = wide(year, "City Centre")
    assert air.select(pl.corr("no2", "o3")).item() < -0.3
    assert air.select(pl.corr("pm25", "wind_speed")).item() < -0.3
    assert air.filter(pl.col("rain") > 0.5)["pm25"].mean() < 0.6 * air["pm25"].mean()
    assert air.select(pl.corr("pm25", pl.col("pm25").shift(24))).item() > 0.4


def test_the_upwind_station_leads(year):
    by_longitude = sorted(year.places.values(), key=lambda place: place.longitude)
    west, east = (wide(year, by_longitude[end].name) for end in (0, -1))
    western, eastern = (np.diff(np.log(air["so2"].to_numpy() + 0.1)) for air in (west, east))
    westerly = west["wind_direction"].is_between(240, 300).to_numpy()[1:]
    likeness = {lag: np.corrcoef(western[westerly], np.roll(eastern, -lag)[westerly])[0, 1] for lag in range(-8, 9)}
    assert sum(likeness[lag] for lag in range(1, 9)) > sum(likeness[-lag] for lag in range(1, 9)) + 0.3


def test_faults_spoil_a_little_of_the_same_air(year):
    both = year.table.join(simulate_network(6, 365).table, on=["time", "station", "variable"], how="left")
    read, true = pl.col("value_right"), pl.col("value")
    assert 0.01 < both["value_right"].is_null().mean() < 0.06
    assert both.select((read == true).mean()).item() > 0.99
    pm25 = both.filter(variable="pm25")
    assert pm25.select((read > 5 * true).any()).item()
    runs = pm25["value_right"].rle().struct.unnest()
    assert runs.filter(pl.col("value").is_not_null())["len"].max() >= 8
    assert runs.filter(pl.col("value").is_null())["len"].max() >= 24


def test_a_room_follows_the_people_in_it():
    readings = simulate_room(28)
    assert readings.rooms == readings.stations
    assert readings.variables == ("pm25", "co2", "iaq", "temperature", "humidity")
    hours = wide(readings, "Living room").filter(LOCAL.weekday() < 6).group_by(hour=LOCAL.hour()).mean().sort("hour")
    # Two people exhale 0.032 m³ an hour into 70 m³ at half an air change: 914 ppm above the 425 outside.
    assert hours["co2"][6] == pytest.approx(1339, abs=25)
    assert hours["co2"][15] < 800
    assert hours["pm25"].arg_max() == 19
