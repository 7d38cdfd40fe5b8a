import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_readings import frame, read, wave, where
from polars.testing import assert_frame_equal

import airahead
from airahead import InputError
from airahead.data.stations import Station
from airahead.execution import IN_TURN
from airahead.graph.graphs import Graph
from airahead.models.catalogue import find_model
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.options import ModelOptions
from airahead.progress import silent
from airahead.training.partitioning import partition
from airahead.training.regional import fit_regions

FORMAT_2 = Path(__file__).parents[1] / "models" / "format-2.safetensors"
TEST_FROM = "2025-01-26"
QUICK = {"horizon": "3h", "jobs": 1}
STATION, VARIABLE = pl.col("station"), pl.col("variable")


@pytest.fixture(scope="module")
def readings():
    """Enough stations that a region and its halo are not all of them."""
    whole = airahead.simulate_network(32, 24)
    return where(whole, VARIABLE.is_in(["pm25", "no2", "temperature"]))


@pytest.fixture(scope="module")
def model(readings):
    return airahead.train(readings, "ridge", until=TEST_FROM, regions=4, **QUICK)


def quantiles(readings, model, stations, **more):
    table = airahead.forecast(readings, model, fixed_intervals=True, **more).table
    return table.filter(STATION.is_in(stations)).sort("station", "variable", "time")


def test_regions_are_compact_and_of_equal_size():
    places = {f"{x}{y}": Station(f"{x}{y}", 50 + y / 10, 10 + x / 7) for x in range(4) for y in range(4)}
    regions = partition(list(places), places, 4)
    assert sorted(regions) == [
        ("00", "01", "10", "11"),
        ("02", "03", "12", "13"),
        ("20", "21", "30", "31"),
        ("22", "23", "32", "33"),
    ]
    places["room"] = Station("room", outdoor_station="00")
    assert partition([*places, "x", "y"], places, 3)[0][-1] == "room"
    assert partition(list("edcba"), {}, 2) == [("a", "b"), ("c", "d", "e")]


def test_a_region_with_its_halo_learns_what_it_would_from_the_whole_network(readings, model):
    for region in model.graph.regions[::3]:
        alone = airahead.train(readings, "ridge", until=TEST_FROM, at=region.stations, **QUICK)
        assert_frame_equal(*(quantiles(readings, one, region.stations) for one in (model, alone)), rel_tol=1e-4)
    assert len(set(region.stations).union(*map(model.surroundings.neighbours.get, region.stations))) < 32


def test_it_is_one_file(readings, model, tmp_path):
    model.save(path := tmp_path / "model.safetensors")
    assert_frame_equal(*(airahead.forecast(readings, one).table for one in (model, path)), check_exact=True)
    assert "Trained in 4 regions of 8 stations." in model.notes


def two_stations():
    hours = np.arange(200)
    first = frame(pm25=20 + hours % 24 + hours % 7, temperature=hours % 11)
    second = frame(pm25=50 - hours % 24 + hours % 5)
    return pl.concat(
        [first.with_columns(station=pl.lit("a")), second.with_columns(station=pl.lit("b"))], how="diagonal"
    )


def test_a_file_of_format_2_still_gives_its_forecast():
    """Users' files must open in every later release: never make this file again."""
    table = airahead.forecast(two_stations(), FORMAT_2).table
    expected = json.loads(FORMAT_2.with_suffix(".json").read_text())
    np.testing.assert_allclose(table.select("mean", "q05", "q50", "q95"), expected, rtol=1e-4)


def test_a_backtest_gives_what_a_forecast_from_that_origin_gives(readings, model):
    tested = airahead.backtest(readings, model, test_from=TEST_FROM, every="24h", jobs=1)
    last = tested.measured.timeline.time(int(tested.origins[-1]) + 1)
    np.testing.assert_allclose(tested.quantiles[-1], airahead.forecast(readings.before(last), model).quantiles, 1e-4)


