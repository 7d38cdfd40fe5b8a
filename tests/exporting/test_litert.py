"""Whole models as .tflite files, in every precision."""

import json
import shutil
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from c_programs import output_of
from litert_files import first_case, in_litert, in_micro, kinds_of_number
from made_models import fitted_ridge, small_network, untrained

import airahead
from airahead import InputError
from airahead.exporting.c.program import initialiser
from airahead.exporting.formats import FORMATS
from airahead.exporting.windows import plausible, with_gaps
from airahead.models.exported.loading import load_model

PRECISIONS = FORMATS["tflite"].precisions
PROPOSED = "wardana/cnn-lstm-spatial"
MANUAL = Path(__file__).parents[2] / "docs" / "litert.md"
FIRMWARE = """
#include <stdio.h>
#include "air_scaling.h"
#include "air_scaling.h"
static const air_readings readings = {%s};
static int8_t %s;
static air_scratch scratch;
static air_forecast forecast;
int main(void) {
  int8_t *const inputs[] = {%s}, *const outputs[] = {%s};
  const int sizes[] = {%s};
  printf("%%d\\n", air_to_tensors(&readings, inputs, &scratch));
  for (int tensor = 0; tensor < AIR_INPUTS; tensor++)
    for (int at = 0; at < sizes[tensor]; at++) printf("%%d ", inputs[tensor][at]);
  air_from_tensors(&readings, outputs, &forecast, &scratch);
  printf("\\n%%f %%f\\n", (double)forecast.mean[0][0], (double)forecast.quantiles[5][6][1]);
  return 0;
}
"""


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    @cache
    def made(name, precision):
        path = tmp_path_factory.mktemp("litert") / "air.tflite"
        model = fitted_ridge() if name == "ridge" else untrained(name)
        return airahead.export(model, path, precision=precision, data=small_network()).path

    return made


def windows(path, count):
    model = load_model(path)
    return plausible(model.layout, model.graph.inputs, count, np.random.default_rng(0))


def scaling_of(path):
    return json.loads(path.with_name("air_scaling.json").read_text())


def test_each_precision_stores_its_own_kind_of_number_and_is_smaller(export):
    contents = {precision: export(PROPOSED, precision).read_bytes() for precision in PRECISIONS}
    kinds = {precision: kinds_of_number(content) for precision, content in contents.items()}
    assert not kinds["float32"] & {"float16", "int8"}
    assert "float16" in kinds["float16"]
    assert {"int8", "float32"} <= kinds["dynamic"] & kinds["int8"]
    assert kinds["int8-only"] <= {"int8", "int16", "int32", "int64"}
    sizes = [len(contents[precision]) for precision in ("float32", "float16", "int8", "int8-only")]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1] <= 32_000


@pytest.mark.parametrize(
    "name",
    [
        *("pretrained+auto-small", "ridge", PROPOSED, "wardana/birnn+wardana/gru", "altamirano/conv02[window=2d]"),
        *("bekkar/cnn", "aceves/cnn2d[kernel=10,units=3]"),
    ],
)
@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_every_family_runs_on_a_microcontroller(export, name, precision):
    path = export(name, precision)
    batch = with_gaps(windows(path, 1), np.random.default_rng(0))
    case = first_case(batch, load_model(path).graph.inputs)
    here, there = (run(path.read_bytes(), case)[1] for run in (in_litert, in_micro))
    np.testing.assert_allclose(there, here, rtol=1e-3 if precision == "float32" else 0.1, atol=1)


@pytest.mark.parametrize("precision", ["float32", "int8-only"])
def test_a_recurrent_file_does_not_grow_with_its_window(export, precision):
    short, long = (export(f"wardana/lstm[window={steps}]", precision).stat().st_size for steps in (8, 24))
    assert long < 1.1 * short


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_file_forecasts_and_benches_as_its_model_and_in_silence(export, precision, capfd):
    path = export("ridge", precision)
    expected, got = (airahead.forecast(small_network(), model).table for model in (fitted_ridge(), path))
    np.testing.assert_allclose(got["q90"], expected["q90"], rtol=1e-4 if precision == "float32" else 0.05)
    (result,) = airahead.bench(path, small_network())
    backtest = airahead.backtest(small_network(), fitted_ridge(), test_from="2025-01-28")
    assert (result.format, result.precision, result.size_bytes) == ("tflite", precision, path.stat().st_size)
    assert result.relative_mae == pytest.approx(backtest.relative_mae, rel=0.01)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("precision", ["int8", "int8-only"])
