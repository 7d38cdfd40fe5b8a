import json
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import onnx
import polars as pl
import pytest
from made_models import fitted_ridge, small_network, untrained
from made_readings import frame, where
from polars.testing import assert_frame_equal

import airahead
from airahead import InputError, extras
from airahead.exporting import exports
from airahead.exporting import onnx as emitter
from airahead.exporting.checking import Comparison, WrongExport
from airahead.exporting.samples import Samples
from airahead.graph.graphs import Graph
from airahead.models import series
from airahead.models.regions import Region, RegionalGraph

FORMAT_1 = Path(__file__).parents[1] / "models" / "format-1.safetensors"
STATION = small_network().stations[1]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return airahead.export(fitted_ridge(), tmp_path_factory.mktemp("export") / "city.onnx", data=small_network())


def altered(change):
    """`fitted_ridge` with `change(output, window)` for each of its outputs."""
    model = fitted_ridge()
    window = series.window(model.layout, model.graph.inputs["window"][0]).only(model.layout.targets)
    outputs = {
        name: change(tensor.reshape(-1, 2), window).reshape(*tensor.shape)
        for name, tensor in model.graph.tensors().items()
    }
    return replace(model, graph=Graph.of(**outputs))


def test_an_export_alone_forecasts_and_backtests_as_its_model(exported):
    model, loaded = fitted_ridge(), airahead.load(exported.path)
    assert (loaded.name, loaded.skill, loaded.parameters) == (model.name, model.skill, model.parameters)
    assert (loaded.surroundings, loaded.timezone) == (model.surroundings, model.timezone)
    before, after = (airahead.forecast(small_network(), one) for one in (model, exported.path))
    assert_frame_equal(before.table, after.table, rel_tol=1e-4, abs_tol=1e-3)
    np.testing.assert_allclose(before.paths(10), after.paths(10), rtol=1e-3, atol=1e-2)
    before, after = (airahead.backtest(small_network(), one, test_from="2025-01-28") for one in (model, loaded))
    assert after.relative_mae == pytest.approx(before.relative_mae, rel=1e-4)
    with pytest.raises(InputError, match="has seen the test period"):
        airahead.backtest(small_network(), str(exported.path), test_from="2025-01-20")


def test_the_report_is_on_cases_after_training(exported):
    backtest = airahead.backtest(small_network(), fitted_ridge(), test_from="2025-01-28", every="1h")
    assert exported.files == {exported.path: exported.path.stat().st_size}
    assert exported.errors["model_rmse"].to_list() == pytest.approx(backtest.scores()["rmse"].to_list(), rel=0.03)
    assert exported.errors["difference"].max() < 0.01
    assert exported.errors["precision_cost"].abs().max() < 1e-4


def test_a_file_of_format_1_exports_and_gives_its_forecast(tmp_path):
    hours = np.arange(200)
    data = frame(pm25=20 + hours % 24 + hours % 7, temperature=hours % 11, wind_direction=hours)
    result = airahead.export(FORMAT_1, tmp_path, format="onnx")
    assert result.path == tmp_path / "format-1.onnx"
    table = airahead.forecast(data, result.path).table.select("mean", "q05", "q50", "q95")
    np.testing.assert_allclose(table, json.loads(FORMAT_1.with_suffix(".json").read_text()), rtol=2e-4)


