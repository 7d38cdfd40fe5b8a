from dataclasses import replace
from datetime import datetime

import polars as pl
import pytest

from airahead.data.durations import HOUR
from airahead.data.simulator import simulate_network
from airahead.errors import Diverged, InputError
from airahead.models.options import ModelOptions
from airahead.studies import trying
from airahead.studies.budgets import Budget
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome, Trial

DATA = Data(simulate_network(2, 20, start=datetime(2024, 1, 1), timezone=None))
TRIAL = Trial(DATA, "ridge", "2024-01-17", ModelOptions(targets=("pm25",), horizon=HOUR), HOUR)
DOUBLED = Data(replace(DATA.readings, table=DATA.readings.table.with_columns(pl.col("value") * 2)))


@pytest.fixture
def lab(tmp_path):
    """Each call is a new run in the same folder."""
    return lambda budget=Budget.QUICK: Lab(tmp_path, tmp_path, budget)


@pytest.fixture
def fits(monkeypatch):
    """The readings of each fit that is really made. Seed 13 diverges and seed 99 is interrupted."""
    made, fit = [], trying.fit

    def counted(readings, model, options, **more):
        made.append(readings)
        if error := {13: Diverged("Ran to infinity."), 99: KeyboardInterrupt()}.get(options.seed):
            raise error
        return fit(readings, model, options, **more)

    monkeypatch.setattr(trying, "fit", counted)
    return made


def outcome_of(lab, trial):
    return lab.run({"only": trial})["only"]


def seeded(seed):
    return replace(TRIAL, options=replace(TRIAL.options, seed=seed))


def test_a_second_run_fits_nothing_and_finds_the_same(lab, fits):
    first = outcome_of(lab(), TRIAL)
    again = lab()
    second = outcome_of(again, replace(TRIAL, data=Data(replace(DATA.readings, source="moved"))))
    assert (len(fits), len(again.reused)) == (1, 1)
    assert second.cases.equals(first.cases)
    assert (second.parameters, second.held_back_mae) == (first.parameters, first.held_back_mae)


def test_a_fit_sees_nothing_of_the_test_period(lab, fits):
    cases = outcome_of(lab(), TRIAL).cases
    assert fits[0].span[1] < TRIAL.start == cases["time"].min()


@pytest.mark.parametrize(
    "changed",
    [seeded(1), TRIAL.having(window="3d"), replace(TRIAL, test_from="2024-01-16"), replace(TRIAL, data=DOUBLED)],
)
def test_a_change_is_fitted_anew(lab, fits, changed):
    outcome_of(lab(), TRIAL)
    outcome_of(lab(), changed)
    assert len(fits) == 2


def test_another_budget_is_fitted_anew(lab, fits):
    outcome_of(lab(Budget.QUICK), TRIAL)
    outcome_of(lab(Budget.PAPER), TRIAL)
    assert len(fits) == 2


def test_trials_that_differ_only_in_their_test_share_a_fit(lab, fits):
    done = lab().run({"same": TRIAL, "twice": TRIAL, "other": replace(TRIAL, tested_on=DOUBLED)})
    assert len(fits) == 1
    assert done["other"].persistence.score("mae") == pytest.approx(2 * done["same"].persistence.score("mae"))


def test_an_interruption_keeps_what_was_finished(lab, fits):
    with pytest.raises(KeyboardInterrupt):
        lab().run({"finished": TRIAL, "interrupted": seeded(99)})
    again = lab()
    again.run({"finished": TRIAL, "new": seeded(1)})
    assert (len(again.reused), len(again.outcomes)) == (1, 2)


def test_damaged_files_are_made_again(lab, fits, tmp_path):
    first = outcome_of(lab(), TRIAL)
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:200])
    assert outcome_of(lab(), TRIAL).cases.equals(first.cases)
    assert len(fits) == 2


def test_a_diverged_fit_is_recorded_and_the_others_go_on(lab, fits):
    for _ in range(2):
        done = lab().run({"bad": seeded(13), "good": TRIAL})
    assert len(fits) == 2
    assert (done["bad"].failure, done["bad"].score("rmse")) == ("Ran to infinity.", None)
    assert Outcome.pooled(done.values()).score("rmse") == done["good"].score("rmse") > 0


def test_the_mean_of_outcomes_averages_their_forecasts(lab):
    outcome = outcome_of(lab(), TRIAL)
    both = Outcome.mean_of([outcome, outcome.persistence])
    assert both.score("cases") == outcome.score("cases")
    assert both.score("bias") == pytest.approx(
        (outcome.score("bias") + outcome.persistence.score("bias")) / 2, abs=1e-4
    )


def test_a_stored_table_is_computed_once_for_what_it_depends_on(lab):
    def stored(depends_on, value):
        return lab().stored("table", depends_on, lambda: pl.DataFrame({"value": [value]})).item()

    assert [stored([TRIAL, 1], 1), stored([TRIAL, 1], 2), stored([seeded(1), 1], 3)] == [1, 1, 3]


def test_of_several_tables_only_the_missing_are_computed(lab):
    def tables(depends_on, value):
        found = lab().tables("table", depends_on, lambda key: lambda _: pl.DataFrame({"value": [value]}), "Working")
        return {key: table.item() for key, table in found.items()}

    assert tables({"b": 1}, "first") == {"b": "first"}
    assert list(tables({"a": 2, "b": 1}, "second").items()) == [("a", "second"), ("b", "first")]


def test_data_that_begins_after_the_test_does_is_refused(lab):
    with pytest.raises(InputError, match="nothing before 2023-01-01"):
        outcome_of(lab(), replace(TRIAL, test_from="2023-01-01"))
