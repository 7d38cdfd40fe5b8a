"""Scoring a search's points on folds: side by side, and each fold of each point only once."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from statistics import fmean

import numpy as np
import polars as pl

from airahead.data.quantiles import COLUMNS
from airahead.errors import Diverged
from airahead.evaluation.folds import Folds, Unfit
from airahead.evaluation.results import Backtest
from airahead.execution import Executor
from airahead.models.model import Recipe
from airahead.progress import Progress
from airahead.records import record
from airahead.scores.measures import MEASURES
from airahead.training.journal import Journal
from airahead.training.space import Point, spell

SEARCH_MEASURES = ("mae", "rmse", "smape", "quantile_loss")
Errors = dict[str, tuple[float, float]]
"""For each target, a model's error and that of persistence on the same cases."""


@record
class FoldResult:
    errors: Errors
    seconds: float
    failure: str = ""


@record
class Scored:
    """A point's folds, up to the first that failed."""

    folds: list[FoldResult]

    @property
    def failure(self) -> str:
        return self.folds[-1].failure

    @property
    def errors(self) -> Errors:
        """The means over the folds."""
        names = dict.fromkeys(name for fold in self.folds for name in fold.errors)
        pairs = {name: [fold.errors[name] for fold in self.folds if name in fold.errors] for name in names}
        return {name: (fmean(own for own, _ in both), fmean(last for _, last in both)) for name, both in pairs.items()}

    @property
    def score(self) -> float:
        return math.inf if self.failure else relative(self.errors)


def relative(errors: Errors) -> float:
    """The error over persistence's, averaged over the targets; the error itself where persistence is never wrong."""
    ratios = [own / persistence for own, persistence in errors.values() if persistence > 0]
    return fmean(ratios or [own for own, _ in errors.values()])


@record
class Scorer:
    folds: Folds
    model: Recipe
    measure: str
    every: timedelta
    journal: Journal
    executor: Executor

    def score(self, points: list[Point], progress: Progress) -> list[float]:
        tasks = {
            (spell(point), fold): partial(_try, self.folds, self.model, point, fold, self.every, self.measure)
            for point in points
            for fold in self._missing(point)
        }

        def record(key: tuple[str, int], result: FoldResult) -> None:
            self.journal.record(_key(*key), asdict(result))

        self.executor.each(tasks, record, "Searching", progress, family=lambda key: key[0])
        return [self.scored(point).score for point in points]

    def scored(self, point: Point) -> Scored:
        """As far as the journal has it."""
        results: list[FoldResult] = []
        for fold in range(len(self.folds.periods)):
            if found := self.journal.results.get(_key(spell(point), fold)):
                results.append(FoldResult(**found))
                if results[-1].failure:
                    break
        return Scored(results)

    def _missing(self, point: Point) -> Iterator[int]:
        for fold in range(len(self.folds.periods)):
            if not (found := self.journal.results.get(_key(spell(point), fold))):
                yield fold
            elif found["failure"]:
                return


def _try(
    folds: Folds, model: Recipe, point: Point, fold: int, every: timedelta, measure: str, progress: Progress
) -> FoldResult:
    began = time.perf_counter()
    try:
        errors = _errors(folds.backtest(model.with_settings(point), fold, every, progress), measure)
    except (Diverged, Unfit) as error:
        return FoldResult({}, time.perf_counter() - began, str(error))
    return FoldResult(errors, time.perf_counter() - began)


def _errors(tested: Backtest, measure: str) -> Errors:
    cases = tested.cases.drop_nulls("observed")
    errors = {}
    for name in tested.measured.variables:
        if (own := cases.filter(pl.col("variable") == name)).height:
            repeated = own.with_columns(**dict.fromkeys(("mean", *COLUMNS), pl.col("persistence")))
            error, persistence = (table.select(MEASURES[measure]).item() for table in (own, repeated))
            errors[name] = error, persistence
    if not np.isfinite(np.array(list(errors.values()), float)).all():
        raise Diverged("Its errors ran to infinity.")
    return errors


def _key(point: str, fold: int) -> str:
    return f"fold {fold + 1} of {point}"
