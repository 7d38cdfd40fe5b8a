"""One station's swarm, scored by daily SMAPE on forward-chaining folds."""

import math
from dataclasses import dataclass
from functools import partial

import polars as pl

from airahead.data.durations import DAY
from airahead.errors import Diverged
from airahead.evaluation.folds import Folds
from airahead.models.model import Recipe
from airahead.progress import Progress
from airahead.studies.lab import Lab
from airahead.studies.trials import Outcome, Trial
from airahead.training.search import Search, Tried
from airahead.training.space import Point, Space

_FOLD = {"fold": pl.Int64, "start": pl.Date, "smape": pl.Float64, "persistence": pl.Float64}


def daily_smape(outcome: Outcome) -> float | None:
    """Each station's forecast of each day is scored by itself, and the scores are averaged."""
    return outcome.score("smape", "station", "origin")


@dataclass(frozen=True, eq=False)
class Swarm:
    tried: list[Tried]
    best: Point
    folds: pl.DataFrame
    """Of the best: `fold, start, smape, persistence`."""


def fly(lab: Lab, trial: Trial, space: Space, search: Search, folds: int, stage: str) -> Swarm:
    """Search for the settings of `trial`, on what comes before its test period."""
    before = trial.data.before(trial.test_from)
    chain = Folds(before.readings, trial.recipe, trial.options, None, folds)

    def by_fold(points: list[Point]) -> list[pl.DataFrame]:
        models = [trial.recipe.with_settings(point) for point in points]
        depends_on = {
            (rank, fold): (before, trial.options, model.settings, folds, fold)
            for rank, model in enumerate(models)
            for fold in range(folds)
        }
        rows = lab.tables(
            "fold", depends_on, lambda key: partial(_fold_row, chain, models[key[0]], key[1]), stage, lambda key: key[0]
        )
        return [pl.concat(rows[rank, fold] for fold in range(folds)) for rank in range(len(points))]

    def score(points: list[Point]) -> list[float]:
        return [math.inf if rows["smape"].has_nulls() else rows["smape"].to_numpy().mean() for rows in by_fold(points)]

    tried = search.run(space, score, trial.recipe.settings)
    best = min(tried, key=lambda one: one.score)
    if best.score == math.inf:
        raise Diverged(f"{stage}: all {len(tried):,} networks diverged. Check the data for impossible values.")
    return Swarm(tried, best.point, by_fold([best.point])[0])


def _fold_row(chain: Folds, model: Recipe, fold: int, progress: Progress) -> pl.DataFrame:
    try:
        outcome = Outcome(chain.backtest(model, fold, DAY, progress).cases)
    except Diverged as error:
        outcome = Outcome(failure=str(error))
    row = fold + 1, chain.periods[fold].start.date(), daily_smape(outcome), daily_smape(outcome.persistence)
    return pl.DataFrame([row], _FOLD, orient="row")