def test_readings_beyond_the_range_saturate(export, precision):
    path = export(PROPOSED, precision)
    graph, batch = load_model(path).graph, windows(path, 1)

    def with_pm25(level):
        batch["window"][..., 0] = level
        return graph.evaluate(batch)["mean"]

    for sign in (1, -1):
        assert (with_pm25(sign * 1e4) == with_pm25(sign * 1e15)).all()
    assert (with_pm25(1e4) != with_pm25(-1e4)).any()


def test_an_int8_file_says_when_it_has_clipped(export):
    path = export(PROPOSED, "int8")
    batch, flags = windows(path, 1), []
    for level in (30, 1e4):
        batch["window"][..., 0] = level
        flags.append(in_litert(path.read_bytes(), first_case(batch, load_model(path).graph.inputs))[2].item() > 0)
    assert flags == [False, True]


@pytest.mark.parametrize("precision", ["float32", "int8", "int8-only"])
def test_a_forecast_notes_that_its_file_has_clipped(export, precision):
    calm = small_network()
    time, value = pl.col("time"), pl.col("value")
    in_smoke = (pl.col("variable") == "pm25") & (time > time.max() - timedelta(hours=6))
    smoke = replace(calm, table=calm.table.with_columns(value=pl.when(in_smoke).then(value + 5000).otherwise(value)))
    notes = (airahead.forecast(readings, export(PROPOSED, precision)).notes for readings in (calm, smoke))
    assert [any("saturated" in note for note in some) for some in notes] == [False, precision != "float32"]


def test_offsets_and_steps_alone_give_the_mean(export):
    path = export(PROPOSED, "int8-only")
    scaling, batch = scaling_of(path), windows(path, 1)
    batch["window"][..., fitted_ridge().layout.inputs.index("wind_direction")] = 0

    def levels(column):
        values = batch[column["array"]][..., column["column"]]
        return (np.where(values < 1, column["north"] or values, values) - column["offset"]) / column["step"]

    tensors = [np.stack([*map(levels, end["columns"])], -1).round() + end["zero_point"] for end in scaling["inputs"]]
    (made,) = in_micro(path.read_bytes(), [tensor.clip(-128, 127).astype(np.int8) for tensor in tensors])
    (end,) = scaling["outputs"]
    step, offset = np.array([(column["step"], column["offset"]) for column in end["columns"]]).T
    copies = (made.ravel().astype(int) - end["zero_point"]) * step + offset
    places = [column["column"] for column in end["columns"]]
    mean = np.bincount(places, copies) / np.bincount(places)
    assert (np.abs(mean.clip(0) - load_model(path).graph.evaluate(batch)["mean"].ravel()) < 4 * step.max()).all()


