from datetime import datetime

import numpy as np
import polars as pl
import pytest
from fed import DAY, HOUR, MINUTE, QUICK, feed, get, hold, outdoors, ripple, room, tick
from served import NOW

import airahead
from airahead.errors import InputError

COLUMNS = ["origin", "time", "station", "variable", "mean", "q05", "q10", "q25", "q50", "q75", "q90", "q95"]


def origin(served, station):
    return datetime.fromisoformat(get(served, "forecast", station=station)[0]["origin"])


def reason(served, station):
    reply = served.client.get("/api/v1/forecast", params={"station": station})
    assert reply.status_code == 404
    return reply.json()["detail"]


def test_by_default_rooms_and_outdoor_stations_get_48_hours_at_their_own_steps(serve):
    served = serve(timezone="Europe/Berlin")
    feed(served, outdoors(), NOW - 5 * DAY, NOW)
    feed(served, room(), NOW - 3 * DAY, NOW)
    tick(served)
    outside, inside = (pl.DataFrame(get(served, "forecast", station=name)) for name in ("Harbour", "Living room"))
    assert outside.columns == COLUMNS
    assert (len(outside), len(inside)) == (6 * 48, 3 * 48 * 12)
    assert (origin(served, "Harbour"), origin(served, "Living room")) == (NOW - HOUR, NOW - 5 * MINUTE)
    assert outside["time"][0] == inside["time"][0] == NOW.isoformat()
    assert (np.diff(outside.select(COLUMNS[5:]).to_numpy()) >= 0).all()
    days = get(served, "forecast/index", station="Harbour")
    assert [day["date"] for day in days][:2] == ["2025-03-10", "2025-03-11"]


def test_a_model_file_gives_the_forecast_that_the_library_does(serve, tmp_path):
    past = outdoors().before(NOW)
    model = airahead.train(past, "ridge", targets="pm25,o3", horizon="6h")
    model.save(tmp_path / "own.safetensors")
    served = serve(timezone="Europe/Berlin", forecast={"model": "own.safetensors"})
    feed(served, outdoors(), NOW - 10 * DAY, NOW)
    tick(served)
    expected = airahead.forecast(past, model).table.filter(station="Harbour").select(COLUMNS[4:])
    found = pl.DataFrame(get(served, "forecast", station="Harbour")).select(COLUMNS[4:])
    np.testing.assert_allclose(found.to_numpy(), expected.to_numpy(), rtol=1e-4)


def test_stations_come_gain_variables_and_go(serve):
    served = serve(**QUICK)
    hold(served, "old", NOW, 60, pm25=ripple)
    hold(served, "new", NOW, 5, pm25=ripple)
    hold(served, "mast", NOW, 60, temperature=ripple)
    tick(served)
    assert "5 steps of 1h, and a forecast needs 24" in reason(served, "new")
    assert "no pollutant" in reason(served, "mast")
    assert "no readings" in reason(served, "nobody")

    hold(served, "new", NOW, 30, pm25=ripple, o3=ripple)
    tick(served)
    assert {row["variable"] for row in get(served, "forecast", station="new")} == {"pm25", "o3"}
    assert {row["variable"] for row in get(served, "forecast", station="old")} == {"pm25"}

    hold(served, "new", NOW + 2 * DAY, 48, pm25=ripple, o3=ripple)
    tick(served, 2 * DAY)
    assert origin(served, "new") == NOW + 2 * DAY - HOUR
    assert "24 hours up to the origin" in reason(served, "old")
    assert [row["station"] for row in get(served, "forecast/status") if "reason" in row] == ["mast", "old"]


def test_a_fast_logger_is_forecast_once_for_each_step_that_ends(serve):
    served = serve(**QUICK)
    hold(served, "a", NOW, 30 * 60, MINUTE, pm25=ripple)
    tick(served)
    first = served.assembly.cycle.view
    hold(served, "a", NOW + 50 * MINUTE, 50, MINUTE, pm25=ripple)
    tick(served, 50 * MINUTE)
    assert served.assembly.cycle.view is first
    tick(served, 9 * MINUTE)
    assert origin(served, "a") == NOW


def test_a_clock_that_is_fast_moves_no_origin(serve):
    served = serve(**QUICK)
    hold(served, "right", NOW, 40, pm25=ripple)
    hold(served, "fast", NOW + 3 * HOUR, 40, pm25=ripple)
    tick(served, 0 * MINUTE)
    assert origin(served, "right") == NOW


