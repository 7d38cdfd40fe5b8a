import csv
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import polars as pl
import pytest
from made_readings import assert_sound, frame, wave
from polars.testing import assert_frame_equal

import airahead
from airahead.cli import main
from airahead.models.catalogue import CATALOGUE

COMMANDS = ("demo", "inspect", "convert", "models", "train", "forecast", "backtest", "tune", "reproduce")
NAME = "=1+1 [bold]\x1b[2J"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds `data/a.csv`, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    frame(pm25=wave(400), o3=wave(400, seed=1)).write_csv("data/a.csv")

    def command(line):
        monkeypatch.setattr(sys, "argv", ["airahead", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command


def python(code, *arguments, **options):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], text=True, check=False, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(run, command):
    status, output, _ = run(f"{command} --help")
    assert status == 0
    assert f"Example: airahead {command}" in output


def test_aqi_prints_the_latest_and_writes_hours_and_days(run):
    frame(pm25=[35.9] * 48).write_csv("data/a.csv")
    for _ in range(2):  # The second run finds the first one's output among its data.
        status, output, errors = run("aqi data --timezone Asia/Tokyo -o data/all.csv")
        assert (status, errors) == (0, "")
    assert "102 Unhealthy for Sensitive Groups (PM2.5)" in output
    assert pl.read_csv("data/all.csv")["period"].to_list() == ["day"] * 2 + ["hour"] * 47
    assert run("aqi data/a.csv --index uk --period day -o days.parquet")[0] == 0
    assert pl.read_parquet("days.parquet").select("aqi", "category").rows() == [(4, "Moderate")] * 2
    assert run("aqi data/a.csv --index who")[::2] == (
        2,
        "airahead: --index who: no such index. Choose from us, cn, cn-2026, cn-2012, eu, uk, in, mx, bosch.\n",
    )


def test_forecasts_and_backtests_speak_the_chosen_index(run):
    status, output, _ = run("forecast data --model seasonal --index eu -o f.csv")
    assert status == 0
    assert "European AQI" in output
    assert "worst hour" in output
    chances = pl.read_csv("f.csv").select(pl.sum_horizontal("^p_.*$")).to_series()
    assert chances.to_list() == pytest.approx([1] * 96)
    test_from = pl.read_csv("data/a.csv")["time"][-96]
    status, output, _ = run(f"backtest data --model seasonal --index eu --test-from {test_from}")
    assert status == 0
    assert all(word in output for word in ("European AQI Moderate or worse", "POD", "Brier", "FAIRMODE"))


def test_train_then_forecast_in_every_format(run, tmp_path):
    assert run("train data --model ridge --timezone Asia/Tokyo --horizon 24h -o m.safetensors")[::2] == (0, "")
    status, output, errors = run("forecast data --model m.safetensors -o f.csv -o f.parquet -o f.json -o f.html")
    assert (status, errors) == (0, "")
    assert "they end at 2024-01-17 15:00 Asia/Tokyo" in output
    table = pl.read_parquet("f.parquet")
    assert_frame_equal(table, airahead.forecast("data", "m.safetensors").table)
    assert_frame_equal(pl.read_csv("f.csv", try_parse_dates=True), table, check_dtypes=False)
    assert json.loads((tmp_path / "f.json").read_text())[0]["time"] == "2024-01-17T07:00:00+00:00"
    assert "US AQI" in (tmp_path / "f.html").read_text()


def test_backtest_writes_its_table_and_report(run, tmp_path):
    status, output, _ = run("backtest data --model persistence --test-from 2024-01-10 -o b.parquet --report b.html")
    assert status == 0
    assert "Relative MAE 1.000" in output
    assert pl.read_parquet("b.parquet").columns[-1] == "observed"
    assert "persistence" in (tmp_path / "b.html").read_text()


def test_inspect_and_convert(run, tmp_path):
    summary = json.loads(run("inspect data --json -o data.html")[1])
    assert (summary["readings"], summary["step"], summary["stations"][0]["station"]) == (800, "1h", "A")
    assert "Dickey" in (tmp_path / "data.html").read_text()
    assert run("convert data --unit o3=ppb -o all.csv")[0] == 0
    assert_frame_equal(airahead.read("all.csv").table, airahead.read("data", units={"o3": "ppb"}).table)
    assert "800 readings at 1 station" in run("inspect all.csv")[1]


def test_models_lists_sources_and_sizes(run):
    listed = {model["name"]: model for model in json.loads(run("models --json")[1])}
    assert listed.keys() == CATALOGUE.keys()
    assert listed["wardana/cnn-lstm-spatial"]["source"].startswith("Wardana")
    assert "16,846" in run("models wardana/cnn-lstm-spatial")[1]


def test_a_users_module_is_found_in_the_current_folder(run, tmp_path):
    (tmp_path / "mine.py").write_text("from airahead.models.baselines import persistence as held\n")
    assert "Relative MAE 1.000" in run("backtest data --model mine:held --test-from 2024-01-10")[1]


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("forecast timeless.csv", ["timeless.csv", "time", "--column"]),
        ("forecast short.csv", ["short.csv", "too little history", "more readings"]),
        ("forecast data --targets so2", ["data", "so2", "pm25, o3"]),
        ("forecast data --model short.csv", ["short.csv", "not an airahead model", "airahead train"]),
        ("forecast data --model gone.safetensors", ["gone.safetensors", "no such model file"]),
        ("forecast data --model arima", ["arima", "ridge"]),
        ("forecast data --set width", ["--set width", "NAME=VALUE"]),
        ("forecast nowhere", ["nowhere", "no such file"]),
        ("forecast data -o out.xml", ["out.xml", ".parquet"]),
        ("forecast data -o missing/out.csv", ["missing", "does not exist"]),
        ("convert data -o data/a.csv", ["a.csv", "one of the inputs"]),
        ("train short.csv -o short.csv", ["short.csv", "one of the inputs"]),
    ],
)
def test_bad_input_gets_status_2_and_one_message_and_writes_nothing(run, tmp_path, line, parts):
    (tmp_path / "timeless.csv").write_text("pm25,o3\n1,2\n3,4\n")
    frame(pm25=wave(10)).write_csv("short.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    status, output, errors = run(line)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert [part for part in parts if part not in errors] == []
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
def test_a_forecast_may_be_written_again_and_again_beside_its_readings(run, tmp_path, suffix):
    written = []
    for _ in range(2):
        assert run(f"forecast data --model ridge -o data/outlook.{suffix}")[0] == 0
        written.append((tmp_path / f"data/outlook.{suffix}").read_bytes())
    assert written[0] == written[1]


def test_a_failed_write_leaves_the_old_file(run, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "f.csv").write_text("yesterday")
    monkeypatch.setattr(os, "fsync", full)
    status, _, errors = run("forecast data --model persistence -o f.csv")
    assert (status, (tmp_path / "f.csv").read_text()) == (2, "yesterday")
    assert "No space left" in errors
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "f.csv"]


