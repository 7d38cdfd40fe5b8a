"""Scoring a search's points on folds: side by side, and each fold of each point only once."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from statistics import fmean
from threading import Event

import numpy as np
import polars as pl

from airahead.data.quantiles import COLUMNS
from airahead.errors import Diverged
from airahead.evaluation.folds import Folds, Unfit
from airahead.evaluation.results import Backtest
from airahead.models.model import Recipe
from airahead.scores.measures import MEASURES
from airahead.threads import one_thread
from airahead.training.journal import Journal
from airahead.training.space import Point, spell

SEARCH_MEASURES = ("mae", "rmse", "smape", "quantile_loss")
Errors = dict[str, tuple[float, float]]
"""For each target, a model's error and that of persistence on the same cases."""


@dataclass(frozen=True)
class FoldResult:
    errors: Errors = field(default_factory=dict)
    seconds: float = 0.0
    failure: str = ""


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Scorer:
    folds: Folds
    model: Recipe
    measure: str
    every: timedelta
    journal: Journal
    jobs: int

    def score(self, points: list[Point], progress: Callable[[float], None]) -> list[float]:
        """`progress` is told how many of the points are done."""
        folds = range(len(self.folds.periods))
        # Points side by side rather than one point's folds, which would all wait for the same compilation.
        groups = (points[first : first + self.jobs] for first in range(0, len(points), self.jobs))
        tasks = [(point, fold) for group in groups for fold in folds for point in group]
        stopping = Event()
        # NumPy's own threads would fight the jobs for the cores.
        with one_thread(), ThreadPoolExecutor(self.jobs) as pool:
            try:
                futures = [pool.submit(self._try, *task, stopping) for task in tasks]
                for done, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    progress(done / len(folds))
            finally:
                stopping.set()
                pool.shutdown(cancel_futures=True)
        return [self.scored(point).score for point in points]

    def scored(self, point: Point) -> Scored:
        """As far as the journal has it."""
        results: list[FoldResult] = []
        for fold in range(len(self.folds.periods)):
            if found := self.journal.results.get(_key(point, fold)):
                results.append(FoldResult(**found))
                if results[-1].failure:
                    break
        return Scored(results)

    def _try(self, point: Point, fold: int, stopping: Event) -> None:
        def check(stage: str, done: float) -> None:
            # Ctrl-C reaches only the main thread, which would otherwise wait for the running fits.
            if stopping.is_set():
                raise KeyboardInterrupt

        known = self.journal.results
        if _key(point, fold) in known or any(known.get(_key(point, early), {}).get("failure") for early in range(fold)):
            return
        began = time.perf_counter()
        try:
            result = FoldResult(
                self._errors(self.folds.backtest(self.model.with_settings(point), fold, self.every, check))
            )
        except (Diverged, Unfit) as error:
            result = FoldResult(failure=str(error))
        self.journal.record(_key(point, fold), asdict(replace(result, seconds=time.perf_counter() - began)))

    def _errors(self, tested: Backtest) -> Errors:
        cases = tested.cases.drop_nulls("observed")
        errors = {}
        for name in tested.measured.variables:
            if (own := cases.filter(pl.col("variable") == name)).height:
                repeated = own.with_columns(**dict.fromkeys(("mean", *COLUMNS), pl.col("persistence")))
                error, persistence = (table.select(MEASURES[self.measure]).item() for table in (own, repeated))
                errors[name] = error, persistence
        if not np.isfinite(np.array(list(errors.values()), float)).all():
            raise Diverged("Its errors ran to infinity.")
        return errors


def _key(point: Point, fold: int) -> str:
    return f"fold {fold + 1} of {spell(point)}"