def test_forecasts_are_kept_and_scored_once_beside_persistence_across_a_restart(serve):
    served = serve(**QUICK)
    hold(served, "a", NOW, 40, pm25=lambda age: 100 - 2 * age)
    for hour in range(1, 7):
        tick(served, HOUR if hour > 1 else MINUTE)
        if hour == 1:
            first = get(served, "forecast", station="a")
        if hour == 5:
            served = serve(served.clock.now(), **QUICK)
        hold(served, "a", NOW + hour * HOUR, 1, pm25=100 + 2 * hour)
    tick(served, HOUR)
    assert get(served, "forecast", station="a", origin=first[0]["origin"]) == first
    (next_hour,) = get(served, "skill", station="a", by="hours")
    assert (next_hour["hours"], next_hour["cases"], next_hour["persistence_mae"], next_hour["bias"]) == (1, 4, 2, -2)
    assert next_hour["relative_mae"] == pytest.approx(1)


def test_old_forecasts_and_tallies_are_dropped(serve):
    served = serve(**QUICK)
    for lap in range(3):
        hold(served, "a", served.clock.now(), 40, pm25=ripple)
        tick(served)
        counts = served.service.database.query("SELECT count(*) FROM forecasts UNION ALL SELECT count(*) FROM skill")
        assert counts == [(2,), (1,)], lap
        served.clock.advance(20 * DAY - MINUTE)


def test_strangers_see_public_stations_alone(serve):
    served = serve(**QUICK, stations={"open": {"public": True}})
    for name in ("open", "closed"):
        hold(served, name, NOW, 40, pm25=ripple)
    tick(served)
    for path in ("forecast", "forecast/index", "skill"):
        codes = [served.stranger.get(f"/api/v1/{path}?station={name}").status_code for name in ("open", "closed")]
        assert codes == [200, 401]
    assert "closed" not in served.stranger.get("/api/v1/forecast/status").text


@pytest.mark.parametrize(
    ("forecast", "message"),
    [
        ({"model": "wardana/cnn-lstm"}, "needs a training run"),
        ({"model": "absent.safetensors"}, "absent.safetensors"),
        ({"model": "oracle"}, "forecast.model oracle"),
        ({"index": "mars"}, "forecast.index"),
        ({"room_step": "7min"}, "divides a day"),
    ],
)
def test_bad_settings_are_refused_at_the_start(serve, forecast, message):
    with pytest.raises(InputError, match=message):
        serve(forecast=forecast)


def test_a_damaged_model_is_fitted_again(serve, caplog):
    served = serve(**QUICK)
    hold(served, "a", NOW, 40, pm25=ripple)
    tick(served)
    with served.service.database.writing() as connection:
        connection.execute("UPDATE models SET file = substr(file, 1, 100)")
    served = serve(**QUICK)
    tick(served)
    assert origin(served, "a") == NOW - HOUR
    assert "cannot be loaded" in caplog.text


def test_intervals_widen_as_errors_grow_and_stay_so_after_a_restart(serve):
    def width():
        row = get(served, "forecast", station="a")[0]
        return row["q90"] - row["q10"]

    served, noise = serve(**QUICK), np.random.default_rng(0).normal(size=24 * 40)
    hold(served, "a", NOW, 24 * 30, pm25=lambda age: 100 + 5 * noise[age])
    tick(served, 0 * MINUTE)
    calm, (model,) = width(), get(served, "models")["in_service"]
    hold(served, "a", NOW + DAY, 24, pm25=lambda age: 100 + 25 * noise[-age - 1] * bool(age))
    tick(served, DAY)
    wild = width()
    assert get(served, "models")["in_service"] == [model]
    assert "widened" in str(get(served, "forecast/status")[0]["notes"])
    served = serve(NOW + DAY, **QUICK)
    tick(served, 0 * MINUTE)
    assert width() == wild > 1.5 * calm


def test_reading_each_variable_only_as_far_back_as_the_model_does_changes_no_forecast(serve, tmp_path):
    past = airahead.simulate_network(stations=2, days=34, start=NOW - 34 * DAY)
    model = airahead.train(past, "pretrained", targets="pm25", horizon="6h")
    model.save(tmp_path / "own.safetensors")
    served = serve(**QUICK | {"forecast": {"model": "own.safetensors"}}, timezone="Europe/Berlin")
    feed(served, past, NOW - 34 * DAY, NOW)
    tick(served)
    ((duty,),) = served.assembly.cycle.view.duties.values()
    assert (duty.windows["pm25"], duty.windows["temperature"]) == (28 * DAY, 7 * DAY)
    (batch,) = served.assembly.cycle.view.batches
    assert "no recent readings" not in str(batch.forecast.notes)
    np.testing.assert_allclose(batch.forecast.quantiles, airahead.forecast(past, model).quantiles, rtol=1e-5)


def test_a_first_model_is_fitted_again_after_an_upgrade_and_not_after_a_restart(serve, monkeypatch):
    def model():
        tick(served := serve(**QUICK))
        return get(served, "models")["in_service"][0]["id"]

    hold(serve(), "a", NOW, 60, pm25=ripple)
    assert (model(), model()) == (1, 1)
    monkeypatch.setattr("airahead.service.forecasting.lineup._RELEASE", " 99.0")
    assert (model(), model()) == (2, 2)
