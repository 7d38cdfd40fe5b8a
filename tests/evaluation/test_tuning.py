import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import airahead
from airahead import InputError
from airahead.evaluation.folds import Folds
from airahead.models.catalogue import find_model
from airahead.models.options import ModelOptions
from airahead.scores.splits import forward_chaining

QUICK = {"targets": "pm25", "inputs": "pm25", "horizon": "3h", "folds": 2, "every": "7h"}
WINDOWS = {"window": "1d,2d"}


@pytest.fixture(scope="module")
def readings():
    return airahead.simulate_network(2, 24)


def changed_from(readings, moment):
    value = pl.col("value")
    return replace(readings, table=readings.table.with_columns(value=value * (1 + (pl.col("time") >= moment))))


def test_folds_follow_one_another_with_equal_shares_of_what_was_measured():
    measured = np.r_[0:15, 100:125]
    assert forward_chaining(measured, 3) == [range(10, 105), range(105, 115), range(115, 125)]


def test_a_fold_scores_as_a_backtest_and_the_file_holds_the_best(readings, tmp_path):
    tuning = airahead.tune(readings, "ridge", vary=WINDOWS, output=tmp_path / "best.safetensors", **QUICK)
    best = tuning.trials.sort("score").row(0, named=True)
    assert tuning.settings == {"window": best["window"]}
    same = {"targets": "pm25", "inputs": "pm25", "horizon": "3h", "settings": tuning.settings}
    first = tuning.periods[0]
    tested = airahead.backtest(readings.before(first.stop), "ridge", test_from=first.start, every="7h", **same)
    assert best["fold1"] == pytest.approx(tested.relative_mae)
    saved, trained = airahead.load(tmp_path / "best.safetensors"), airahead.train(readings, "ridge", **same)
    np.testing.assert_array_equal(airahead.forecast(readings, saved).mean, airahead.forecast(readings, trained).mean)
    assert pl.read_csv(tmp_path / "best.trials.csv")["score"].to_list() == tuning.trials["score"].to_list()


def test_later_readings_reach_no_earlier_fold(readings):
    first = airahead.tune(readings, "ridge", vary=WINDOWS, **QUICK)
    second = airahead.tune(changed_from(readings, first.periods[1].start), "ridge", vary=WINDOWS, **QUICK)
    assert first.trials["fold1"].to_list() == second.trials["fold1"].to_list()
    assert (first.trials["fold2"] != second.trials["fold2"]).all()


def test_until_keeps_a_test_period_out_of_the_search_and_the_model(readings, tmp_path):
    until = readings.span[0] + timedelta(days=18)
    same = {"vary": WINDOWS, "until": until, "output": tmp_path / "model", **QUICK}
    first = airahead.tune(readings, "ridge", **same)
    second = airahead.tune(changed_from(readings, until), "ridge", **same)
    assert first.periods[-1].stop == first.model.trained_until == until
    assert second.reused == 4


@pytest.mark.parametrize("pretrained", [False, True])
def test_a_network_forecasts_in_a_fold_as_it_does_when_trained_alone(readings, pretrained):
    settings = {"steps": 50, "members": 1, "width": 4, "decoder": 4, "window": "1d", "pretrained": pretrained}
    options = ModelOptions(("pm25",), ("pm25", "temperature"), horizon=timedelta(hours=2))
    model = find_model("auto").with_settings(settings)
    folds = Folds(readings, model, options, None, 2)
    period, same = folds.periods[0], {"targets": "pm25", "inputs": "pm25,temperature", "horizon": "2h"}
    same["fixed_intervals"] = True
    alone = airahead.backtest(readings.before(period.stop), test_from=period.start, settings=settings, **same)
    np.testing.assert_allclose(folds.backtest(model, 0, None).quantiles, alone.quantiles, rtol=1e-4)


def test_trials_that_diverge_or_do_not_fit_fail_and_the_search_goes_on(readings):
    vary, settings = {"kernel": (2, 9), "rate": (0.01, 1e30)}, {"window": "4", "steps": 50, "units": 2}
    tuning = airahead.tune(readings, "aceves/cnn1d", search="grid", vary=vary, settings=settings, **QUICK)
    good, diverged, *unfit = tuning.trials.sort("kernel", "rate").to_dicts()
    assert tuning.settings == {"kernel": 2, "rate": 0.01}
    assert good["failure"] is None
    assert "diverged" in diverged["failure"]
    assert all("does not fit a window of 4 steps" in trial["failure"] and trial["score"] is None for trial in unfit)


