"""Tuning: a search for a model's settings, and the model fitted with the best of them."""

import inspect
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from airahead.data.durations import format_duration
from airahead.data.readings import Readings
from airahead.errors import Diverged, InputError
from airahead.evaluation.folds import Folds, Period
from airahead.evaluation.scoring import SEARCH_MEASURES, Scored, Scorer, relative
from airahead.execution import Executor
from airahead.models.forecaster import Forecaster
from airahead.models.layout import Layout
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.progress import Progress
from airahead.training.digests import digest
from airahead.training.fitting import fit
from airahead.training.journal import Journal
from airahead.training.search import Search, Tried
from airahead.training.space import Point, Space, spell

_MOST_CHECKED = 2000


@dataclass(frozen=True)
class Plan:
    """How a search is run and scored."""

    search: Search
    folds: int
    measure: str
    every: timedelta | None

    def __post_init__(self) -> None:
        if self.measure not in SEARCH_MEASURES:
            raise InputError(f"--measure {self.measure}: not one of the choices. Give {', '.join(SEARCH_MEASURES)}.")


@dataclass(frozen=True, eq=False)
class Tuning:
    model: Forecaster
    """Fitted on all the readings, with the best settings."""
    settings: Point
    trials: pl.DataFrame
    """`trial, round`, each setting, `score, fold1, fold2, ..., seconds, failure`. A score of 1 is persistence's."""
    errors: pl.DataFrame
    """`variable, error, persistence`: the best trial's measure in each target's unit, averaged over the folds."""
    measure: str
    periods: list[Period]
    """What each fold was scored on."""
    reused: int
    """How many fits of a fold an earlier run had finished."""


def search_settings(
    readings: Readings,
    model: Recipe,
    options: ModelOptions,
    weather: pl.DataFrame | None,
    space: Space,
    plan: Plan,
    journal_path: Path | None,
    progress: Progress,
    executor: Executor,
) -> Tuning:
    model, count = model.with_settings(options.settings), plan.search.count(space)
    progress("Preparing", 0)
    folds = Folds(readings, model, options, weather, plan.folds)
    _check_any_fits(model, space, folds.layout)
    every = plan.every or folds.spacing
    with Journal.opened(journal_path, _purpose(readings, model, options, weather, space, plan, every)) as journal:
        reused, done = len(journal.results), 0
        scorer = Scorer(folds, model, plan.measure, every, journal, executor)

        def score(points: list[Point]) -> list[float]:
            nonlocal done
            scores = scorer.score(points, lambda stage, share: progress(stage, (done + share * len(points)) / count))
            done += len(points)
            return scores

        tried = plan.search.run(space, score, model.settings)
    scored = [scorer.scored(trial.point) for trial in tried]
    if all(trial.failure for trial in scored):
        raise InputError(f"All {count:,} trials failed. With {spell(tried[0].point)}: {scored[0].failure}")

    best, fitted = _fit_best(readings, model, options, weather, tried, progress, executor)
    rows = [(name, *pair) for name, pair in scorer.scored(best).errors.items()]
    errors = pl.DataFrame(rows, ["variable", "error", "persistence"], orient="row")
    return Tuning(fitted, best, _table(tried, scored, plan.folds), errors, plan.measure, folds.periods, reused)


def _check_any_fits(model: Recipe, space: Space, layout: Layout) -> None:
    causes = []
    for point in islice(space.points(), _MOST_CHECKED):
        try:
            for member in model.with_settings(point).members:
                _ = member.build(layout), member.schedule
        except InputError as error:
            causes.append(f"With {spell(point)}: {error}")
        else:
            return
    if len(causes) == space.size:
        raise InputError(f"None of the {space.size:,} combinations of settings fits. {causes[0]}")


def _fit_best(
    readings: Readings,
    model: Recipe,
    options: ModelOptions,
    weather: pl.DataFrame | None,
    tried: Iterable[Tried],
    progress: Progress,
    executor: Executor,
) -> tuple[Point, Forecaster]:
    """Settings that held in every fold may still diverge on all the readings; the next best then stand in."""
    notes = []
    for trial in sorted((trial for trial in tried if trial.score < math.inf), key=lambda trial: trial.score):
        try:
            fitted = fit(readings, model, replace(options, settings=trial.point), weather, progress, executor)
        except Diverged:
            notes.append(f"Passed over, as it diverged on all the readings: {spell(trial.point)}.")
        else:
            chosen = f"A search chose {spell(trial.point)}."
            return trial.point, replace(fitted, notes=(*fitted.notes, *notes, chosen))
    raise Diverged(f"All {len(notes):,} trials that held in the folds diverged on all the readings. Lower --set rate.")


def _purpose(
    readings: Readings,
    model: Recipe,
    options: ModelOptions,
    weather: pl.DataFrame | None,
    space: Space,
    plan: Plan,
    every: timedelta,
) -> dict[str, Any]:
    """All but the number of trials, which may grow, and where they run, which changes no result."""
    return {
        "the readings (or --until)": digest(readings.table),
        "--timezone": readings.timezone,
        "--stations": sorted(map(repr, readings.places.values())),
        "--weather": None if weather is None else digest(weather),
        "--model": [model.name, *_own_code(model)],
        "--set": [model.settings, *(member.settings for member in model.members)],
        **{f"--{name}": value for name, value in vars(options).items() if name != "settings"},
        "--vary": list(space.values.items()),
        "--search": plan.search.method,
        "--particles": plan.search.particles if plan.search.method == "pso" else None,
        "--folds": plan.folds,
        "--measure": plan.measure,
        "--every": plan.every and format_duration(every),
        "airahead's version": version("airahead"),
    }


def _own_code(model: Recipe) -> list[str]:
    """A user's architecture may be edited between two runs, and keep its name."""
    with suppress(OSError, TypeError):
        return [inspect.getsource(member.architecture) for member in model.members if member.source == "your own"]
    return []


def _table(tried: list[Tried], scored: list[Scored], folds: int) -> pl.DataFrame:
    names = [f"fold{number}" for number in range(1, folds + 1)]
    rows = [
        {
            "trial": number,
            "round": trial.round,
            **trial.point,
            "score": None if result.failure else trial.score,
            **dict.fromkeys(names),
            **{name: relative(fold.errors) for name, fold in zip(names, result.folds, strict=False) if fold.errors},
            "seconds": round(sum(fold.seconds for fold in result.folds), 2),
            "failure": result.failure or None,
        }
        for number, (trial, result) in enumerate(zip(tried, scored, strict=True), start=1)
    ]
    return pl.DataFrame(rows, schema_overrides={"failure": pl.String}, infer_schema_length=None)
