from dataclasses import replace
from datetime import datetime

import polars as pl
import pytest
from typer.testing import CliRunner

import airahead
from airahead.cli.commands import app
from airahead.data.durations import HOUR
from airahead.errors import InputError
from airahead.models.options import ModelOptions
from airahead.report.findings import Comparison, Findings, Section, Table
from airahead.studies import recipes
from airahead.studies.needs import Need
from airahead.studies.protocols import Data, interpolated
from airahead.studies.trials import Trial

NEED = Need("city", "air-*.csv", "the city's readings")
MEASURED = Data(airahead.simulate_network(2, 20, start=datetime(2024, 1, 1), timezone=None))
FILLED = interpolated(MEASURED, HOUR)


def recipe(lab):
    trial = Trial(MEASURED, "ridge", "2024-01-17", ModelOptions(targets=("pm25",), horizon=HOUR), HOUR)
    done = lab.run({"honest": trial, "leaky": replace(trial, data=FILLED)})
    row = Comparison("RMSE", 1.234, done["leaky"].score("rmse"), done["honest"].score("rmse"), None, None)
    sections = [
        Section("<b>Honest</b>", "", [Table("honest", "By station", done["honest"].scores("station"))]),
        Section("Leaky", "", [Table("leaky", "By station", done["leaky"].scores("station"))], FILLED.leak),
    ]
    return Findings([row], sections, left_out=["Most of it."])


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "find_study", lambda _: recipes.Study("Made up", "Nobody (2024)", (NEED,), recipe))
    (tmp_path / "data/city").mkdir(parents=True)
    (tmp_path / "data/other").mkdir()
    (tmp_path / "data/city/air-1.csv").touch()
    return tmp_path / "data"


def test_the_command_prints_the_comparison_the_leak_and_what_was_left_out(data, tmp_path):
    command = ["reproduce", "any", "--data", str(data), "-o", str(tmp_path / "new/out")]
    first, second = (CliRunner().invoke(app, command, catch_exceptions=False).output for _ in range(2))
    for text in (
        "Its protocol",
        "1.23",
        FILLED.leak,
        "Left out by the standard budget",
        "Most of it.",
        "2 trials, 0 from",
    ):
        assert text in first
    assert second == first.replace("0 from an earlier", "2 from an earlier")


def test_a_leak_is_labelled_on_the_page_and_in_its_tables_only(data, tmp_path):
    result = airahead.reproduce("any", data, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert result.leaks == [FILLED.leak]
    assert page.count(FILLED.leak) == 2
    assert "<b>Honest" not in page
    assert set(pl.read_csv(tmp_path / "leaky.csv")["leak"]) == {FILLED.leak}
    assert "leak" not in pl.read_csv(tmp_path / "honest.csv").columns
    assert pl.read_csv(tmp_path / "headline.csv")["paper"].to_list() == [1.234]


@pytest.mark.parametrize("given", [".", "city", "other"])
def test_data_is_found_from_its_folder_the_one_above_and_one_beside(data, given):
    assert NEED.find(data / given).samefile(data / "city")


@pytest.mark.parametrize(("given", "cause"), [(".", "has no air-"), ("absent", "is not a folder")])
def test_missing_data_is_named_before_anything_is_written(data, tmp_path, given, cause):
    with pytest.raises(InputError, match=f"{cause}.*needs the city's readings"):
        airahead.reproduce("any", tmp_path / given, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("output", "cause"), [("data/city/out", "within the study's data"), ("file", "made a folder")])
def test_an_unfit_output_is_refused(data, tmp_path, output, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        airahead.reproduce("any", data, tmp_path / output)


@pytest.mark.parametrize(
    ("study", "budget", "choices"), [("lab", "quick", "wardana, bekkar"), ("wardana", "huge", "quick, standard, paper")]
)
def test_an_unknown_study_or_budget_gets_the_choices(tmp_path, study, budget, choices):
    with pytest.raises(InputError, match=choices):
        airahead.reproduce(study, tmp_path, tmp_path, budget=budget)


def test_a_missing_extra_gets_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr("airahead.extras.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'airahead\[train\]'"):
        airahead.reproduce("wardana", tmp_path, tmp_path)
