"""Whole models as C: on every processor, as a stream, and with users' names in them."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from c_programs import EXAMPLE, M4, TARGETS, call, output_of
from made_models import made_of, small_network, untrained

import airahead
from airahead.exporting import c
from airahead.exporting.c.expanding import expanded
from airahead.exporting.c.integers import rounded
from airahead.exporting.c.program import initialiser
from airahead.exporting.simplifying import simplified
from airahead.exporting.source import Source
from airahead.exporting.windows import plausible, with_gaps
from airahead.models.catalogue import find_model
from airahead.models.exported.c import open_file

# Between them: gap filling of both kinds, 1D and 2D convolutions, pooling, and every recurrent cell.
EVERYTHING = "wardana/cnn-lstm-spatial+bekkar/cnn+aceves/cnn2d[kernel=10,units=3]+wardana/bigru+wardana/rnn"
REPLAY = """
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "air.h"
static const float window[][AIR_COLUMNS_OF_WINDOW] = %s, peers[][%d] = %s;
static air_stream stream;
static air_outputs streamed, whole;
static air_work work;
int main(void) {
  air_reset(&stream);
  for (int step = 0; step < (int)(sizeof window / sizeof *window); step++) {
    air_reading reading = {0};
    memcpy(reading.window, window[step], sizeof reading.window);
    memcpy(reading.peers, peers[step], sizeof reading.peers);
    air_push(&stream, &reading, step %% 29 == 28 ? NULL : &streamed, &work);
    air_forecast(&stream.inputs, &whole, &work);
    const air_outputs *const last = step %% 29 == 28 ? &whole : &streamed;
    printf("%%f %%f\\n", (double)whole.quantiles[5][5][1], (double)last->quantiles[5][5][1]);
  }
  return !air_self_test(&whole, &work);
}
"""


def source_of(model):
    graph = simplified(model.graph)
    cases = plausible(model.layout, graph.inputs, 64, np.random.default_rng(0))
    return Source(graph, model.layout, model.name, b"described", cases)


def written(model, precision, path):
    return c.write(source_of(model), precision, path)


@pytest.fixture(scope="module")
def history():
    """90 steps with gaps: each input as C takes it, and each precision's weights' forecast after each step."""
    model, random, steps = untrained(EVERYTHING), np.random.default_rng(1), 90
    shapes = {name: (steps, shape[1]) for name, shape in model.graph.inputs.items()}
    series, windows, given = plausible(model.layout, shapes, 1, random), {}, {}
    for name in ("window", "peers"):
        measured = random.random(shapes[name]) > np.where(np.arange(steps) < 20, 0.3, 0.004)[:, None]
        given[name] = np.where(measured, series[name][0], np.nan)
        length = model.graph.inputs[name][0]
        padded = np.pad(given[name], [(length - 1, 0), (0, 0)], constant_values=np.nan)
        slid = np.stack([padded[step : step + length] for step in range(steps)])
        windows |= {name: np.nan_to_num(slid), f"{name}_mask": np.isfinite(slid).astype(np.float32)}
    source = source_of(model)
    graphs = {"float32": model.graph, "int8": rounded(expanded(source.graph), source.cases)[0]}
    return model, given, {name: graph.evaluate(windows)["quantiles"][:, 5, 5, 1] for name, graph in graphs.items()}


# Sanitisers compile slowly, so each of their two builds takes one precision; int8 has float products in it too.
BUILDS = [(target, "int8") for target in TARGETS] + [(name, "float32") for name in ("avx2", "aarch64", "cortex-m4")]


@pytest.mark.parametrize(("target", "precision"), BUILDS)
def test_every_processor_gives_the_models_answers_by_window_and_by_stream(tmp_path, history, target, precision):
    model, given, expected = history
    tolerance = model.layout.statistics["o3"].spread * (1e-4 if precision == "float32" else 1e-3)
    written(model, precision, tmp_path / "air.c")
    arrays = initialiser(given["window"]), given["peers"].shape[1], initialiser(given["peers"])
    (tmp_path / "replay.c").write_text(REPLAY % arrays)
    whole, streamed = np.loadtxt(output_of(target, tmp_path, "air.c", "replay.c").splitlines()).T
    np.testing.assert_allclose([whole, streamed], [expected[precision]] * 2, atol=tolerance)


@pytest.mark.parametrize("name", ["altamirano/lstm02", "altamirano/dnn03", "aceves/mlp", "ridge", "climatology"])
def test_other_families_pass_the_exports_check(tmp_path, name):
    call("cc", "--version")
    model = untrained(name) if "/" in name else airahead.train(small_network(), name)
    assert airahead.export(model, tmp_path / "air.c").errors["difference"].max() < 0.5


@pytest.mark.parametrize("name", ["persistence", "seasonal"])
def test_a_file_that_reads_only_the_window_forecasts_many_cases_as_its_model_does(tmp_path, network, name):
    call("cc", "--version")
    model = airahead.train(network, name, horizon="3h")
    airahead.export(model, tmp_path / "air.c")
    found, expected = (airahead.forecast(network, one).table["q50"] for one in (tmp_path / "air.c", model))
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


def test_int8_follows_readings_far_beyond_those_it_was_rounded_on(tmp_path):
    call("cc", "--version")
    model, random = untrained("wardana/cnn-lstm"), np.random.default_rng(2)
    cases = with_gaps(plausible(model.layout, model.graph.inputs, 32, random), random)
    cases["window"] *= np.geomspace(1, 1000, 32, dtype=np.float32)[:, None, None]
    found = open_file(written(model, "int8", tmp_path / "air.c")[0]).evaluate(cases)["mean"]
    expected = model.graph.evaluate(cases)["mean"]
    sizes = model.layout.statistics["pm25"].spread + np.abs(expected).max(axis=(1, 2))
    assert sizes[-1] > 20 * sizes[0]
    assert (np.abs(found - expected).max(axis=(1, 2)) < 0.1 * sizes).all()


def test_the_example_forecasts_on_a_cortex_m4_within_its_memory(tmp_path, network):
    # Of the two networks that `auto-small` may keep, the fine-tuned one is the larger.
    fitted = airahead.train(network, "pretrained")
    small = made_of(fitted, [find_model("auto-small").start.adaptable(fitted.layout)])
    assert (len(small.layout.targets), small.layout.leads) == (6, 48)
    airahead.export(small, tmp_path / "air.c", precision="int8", station=network.stations[0], data=network)
    lines = output_of("cortex-m4", tmp_path, "air.c", str(EXAMPLE / "main.c")).splitlines()
    medians = [int(re.search(r"PM2.5 (\d+)", line)[1]) for line in lines]
    times = pl.datetime_range(datetime(2026, 1, 1), datetime(2026, 1, 3, 23), "1h", eager=True)
    values = [None if step % 17 == 5 else 20.0 + step % 24 for step in range(72)]
    readings = pl.DataFrame({"time": times, "station": network.stations[0], "pm25": values})
    expected = airahead.forecast(readings, tmp_path / "air.c", targets="pm25").table["q50"]
    np.testing.assert_allclose(medians, expected, atol=0.51)
    code, data, zeroed = map(int, call("arm-none-eabi-size", str(tmp_path / "program")).splitlines()[1].split()[:3])
    call(*M4, "-fstack-usage", "-c", "air.c", cwd=tmp_path)
    stack = sum(sorted(int(line.split("\t")[1]) for line in (tmp_path / "air.su").read_text().splitlines())[-3:])
    assert code + data < 256_000
    assert data + zeroed + stack < 64_000


def test_the_clock_is_the_calendars(tmp_path):
    model = untrained("auto-small")
    written(model, "int8", tmp_path / "air.c")
    origins = [datetime(year, 12, 31, 20, 30, tzinfo=UTC) for year in (1969, 2027, 2028, 2039, 2098)]
    (tmp_path / "clock.c").write_text(
        '#include <stdio.h>\n#include "air.h"\nstatic air_inputs inputs;\nint main(void) {\n'
        + "".join(
            f"air_set_clock(&inputs, {origin.timestamp():.0f}); for (int i = 0; i < 18; i++) "
            'printf("%f ", (double)inputs.clock[i / 3][i % 3]);\n'
            for origin in origins
        )
        + "}\n"
    )
    call("gcc", "air.c", "clock.c", "-DAIRAHEAD_PLAIN", "-o", "clock", "-lm", cwd=tmp_path)
    times = [origin + timedelta(hours=lead) for origin in origins for lead in range(1, 7)]
    expected = [part for time in times for part in (time.hour + 0.5, time.weekday(), time.timetuple().tm_yday)]
    assert list(map(float, call(str(tmp_path / "clock")).split())) == expected


def test_users_names_stay_text(tmp_path):
    model = untrained("wardana/rnn")
    names = ('x */ "); \\\n#error ??/ %s', "Feinstaub µ", "Feinstaub ß", "2", "")
    inputs = (*model.layout.inputs[:2], *names, *model.layout.inputs[2 + len(names) :])
    layout = replace(model.layout, inputs=inputs)
    source = replace(source_of(model), layout=layout, title="*/ #error\n/* ??/", description=b"*/ #error")
    code, header = c.write(source, "float32", tmp_path / '9 "ü*; int.c')
    header.rename(tmp_path / "header.h")
    (tmp_path / "names.c").write_text(
        '#include <stdio.h>\n#include "header.h"\nint main(void) {\n  for (int i = 2; i < 7; i++) {\n'
        '    for (const char *c = model_9_int_window_names[i]; *c; c++) printf("%02x", (unsigned char)*c);\n'
        '    puts("");\n  }\n}\n'
    )
    lines = output_of("baseline", tmp_path, code.name, "names.c").splitlines()
    assert tuple(bytes.fromhex(line).decode() for line in lines) == names
    assert open_file(code).description == source.description


def test_two_models_link_into_one_program_with_no_heap_or_state(tmp_path):
    for name in ("a", "b"):
        written(untrained("wardana/rnn"), "int8", tmp_path / f"{name}.c")
    call("gcc", "-O1", "-fno-pic", "-r", "a.c", "b.c", "-o", "both.o", cwd=tmp_path)
    symbols = [line.split()[-2:] for line in call("nm", "both.o", cwd=tmp_path).splitlines()]
    assert {name for kind, name in symbols if kind == "U"} <= {"memcpy", "memmove", "memset", "memcmp", "sqrtf"}
    assert not [name for kind, name in symbols if kind in "bBdD"]


def test_the_self_test_notices_a_damaged_weight(tmp_path):
    code = written(untrained("wardana/rnn"), "float32", tmp_path / "air.c")[0]
    code.write_text(re.sub(r"(ALIGNED = \{)[^,]+", r"\g<1>9.0f", code.read_text()))
    (tmp_path / "test.c").write_text(
        '#include <stdio.h>\n#include "air.h"\nstatic air_outputs outputs;\nstatic air_work work;\n'
        'int main(void) { printf("%d", air_self_test(&outputs, &work)); }\n'
    )
    assert output_of("baseline", tmp_path, "air.c", "test.c") == "0"


def test_trees_are_refused_with_what_works(tmp_path):
    call("cc", "--version")
    with pytest.raises(airahead.InputError, match=r"regression trees.*These work: onnx"):
        airahead.export(untrained("altamirano/tree"), tmp_path / "air.c")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_the_stated_memory_is_what_the_compiler_finds(tmp_path, precision):
    source = source_of(untrained("wardana/cnn-lstm-spatial"))
    c.write(source, precision, tmp_path / "air.c")
    flash, ram = (1000 * float(size) for size in re.findall(r"([\d.]+) kB", source.notes[0]))
    (tmp_path / "all.c").write_text('#include "air.c"\nair_stream stream; air_outputs outputs; air_work work;\n')
    call("gcc", "-O1", "-DAIRAHEAD_PLAIN", "-fno-common", "-c", "all.c", cwd=tmp_path)
    symbols = [line.split() for line in call("nm", "-S", "all.o", cwd=tmp_path).splitlines()]
    sizes = {kind: sum(int(row[1], 16) for row in symbols if row[2:3] == [kind]) for kind in "rB"}
    assert (flash, ram) == (pytest.approx(sizes["r"], rel=0.03), pytest.approx(sizes["B"], abs=50))