def test_cutting_one_models_backtest_changes_nothing(readings, monkeypatch):
    """With weather, faults that come to light later, and only a part of what the model gives."""
    hour = pl.int_range(pl.len()).over("station", "variable")
    stuck = STATION.eq(readings.stations[5]) & (VARIABLE == "pm25") & hour.is_between(490, 550)
    readings = replace(readings, table=readings.table.with_columns(value=pl.when(stuck).then(37).otherwise("value")))
    model = airahead.train(readings, "pretrained", until=TEST_FROM, **QUICK)
    given = {"test_from": TEST_FROM, "every": "5h", "observed_weather": True, "targets": "no2,pm25", "horizon": "2h"}
    readings = where(readings, STATION.ne(readings.stations[0]))  # A neighbour that has gone.
    whole = airahead.backtest(readings, model, **given)
    assert whole.weather == "observed"
    assert any("stuck" in note.lower() for note in whole.notes)
    monkeypatch.setattr("airahead.evaluation.predicting.STATIONS_A_TASK", 5)
    cut = airahead.backtest(readings, model, jobs=1, **given)
    np.testing.assert_allclose(cut.quantiles, whole.quantiles, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("named", [{}, {"targets": "pm25,no2", "inputs": "pm25,no2,temperature"}])
def test_another_region_stands_in_for_a_target_or_a_history_that_one_lacks(readings, model, named):
    first, second, _, last = (region.stations for region in model.graph.regions)
    early = pl.col("time") < readings.moment(TEST_FROM, "") - 10 * model.layout.step
    uneven = where(readings, ~(early & ((STATION.is_in(first) & (VARIABLE == "pm25")) | STATION.is_in(last))))
    patched = airahead.train(uneven, "ridge", until=TEST_FROM, regions=4, **QUICK, **named)
    assert any("stands in" in note and "too little history" in note and last[0] in note for note in patched.notes)
    assert any("stands in for pm25" in note and first[0] in note for note in patched.notes)
    assert not any("Not forecast" in note for note in patched.notes)
    donor = airahead.train(uneven, "ridge", until=TEST_FROM, at=second, **QUICK, **named)
    own = airahead.train(uneven, "ridge", until=TEST_FROM, at=first, targets="no2", **QUICK)
    for source, name in ((donor, "pm25"), (own, "no2")):
        assert_frame_equal(
            *(quantiles(readings, one, first, at=first, targets=name) for one in (patched, source)), rel_tol=1e-4
        )
    assert np.isfinite(airahead.forecast(readings, patched).paths(4)).all()


@pytest.mark.parametrize("name", ["auto", "wardana/cnn-lstm-spatial"])
def test_a_region_reads_its_own_columns_of_the_whole_networks_inputs(name):
    """With random weights, so that every input counts and nothing is trained."""
    readings, real = airahead.simulate_network(6, 12), find_model(name)

    def untrained(layout):
        graph, random = Graph.of(forecast=real.build(layout).forecast), np.random.default_rng(0)
        weights = {at: start + random.normal(0, 0.05, start.shape) for at, start in graph.weights.items()}
        return Network(forecast := graph.with_weights(weights).tensors()["forecast"], forecast)

    first, _ = partition(readings.stations, readings.places, 2)
    uneven = where(readings, VARIABLE.is_in(["pm25", "no2", "temperature", "humidity"]))
    uneven = where(uneven, ~(STATION.is_in(first) & VARIABLE.is_in(["pm25", "temperature"])))
    recipe, options = Model(name, untrained, "numpy"), ModelOptions(horizon=timedelta(hours=2))
    whole = fit_regions(uneven, recipe, options, None, silent, IN_TURN, 2)
    alone = fit_regions(uneven, recipe, replace(options, at=first), None, silent, IN_TURN, 1)
    assert (alone.layout.targets, whole.layout.targets) == (("no2",), ("pm25", "no2"))
    given = {"test_from": alone.trained_until, "observed_weather": True, "targets": "no2", "at": first, "jobs": 1}
    later = where(airahead.simulate_network(6, 14), VARIABLE.is_in(uneven.variables))
    np.testing.assert_allclose(*(airahead.backtest(later, one, **given).mean for one in (whole, alone)), rtol=1e-4)


def test_a_regions_halo_has_its_rooms_outside_and_the_weather_that_it_lacks():
    """Two towns 200 km apart, each with a monitor, a room, and a mast that measures no pollutant."""
    frames, places, runs = [], [], []
    for seed, (town, latitude) in enumerate({"south": 50, "north": 52}.items()):
        outside, warmth = wave(400, seed=seed), wave(400, 31, seed=seed + 2)
        frames += [
            frame(station=f"{town} monitor", pm25=outside + warmth),
            frame(station=f"{town} mast", temperature=warmth),
            frame(station=f"{town} room", pm25=np.roll(outside, 1) / 2, co2=400 + 10 * wave(400, seed=seed + 4)),
        ]
        places += [
            (f"{town} {kind}", latitude + rank / 50, 10.0) for rank, kind in enumerate(("monitor", "mast", "room"))
        ]
        run = frame(station=f"{town} mast", value=warmth).with_columns(variable=pl.lit("temperature"))
        runs.append(run.with_columns(issued=pl.col("time").dt.truncate("1d") - pl.duration(hours=6)))
    readings = read(*frames, stations=pl.DataFrame(places, ["station", "latitude", "longitude"], orient="row"))
    given, south = {"weather": pl.concat(runs), "targets": "pm25", **QUICK}, ["south monitor", "south room"]
    whole = airahead.train(readings, "ridge", regions=2, **given)
    alone = airahead.train(readings, "ridge", at=south, **given)
    assert {"outdoor:pm25", "temperature"} <= set(whole.layout.outside)
    assert whole.layout.weather
    assert_frame_equal(*(quantiles(readings, one, south, **given) for one in (whole, alone)), rel_tol=1e-4)


def test_a_new_station_joins_the_region_around_it(readings, model):
    twin = readings.places[model.graph.regions[2].stations[0]]
    places = readings.places | {"new": replace(twin, name="new"), "room": Station("room", outdoor_station=twin.name)}
    assert model.graph.ranks(["new", "room", "nowhere"], places).tolist() == [2, 2, 0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"regions": 0}, "--regions 0.*Give 1 or more"),
        ({"regions": 33}, "only 32 stations"),
        ({"regions": 2, "inputs": "pm25,o3"}, "no readings of o3"),
        ({"regions": 2, "settings": {"window": "0"}}, "--set window=0"),
        ({"regions": 2, "until": "2025-01-06T12:00"}, "too little history"),
    ],
)
def test_bad_input_gets_the_usual_message(readings, given, message):
    with pytest.raises(InputError, match=message):
        airahead.train(readings, "ridge", **QUICK, **given)


def test_a_trained_model_is_neither_split_nor_updated(readings, model):
    with pytest.raises(InputError, match="--regions cannot change it"):
        airahead.forecast(readings, model, regions=2)
    with pytest.raises(InputError, match="in regions cannot be updated"):
        airahead.train(readings, resume=model)