@pytest.mark.parametrize("name", ["ridge", "auto", "wardana/cnn-gru-spatial"])
def test_one_station_needs_no_neighbours(name, tmp_path):
    model = fitted_ridge() if name == "ridge" else untrained(name)
    result = airahead.export(model, tmp_path / "one", format="onnx", station=STATION, data=small_network())
    assert not [name for name in result.inputs if name.startswith(("neighbours", "peers"))]
    assert (result.errors["station_cost"] != 0).all()
    alone = airahead.forecast(where(small_network(), pl.col("station") == STATION), model)
    assert_frame_equal(airahead.forecast(small_network(), result.path).table, alone.table, rel_tol=1e-3, abs_tol=1e-2)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda x, window: x * 1.01, "ordinary windows it is off"),
        (lambda x, window: x + (window.mask.sum(-2) - 100).minimum(0), "gappy windows it is off"),
        (lambda x, window: x + (window.values.max(-2) - 800).maximum(0), "extreme windows it is off"),
        (lambda x, window: x * (window.mask.sum(-2) / window.mask.sum(-2)), "not finite"),
    ],
    ids=["always", "with gaps", "at extremes", "when empty"],
)
def test_a_wrong_export_is_an_error_and_harms_no_file(change, fault, tmp_path, monkeypatch):
    write, wrong = emitter.write, exports.simplified(altered(change).graph)
    monkeypatch.setattr(emitter, "write", lambda source, *rest: write(replace(source, graph=wrong), *rest))
    (path := tmp_path / "city.onnx").write_text("the one in use")
    with pytest.raises(WrongExport, match=f"was not kept: .*{fault}"):
        airahead.export(fitted_ridge(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the one in use"]


def test_rounding_may_cost_a_little_and_not_much(tmp_path):
    samples = Samples.of(fitted_ridge(), small_network(), np.random.default_rng(0))

    def check(change):
        export = airahead.load(airahead.export(altered(change), tmp_path / "a.onnx").path)
        return Comparison(fitted_ridge(), export, "int8", ()).check(samples.unseen, np.random.default_rng(0))

    rounded = check(lambda x, window: (x + 0.5).map("floor"))
    assert rounded["difference"].to_list() == pytest.approx([0.5, 0.5], abs=0.01)
    assert 0 < rounded["precision_cost"].abs().max() < 0.01
    with pytest.raises(WrongExport, match=r"typically off by .*--precision float32"):
        check(lambda x, window: x * 0.6)
    # For a model that makes no error, any rounding is too dear.
    samples.unseen["observed"] = fitted_ridge().graph.evaluate(samples.unseen)["mean"] + 0.1
    with pytest.raises(WrongExport, match=r"its RMSE is \d+ % above the model's"):
        check(lambda x, window: (x + 0.5).map("floor"))


def test_calibration_reads_neither_the_checked_cases_nor_what_followed_training():
    def days(batch):
        return set(batch["clock"][:, 0, 2].tolist())

    model, random = fitted_ridge(), np.random.default_rng(0)
    samples = Samples.of(model, small_network(), random)
    assert max(days(samples.calibration)) <= 28 == min(days(samples.unseen))
    assert samples.calibrated_until == model.trained_until
    later = Samples.of(model, small_network().since(model.trained_until), random)
    assert max(days(later.calibration)) <= min(days(later.unseen))
    assert datetime(2025, 2, 1, tzinfo=UTC) < later.calibrated_until < datetime(2025, 2, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("a.onnx", {"precision": "int8"}, "onnx does not come in it. These work: onnx in float32; tflite in float32, "),
        ("a.c", {"precision": "float16"}, "c in float32, int8"),
        ("a.onnx", {"format": "keras"}, "Choose from onnx, tflite, c"),
        ("a.bin", {}, "Give --format"),
        ("a.safetensors", {"format": "onnx"}, r"ends in \.onnx"),
        ("absent/a.onnx", {}, "does not exist"),
        ("a.onnx", {"station": "Atlantis"}, f"--station Atlantis: not in .*{STATION}"),
        ("a.onnx", {"data": frame(pm25=range(30), o3=range(30)), "timezone": "UTC"}, "holds 29 windows"),
        ("a.onnx", {"data": frame(no2=range(300)), "timezone": "UTC"}, "forecasts pm25, o3, which"),
        ("a.onnx", {"data": small_network(), "step": "2h"}, "its step is 1h"),
    ],
)
def test_what_cannot_work_is_refused(output, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        airahead.export(fitted_ridge(), tmp_path / output, **options)
    assert not list(tmp_path.iterdir())


def test_pretrained_is_cut_to_what_a_device_needs(tmp_path):
    room = airahead.simulate_room(days=5)
    asked = {"data": room, "step": "1h", "targets": "PM2.5", "inputs": "pm25,humidity", "horizon": "3h"}
    result = airahead.export("pretrained", tmp_path / "small.onnx", **asked)
    assert (result.inputs["window"][1], result.inputs["clock"][0]) == (2, 3)
    assert result.errors["variable"].to_list() == ["pm25"]
    with pytest.raises(InputError, match="--horizon: a trained model is exported whole"):
        airahead.export(Path(__file__).parents[1] / "models/format-2.safetensors", tmp_path / "a.onnx", horizon="3h")


def test_a_missing_extra_or_compiler_is_one_line(exported, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    for attempt in (lambda: airahead.export(fitted_ridge(), tmp_path / "a.onnx"), lambda: airahead.load(exported.path)):
        with pytest.raises(InputError, match=r"^[^\n]*pip install 'airahead\[export\]'\.$"):
            attempt()
    monkeypatch.setenv("CC", "no-such-cc -O2")
    with pytest.raises(InputError, match=r"needs a C compiler, and no-such-cc was not found"):
        airahead.export(fitted_ridge(), tmp_path / "a.c")


def test_an_export_is_neither_exported_nor_saved_again(exported, tmp_path):
    with pytest.raises(InputError, match="already an export"):
        airahead.export(exported.path, tmp_path / "again.onnx")
    with pytest.raises(InputError, match="cannot become a model file"):
        airahead.load(exported.path).save(tmp_path / "again.safetensors")


def foreign(content):
    model = onnx.load_from_string(content)
    model.ClearField("metadata_props")
    return model.SerializeToString()


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-100], lambda b: b"", lambda b: b"time,pm25\n", foreign],
    ids=["cut", "empty", "text", "other"],
)
def test_a_damaged_or_foreign_file_is_refused(exported, damage, tmp_path):
    (path := tmp_path / "city.onnx").write_bytes(damage(exported.path.read_bytes()))
    with pytest.raises(InputError, match=r"city\.onnx: damaged, or not exported by airahead"):
        airahead.forecast(small_network(), path)


def test_a_newer_export_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "packed", lambda *given: zlib.compress(b'{"format": 99}'))
    with pytest.raises(InputError, match=r"exported by a newer airahead\. Upgrade"):
        airahead.export(fitted_ridge(), tmp_path / "a.onnx")


def test_a_model_in_regions_exports_the_region_of_its_station(tmp_path):
    *others, last = small_network().stations
    regions = [Region(tuple(others), fitted_ridge().graph), Region((last,), untrained("wardana/rnn").graph)]
    model = replace(fitted_ridge(), graph=RegionalGraph.over(regions))
    with pytest.raises(InputError, match=r"each of 2 regions.*--station"):
        airahead.export(model, tmp_path / "all.onnx")
    path = airahead.export(model, tmp_path / "one.onnx", station=last).path
    expected, got = (airahead.forecast(small_network(), one, at=last).table["mean"] for one in (model, path))
    np.testing.assert_allclose(got, expected, rtol=1e-3)


def test_a_bench_says_when_its_files_are_scored_at_different_stations(tmp_path):
    station = small_network().stations[0]
    paths = [airahead.export(fitted_ridge(), tmp_path / f"{at}.onnx", station=at).path for at in (station, None)]
    for at, expected in ((None, [True, False]), (station, [False, False])):
        results = airahead.bench(paths, small_network(), at=at)
        assert [f"scored at {station} alone" in " ".join(result.notes) for result in results] == expected