@pytest.mark.parametrize(("name", "target"), [(PROPOSED, "cortex-m4"), ("auto-small", "baseline")])
def test_the_scaling_in_c_gives_the_same_integers_and_forecast(export, name, target):
    path = export(name, "int8-only")
    scaling, runner = scaling_of(path), load_model(path).graph.runner
    batch = with_gaps(windows(path, 1), np.random.default_rng(1))
    scaled = runner.before.evaluate(batch)
    tensors = [runner.trunk.grids[end["name"]].rounded(scaled[end["name"]]) for end in scaling["inputs"]]
    made = in_litert(path.read_bytes(), tensors)
    arrays = [np.where(batch.get(f"{name}_mask", 1), batch[name], np.nan)[0] for name in scaling["readings"]]
    declared = [f"{end['name']}[{end['size']}]" for end in scaling["inputs"]]
    declared += [f"output_{rank}[] = {initialiser(tensor.ravel())}" for rank, tensor in enumerate(made)]
    lists = [map(initialiser, arrays), declared, *([end["name"] for end in scaling[s]] for s in ("inputs", "outputs"))]
    lists.append(f"AIR_{end['name'].upper()}_SIZE" for end in scaling["inputs"])
    path.with_name("main.c").write_text(FIRMWARE % tuple(map(", ".join, lists)))

    clipped, integers, forecast = output_of(target, path.parent, "main.c", "air_scaling.c").splitlines()
    assert int(clipped) == (scaled["saturated"].item() > 0)
    off = np.array(integers.split(), int) - np.concatenate([tensor.ravel() for tensor in tensors])
    assert np.abs(off).max() <= 1
    assert np.count_nonzero(off) <= len(off) / 100
    expected = runner.evaluate(batch)
    ends = expected["mean"][0, 0, 0], expected["quantiles"][0, 5, 6, 1]
    np.testing.assert_allclose(np.array(forecast.split(), float), ends, rtol=1e-3)


def test_a_users_name_stays_text_in_the_header(tmp_path):
    model = replace(fitted_ridge(), name='*/ µ "\n#error')
    result = airahead.export(model, tmp_path / "2 µ.tflite", precision="int8-only", data=small_network())
    assert [path.name for path in result.files] == ["2 µ.tflite", *(f"2 µ_scaling.{end}" for end in ("json", "c", "h"))]
    (tmp_path / "main.c").write_text('#include "2 µ_scaling.h"\nint main(void) { return MODEL_2_INPUTS - 1; }\n')
    assert output_of("baseline", tmp_path, "main.c") == ""


def test_an_int8_only_file_needs_its_own_scaling(export, tmp_path):
    path, beside = shutil.copy(export("ridge", "int8-only"), tmp_path), tmp_path / "air_scaling.json"
    with pytest.raises(InputError, match=r"Put air_scaling\.json"):
        load_model(path)
    shutil.copy(export(PROPOSED, "int8-only").with_name(beside.name), beside)
    with pytest.raises(InputError, match="belongs to another export"):
        load_model(path)
    beside.write_text(beside.read_text()[:-99])
    with pytest.raises(InputError, match=r"air_scaling\.json: damaged"):
        load_model(path)


@pytest.mark.parametrize("kept", [0, 7, 2000, -50])
def test_a_file_that_was_cut_short_is_refused(export, tmp_path, kept):
    (path := tmp_path / "cut.tflite").write_bytes(export("ridge", "float32").read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged, or not exported by airahead"):
        load_model(path)


@pytest.mark.parametrize(
    ("name", "precision", "working"),
    [
        ("persistence", "float16", "tflite in float32;"),
        ("altamirano/forest", "int8", "tflite in float32\\."),
        ("altamirano/tree+wardana/rnn", "int8-only", "tflite in float32, float16, dynamic, int8\\."),
    ],
)
def test_a_pairing_is_refused_before_the_data_is_read(tmp_path, name, precision, working):
    with pytest.raises(InputError, match=f"cannot be exported as tflite in {precision}.*These work: .*{working}"):
        airahead.export(untrained(name), tmp_path / "a.tflite", precision=precision, data=tmp_path / "absent.csv")
    assert not list(tmp_path.iterdir())


def test_the_manuals_program_gives_the_models_forecast(export, monkeypatch, tmp_path):
    shutil.copy(path := export(PROPOSED, "float32"), tmp_path / "city.tflite")
    monkeypatch.chdir(tmp_path)
    batch = with_gaps(windows(path, 1), np.random.default_rng(0))
    names = {"window": np.where(batch["window_mask"], batch["window"], np.nan)[0]}
    exec(MANUAL.read_text(encoding="utf-8").split("```python")[1].split("```")[0], names)
    alone = {name: array * name.startswith("window") for name, array in batch.items()}
    expected = untrained(PROPOSED).graph.evaluate(alone)["quantiles"][0]
    np.testing.assert_allclose(names["quantiles"], expected, rtol=1e-4, atol=1e-3)
