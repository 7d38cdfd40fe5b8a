"""Carrying out trials, on whichever worker they reach."""

import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import polars as pl

from airahead.errors import Diverged, InputError
from airahead.evaluation.backtesting import replay
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress, silent
from airahead.studies.trials import CASE, VALUES, Outcome, Trial
from airahead.training.fitting import fit


def tried(
    trials: Sequence[Trial], saved: Forecaster | None, progress: Progress
) -> tuple[Forecaster | None, list[Outcome]]:
    """Trials that share a fit: the model, if it had to be fitted, and their outcomes."""
    began, outcomes = time.perf_counter(), []
    try:
        model = saved or fitted(trials[0], progress)
    except Diverged as error:
        return None, [Outcome(seconds=time.perf_counter() - began, failure=str(error))] * len(trials)
    for trial in trials:
        outcomes.append(replace(_tested(trial, model, progress), seconds=time.perf_counter() - began))
        began = time.perf_counter()
    return None if saved else model, outcomes


def fitted(trial: Trial, progress: Progress = silent) -> Forecaster:
    before = trial.data.readings.before(trial.start)
    if before.table.is_empty():
        raise InputError(f"{before.source}: has nothing before {trial.test_from}. Give the whole data set.")
    return fit(before, trial.recipe, trial.options, progress=progress)


def _tested(trial: Trial, model: Forecaster, progress: Progress) -> Outcome:
    readings = (trial.tested_on or trial.data).readings
    tested = replay(readings, model, trial.options, trial.start, trial.every, progress=progress)
    if not tested.is_finite:
        return Outcome(failure="Its forecasts ran to infinity in the test period.")
    cases = tested.cases.select(*CASE, *VALUES).cast({"station": pl.String, "variable": pl.String})
    held_back = fmean(skill.mae for skill in model.skill) if model.skill else None
    return Outcome(cases, model.parameters, held_back_mae=held_back)
