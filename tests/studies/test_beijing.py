"""The two Beijing recipes on made-up files, with persistence standing in for their networks."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest

import airahead
from airahead.data.durations import HOUR
from airahead.errors import Diverged, InputError
from airahead.models.sizes import reference_layout
from airahead.report.findings import Table
from airahead.studies.beijing import POLLUTANTS, STATIONS, WEATHER, hourly, next_hour, read_beijing
from airahead.studies.budgets import Budget
from airahead.studies.lab import Lab
from airahead.studies.protocols import forward_filled
from airahead.studies.trials import Outcome
from airahead.studies.wardana.correlations import correlations, look_back
from airahead.studies.wardana.quantisation import quantised

REAL = Path(__file__).resolve().parents[3] / "shared/data/beijing-multisite"


def write_files(folder, stations=STATIONS, first=datetime(2016, 2, 20)):
    times = pl.datetime_range(first, datetime(2016, 5, 20), "1h", eager=True)
    random = np.random.default_rng(0)
    for station in stations:
        columns = {name: random.uniform(2, 20, len(times)) for name in POLLUTANTS + WEATHER}
        columns["pressure"] += 1000
        columns["co"] *= 100
        columns["wind_direction"] *= 18
        columns["pm25"][-30:-25] = np.nan
        table = pl.DataFrame({"time": times, "station": station, **columns}).fill_nan(None)
        table.write_csv(folder / f"PRSA_Data_{station}.csv")
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("beijing"))


@pytest.fixture
def asked(monkeypatch):
    """The trials that a recipe asks for. The GRUs diverge."""
    trials, run = [], Lab.run

    def stand_in(lab, trial):
        trials.append(trial)
        if trial.model.endswith("/gru"):
            return Outcome(failure="Diverged.")
        options = replace(trial.options, at=None, inputs=None, settings={})
        everywhere = run(lab, {0: replace(trial, model="persistence", options=options)})[0]
        return everywhere.where(pl.col("station").is_in(trial.options.at or STATIONS))

    monkeypatch.setattr(Lab, "run", lambda lab, given, stage="": {key: stand_in(lab, given[key]) for key in given})
    monkeypatch.setattr("airahead.studies.wardana._has_litert", lambda: False)
    return trials


@pytest.mark.parametrize("budget", list(Budget))
@pytest.mark.parametrize(("study", "table", "rows"), [("wardana", "table7", 20), ("bekkar", "table1", 56)])
def test_a_recipe_runs_its_grid_and_names_the_rest(data, asked, tmp_path, study, table, rows, budget):
    result = airahead.reproduce(study, data, tmp_path, budget=budget)
    for model in {(trial.model, *trial.options.settings.values()): trial.recipe for trial in asked}.values():
        model.build(reference_layout(model.name))
    row = result.findings.headline[0]
    assert row.leak_free == pytest.approx(row.persistence)
    assert row.its_protocol != pytest.approx(row.leak_free)
    assert len(result.leaks) == 1
    assert not any(trial.leak for trial in asked if trial.model == "auto")
    assert bool(result.findings.left_out) == (budget != Budget.PAPER)
    assert budget != Budget.PAPER or pl.read_csv(tmp_path / f"{table}.csv").height == rows


@pytest.mark.parametrize("study", ["wardana", "bekkar"])
def test_a_study_is_written_though_every_fit_diverged(data, tmp_path, monkeypatch, study):
    monkeypatch.setattr("airahead.studies.trying.fit", Mock(side_effect=Diverged("Ran to infinity.")))
    result = airahead.reproduce(study, data, tmp_path, budget="quick", jobs=1)
    assert result.findings.headline[0].figures[1:] == (None,) * 4
    assert len(result.failures) == result.fits.height
    assert "Ran to infinity." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_wardana_scores_filled_targets_from_the_ninth_hour(data, asked, tmp_path):
    notes = airahead.reproduce("wardana", data, tmp_path, budget="quick").findings.notes
    hours = (datetime(2016, 5, 20) - datetime(2016, 3, 21)) // HOUR + 1
    assert any(f"scores {hours - 8:,} windows" in note for note in notes)


@pytest.mark.parametrize(
    ("files", "lacking"),
    [({"stations": STATIONS[:-1]}, "Wanshouxigong"), ({"first": datetime(2016, 5, 15)}, "readings on both sides")],
)
def test_incomplete_data_is_refused(tmp_path_factory, tmp_path, files, lacking):
    with pytest.raises(InputError, match=f"lacks {lacking}.*UCI"):
        airahead.reproduce("bekkar", write_files(tmp_path_factory.mktemp("part"), **files), tmp_path)


@pytest.mark.skipif(not REAL.is_dir(), reason="the real files in ../shared are absent")
def test_the_real_data_gives_wardanas_correlations_and_look_back(tmp_path):
    measured = read_beijing(Lab(REAL, tmp_path, Budget.QUICK), "2016-03-21")
    filled = hourly(forward_filled(measured, HOUR))
    spans = correlations(filled, hourly(measured), 26_784)[0].items[0].rows
    differences = {name: max(two, five) for name, two, five in spans.iter_rows()}
    assert differences["Training period, filled, north as 360°"] < 0.022
    assert differences["To February 2016, filled, north as 360°"] < 0.02
    assert "for 8 lags" in look_back(filled, 26_784).text


def test_wardanas_files_are_scored_on_the_models_own_cases(data, tmp_path):
    lab = Lab(data, tmp_path, Budget.QUICK)
    trial = next_hour(read_beijing(lab, "2016-05-10"), "wardana/cnn-lstm-spatial", "2016-05-10", STATIONS[1])
    trial = trial.having(steps=20)
    trained = lab.run({0: trial})[0].where(pl.col("time").dt.day() > 12)
    section = quantised(lab, {STATIONS[1]: trial}, {STATIONS[1]: trained})
    summary, by_station = (item.rows for item in section.items if isinstance(item, Table))
    assert summary["Precision"].to_list() == ["float32", "float16", "dynamic", "int8", "int8-only"]
    assert summary["RMSE"][0] == pytest.approx(trained.score("rmse"), rel=1e-5)
    assert 0 < abs(summary["RMSE lost, %"][-1]) < 1
    assert summary["Paper’s RMSE lost, %"][-1] == pytest.approx(100 * (16.102 / 15.710 - 1))
    assert by_station["MAE"][1] == pytest.approx(trained.score("mae"), rel=1e-5)
    assert by_station["MAE"][-1] != by_station["MAE"][0]
    assert by_station["Paper’s MAE"].to_list() == [8.873, 8.873, 8.871, 8.872, 9.42, 9.42]