@pytest.mark.parametrize(
    ("model", "vary"), [("ridge+climatology", {"eliminate": "true,false"}), ("altamirano/tree", {"depth": "1,4"})]
)
def test_ensembles_and_trees_are_tuned(readings, model, vary):
    tuning = airahead.tune(readings, model, vary=vary, measure="rmse", **QUICK)
    assert tuning.trials["score"].drop_nulls().n_unique() == 2


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        ("persistence", {}, "Nothing to try.* 1 combination"),
        ("pretrained", {}, "Nothing to try.* any of holidays"),
        ("ridge", {"settings": {"window": "2d"}}, "Nothing to try"),
        ("ridge", {"settings": {"window": "2d"}, "vary": WINDOWS}, "--set fixes it too"),
        ("ridge", {"vary": {"units": "1,2"}}, "--vary units: ridge has no such setting"),
        ("aceves/mlp", {"vary": {"units": "1,many"}}, "--vary units=many: give a whole number"),
        ("aceves/cnn2d", {"settings": {"window": "6"}}, "None of the 120 combinations.*kernel=10.*window of 6 steps"),
        ("ridge", {"folds": 200}, "into 201 blocks of 2, and each must be longer than the horizon's 3"),
        ("ridge", {"folds": 40}, "into 41 blocks of 14, and fold 1 cannot be fitted.*needs 24"),
        ("ridge", {"every": "90min"}, "not a whole number of steps"),
        ("ridge", {"folds": 0}, "--folds 0"),
        ("ridge", {"trials": 0}, "--trials 0"),
        ("ridge", {"jobs": 0}, "--jobs 0"),
        ("ridge", {"search": "luck"}, "Give pso, tpe, grid"),
        ("ridge", {"measure": "r2"}, "--measure r2"),
        ("ridge", {"until": "1990-01-01"}, "nothing comes before --until"),
    ],
)
def test_a_hopeless_search_is_refused_and_leaves_nothing(readings, tmp_path, model, given, message):
    with pytest.raises(InputError, match=message):
        airahead.tune(readings, model, output=tmp_path / "model", **QUICK | given)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(readings, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(InputError, match=r"pip install 'airahead\[train\]'"):
        airahead.tune(readings, "ridge")


def test_a_journal_of_another_search_is_neither_used_nor_touched(readings, tmp_path):
    same = {"vary": WINDOWS, "output": tmp_path / "model", **QUICK}
    airahead.tune(readings, "climatology", **same)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    others = {
        "the readings": (changed_from(readings, readings.span[1]), {}),
        "--seed": (readings, {"seed": 1}),
        "--folds": (readings, {"folds": 3}),
        "--horizon": (readings, {"horizon": "4h"}),
    }
    for name, (data, given) in others.items():
        with pytest.raises(InputError, match=f"differs in {name}"):
            airahead.tune(data, "climatology", **same | given)
    assert files == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_swarm_that_is_interrupted_and_killed_ends_as_one_that_was_not(readings, tmp_path):
    data, journal = tmp_path / "readings.parquet", tmp_path / "model.trials.journal"
    airahead.write(readings, data)
    vary = {"window": ",".join(f"{days}d" for days in range(1, 30))}
    given = QUICK | {"search": "pso", "particles": 3, "trials": 12, "timezone": readings.timezone}
    command = [sys.executable, "-m", "airahead", "tune", data, "--model", "climatology", "-o", tmp_path / "model"]
    command += ["--vary", f"window={vary['window']}", *(f"--{name}={value}" for name, value in given.items())]

    def lines():
        return journal.read_text().split("\n")[1:-1] if journal.exists() else []

    for stop, after in ((signal.SIGINT, 2), (signal.SIGKILL, 12)):
        with subprocess.Popen([*command, "--jobs=1"], stderr=subprocess.PIPE) as process:
            while len(lines()) < after and process.poll() is None:
                time.sleep(0.002)
            process.send_signal(stop)
            assert not process.communicate()[1].strip()
    finished = lines()
    assert 12 <= len(finished) < 24

    last = subprocess.run([*command, "--jobs=2"], capture_output=True, text=True, check=True)
    assert f"{len(finished)} fits came from an earlier run" in last.stdout
    assert not last.stderr
    assert lines()[: len(finished)] == finished
    assert len({json.loads(line)[0] for line in lines()}) == len(lines()) == 24
    unbroken = airahead.tune(data, "climatology", vary=vary, **given).trials
    resumed = pl.read_csv(tmp_path / "model.trials.csv", schema=unbroken.schema)
    assert_frame_equal(resumed.drop("seconds"), unbroken.drop("seconds"))