def test_a_stations_name_stays_text_on_the_terminal_and_in_csv(run, tmp_path):
    frame(station=NAME, pm25=wave(100)).write_parquet("odd.parquet")
    output = run("forecast odd.parquet --model persistence -o f.csv")[1]
    assert "=1+1 [bold]" in output
    assert "\x1b" not in output
    with (tmp_path / "f.csv").open() as file:
        assert next(csv.DictReader(file))["station"].startswith("'=1+1")


def test_a_saved_model_forecasts_without_the_train_extra(network, trained, tmp_path):
    trained.save(model := tmp_path / "m.safetensors")
    airahead.write(network, data := tmp_path / "data.parquet")
    blocked = "import sys; sys.modules.update(dict.fromkeys(['jax', 'optax', 'sklearn', 'optuna', 'pandas']))"
    code = f"{blocked}; from airahead.cli import main; main()"
    outputs = ["-o", tmp_path / "f.parquet", "-o", tmp_path / "f.html"]
    done = python(code, "forecast", data, "--model", model, *outputs, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert_sound(pl.read_parquet(tmp_path / "f.parquet"))
    untuned = python(code, "train", data, "-o", model, capture_output=True)
    assert untuned.returncode == 0
    assert "would fine-tune them: pip install 'airahead[train]'" in " ".join(untuned.stdout.split())
    refused = python(code, "train", data, "--set", "pretrained=false", "-o", model, capture_output=True)
    assert refused.returncode == 2
    assert "pip install 'airahead[train]'" in refused.stderr


def test_a_terminal_gets_a_progress_bar(run):
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "airahead", "forecast", "data", "--model", "ridge"]
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"}
    with subprocess.Popen(line, stderr=terminal, stdout=subprocess.DEVNULL, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"%" in shown


def test_the_demo_does_the_whole_job_and_says_that_it_is_simulated(run, tmp_path):
    status, output, errors = run("demo -o demo")
    assert (status, errors) == (0, "")
    for text in (output, *(page.read_text() for page in (tmp_path / "demo").glob("*.html"))):
        assert "This data is simulated" in text
    again = run("forecast demo/simulated-readings.parquet --model demo/simulated-model.safetensors -o again.csv")
    assert again[0] == 0
    assert_frame_equal(pl.read_csv("again.csv"), pl.read_csv("demo/simulated-forecast.csv"))


def test_help_groups_the_options_and_waits_for_no_heavy_import():
    code = "import sys, atexit, airahead.cli; atexit.register(lambda: print(*sys.modules)); airahead.cli.main()"
    words = python(code, "forecast", "--help", capture_output=True).stdout.split()
    assert {"Model:", "Data:", "--timezone", "typer"} <= set(words)
    assert not {"numpy", "polars", "pydantic", "rich.console"} & set(words)


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        ("forecast --model pretrained --unit pm25=ug/m3", "airahead.evaluation.results airahead.report.charts"),
        ("convert", "airahead.models airahead.indices"),
        ("inspect", "airahead.models airahead.indices"),
        ("aqi --index eu", "airahead.models"),
    ],
)
def test_a_command_imports_nothing_heavy_that_it_does_not_use(tmp_path, line, unused):
    frame(pm25=wave(100)).write_csv(data := tmp_path / "a.csv")
    heavy = f"pydantic rich.console httpx jinja2 plotly jax fastexcel charset_normalizer airahead.exporting {unused}"
    code = f"import sys; sys.modules.update(dict.fromkeys({heavy.split()})); from airahead.cli import main; main()"
    outputs = ["-o", tmp_path / "out.csv"] * (line != "inspect")
    done = python(code, *line.split(), data, "--timezone", "Europe/Berlin", *outputs, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("forecast", "Missing argument"),
        ("train data", "Missing option '-o'"),
        ("forecast data --seed many", "Invalid value for '--seed'"),
        ("demo --live --port 70000", "Invalid value for '--port'"),
        ("forcast data", "No such command 'forcast'"),
    ],
)
def test_a_bad_argument_is_named(run, line, refusal):
    status, _, errors = run(line)
    assert status == 2
    assert refusal in errors


@pytest.mark.parametrize(("fault", "status"), [("pass", 0), ("raise airahead.InputError('no')", 2), ("1 / 0", 1)])
def test_the_quick_exit_keeps_the_status_the_output_and_the_cleaning_up(monkeypatch, fault, status):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    code = f"""
import atexit, threading, airahead.cli
@airahead.cli.app.command()
def work():
    atexit.register(print, "cleaned")
    threading.Timer(0.05, print, ["finished"]).start()
    {fault}
airahead.cli.program()
"""
    done = python(code, "work", capture_output=True)
    assert (done.returncode, done.stdout.split()) == (status, ["finished", "cleaned"])


def test_version(run):
    status, output, _ = run("--version")
    assert (status, output.split()[0]) == (0, "airahead")
