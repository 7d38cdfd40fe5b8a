from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pytest

import airahead
from airahead.evaluation.folds import Folds
from airahead.models.catalogue import CATALOGUE
from airahead.studies.budgets import Budget
from airahead.studies.ifcsap import Plan, findings
from airahead.studies.ifcsap.kdd import TEST_FROM
from airahead.studies.ifcsap.swarms import daily_smape
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome

# Starting weights alone, so that one compiled network serves every trial.
ONE_SHAPE = {"layers": (1,), "units": (2,), "activation": ("tanh",)}
TINY = Plan(1, 1, 2, 2, 2, ONE_SHAPE, {"steps": 50, "batch": 16, "window": 4}, {})


def test_each_days_forecast_counts_alike_however_much_of_it_was_measured():
    cases = pl.DataFrame({"station": "a", "origin": [1, 1, 1, 2, 2], "observed": [10, 10, 10, 30, None]})
    assert daily_smape(Outcome(cases.with_columns(mean=10, q50=10, persistence=10))) == pytest.approx((0 + 100) / 2)


def test_the_test_period_changes_the_test_and_nothing_in_the_search(tmp_path, monkeypatch):
    monkeypatch.setitem(CATALOGUE, "auto", CATALOGUE["seasonal"])
    readings = airahead.simulate_network(2, 30, start=datetime(2018, 3, 8, tzinfo=UTC))
    data = Data(readings).where(pl.col("variable") == "pm25")
    first = findings(Lab(tmp_path, tmp_path, Budget.QUICK), data, TINY)
    row, tried = first.headline[0], next(item for item in first.sections[0].items if item.title.startswith("Every"))
    assert row.published is None
    assert row.its_protocol == pytest.approx(tried.rows["SMAPE"].min())
    assert tried.rows["Generation"].to_list() == [1, 1, 2, 2]

    later = pl.col("time") >= readings.moment(TEST_FROM, "test")
    table = data.readings.table.with_columns(value=pl.col("value") + 30 * later)
    monkeypatch.delattr(Folds, "backtest")  # Every fold must come from the first run.
    second = findings(Lab(tmp_path, tmp_path, Budget.QUICK), Data(replace(readings, table=table)), TINY).headline[0]
    assert second.its_protocol == row.its_protocol
    assert second.leak_free != row.leak_free


def test_a_missing_file_is_named(tmp_path):
    (tmp_path / "data/beijing").mkdir(parents=True)
    (tmp_path / "data/beijing/bj_aq_online.csv").touch()
    with pytest.raises(airahead.InputError, match=r"lacks beijing_20170101-20171231\.zip"):
        airahead.reproduce("ifcsap", tmp_path / "data", tmp_path / "out", budget="quick")
