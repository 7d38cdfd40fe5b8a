from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from made_readings import START, assert_sound, frame, read, wave
from polars.testing import assert_frame_equal

import airahead
from airahead.models.application import Application
from airahead.models.options import ModelOptions

QUARTER = timedelta(minutes=15)
OUTDOORS = np.random.default_rng(0).uniform(5, 80, 400)
# The room follows what the air outside was two hours before.
ROOM = frame(QUARTER, station="Den", iaq=2 * np.roll(OUTDOORS, 2).repeat(4), temperature=wave(1600, 96))
STREET = frame(station="Street", pm25=OUTDOORS)
WEATHER = frame(station="Airport", temperature=np.arange(400) % 30)


def inputs_of_the_room(readings, **options):
    model = airahead.train(readings, "ridge", horizon="30min", **options)
    panel = Application.of(model, readings, ModelOptions(), readings).panel
    return dict(zip(panel.variables, panel.values[:, panel.stations.index("Den")].T, strict=True))


def test_a_room_sees_each_outdoor_hour_once_it_has_ended():
    inputs = inputs_of_the_room(read(ROOM, STREET, WEATHER))
    assert list(inputs) == ["iaq", "temperature", "outdoor:pm25", "outdoor:temperature"]
    np.testing.assert_array_equal(inputs["outdoor:temperature"][:12], [np.nan] * 3 + [0] * 4 + [1] * 4 + [2])
    assert inputs["outdoor:pm25"][3] == pytest.approx(OUTDOORS[0])


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ({"outdoor_station": ["Park", None, None]}, 100),
        ({"latitude": [50.0, 50.1, 50.5], "longitude": [8, 8, 8]}, 100),
        ({"latitude": [50.0, 50.5, 50.1], "longitude": [8, 8, 8]}, OUTDOORS[0]),
        ({}, (100 + OUTDOORS[0]) / 2),
    ],
)
def test_a_rooms_outside_is_the_named_station_or_the_nearest_or_all(places, expected):
    stations = pl.DataFrame({"station": ["Den", "Park", "Street"], "kind": ["indoor", "outdoor", "outdoor"], **places})
    readings = read(ROOM, STREET, frame(station="Park", pm25=[100] * 400), stations=stations)
    assert inputs_of_the_room(readings)["outdoor:pm25"][3] == pytest.approx(expected)


def test_a_room_is_forecast_from_outside_without_its_own_past():
    options = {"inputs": "pm25", "horizon": "30min", "test_from": "2024-01-14", "every": "15min"}
    tested = airahead.backtest([ROOM, STREET], "ridge", **options)
    assert set(tested.table["station"]) == {"Den"}
    assert tested.scores()["r2"][0] > 0.6
    assert any("past of iaq is not among" in note for note in tested.notes)

    later = pl.col("time") >= pl.datetime(2024, 1, 13, 12)
    model = airahead.train([ROOM, STREET], "ridge", inputs="pm25", horizon="30min")
    other = ROOM.with_columns(iaq=pl.when(later).then(7).otherwise("iaq"))
    assert_frame_equal(*(airahead.forecast([room, STREET], model).table for room in (ROOM, other)))


def test_outdoor_readings_that_end_later_do_not_move_a_rooms_origin():
    room = frame(QUARTER, station="Den", co2=wave(1001, 96) * 20, pm25=wave(1001, 96))
    forecast = airahead.forecast([room, STREET], "ridge", horizon="1h")
    assert forecast.origin == START + 1000 * QUARTER
    assert set(forecast.table["station"]) == {"Den"}


def test_auto_forecasts_a_room_that_logs_every_three_seconds():
    room = airahead.simulate_room(days=2, step=timedelta(seconds=3))
    forecast = airahead.forecast(room, horizon="20min", settings={"members": 1, "steps": 100})
    assert (forecast.timeline.step, forecast.leads) == (timedelta(minutes=1), 20)
    assert set(forecast.variables) == {"pm25", "co2", "iaq"}
    assert_sound(forecast.table)


def test_an_outdoor_hour_that_begins_at_half_past_is_known_at_half_past():
    late = frame(start=START + 2 * QUARTER, station="Airport", temperature=np.arange(400) % 30)
    np.testing.assert_array_equal(inputs_of_the_room(read(ROOM, STREET, late))["outdoor:temperature"][4:6], [np.nan, 0])


def test_outdoor_readings_that_have_stopped_are_named():
    model = airahead.train([ROOM, STREET], "ridge", horizon="30min")
    assert any("reads outdoor:pm25 too" in note for note in airahead.forecast([ROOM, STREET[:300]], model).notes)


@pytest.mark.parametrize(("at", "is_named"), [(None, True), ("Den", False)])
def test_a_coarser_station_is_noted_only_if_it_was_asked_for(at, is_named):
    readings = read(frame(QUARTER, station="Den", co2=wave(1600, 96) + 400, pm25=wave(1600, 96)), STREET)
    notes = airahead.forecast(readings, "persistence", horizon="30min", at=at).notes
    assert any("Street pm25" in note for note in notes) == is_named
