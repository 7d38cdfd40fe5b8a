"""Forward-chaining folds: backtests of consecutive periods, each fitted only on what came before it."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count

import numpy as np
import polars as pl

from airahead.data.durations import format_duration
from airahead.data.readings import Readings
from airahead.errors import Diverged, InputError
from airahead.evaluation.backtesting import replay
from airahead.evaluation.results import Backtest
from airahead.execution import Shared
from airahead.models.forecaster import Forecaster
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.progress import Progress, silent
from airahead.scores.splits import forward_chaining
from airahead.training.fitting import combine, fit_drafts
from airahead.training.history import History

_MOST_CASES = 2000
_MOST_VALUES = 300_000
_SHAPE_A_HISTORY = ("neighbour_correlation", "pretrained", "holidays")


class Unfit(InputError):
    """These settings make no model for this data."""


@dataclass(frozen=True)
class Period:
    start: datetime
    stop: datetime


class Folds(Shared):
    """Backtests `model` under any settings. Each fold is prepared once for them all."""

    def __init__(
        self, readings: Readings, model: Recipe, options: ModelOptions, weather: pl.DataFrame | None, folds: int
    ) -> None:
        if folds < 1:
            raise InputError(f"--folds {folds}: a trial has to be scored on something. Give 1 or more.")
        self._readings, self._weather = readings, weather
        whole = History.of(readings, model, options, weather)
        self.layout = layout = whole.layout
        """Of a fit on all the readings."""
        self._options = replace(options, step=layout.step)
        self._histories: dict[tuple[int, object], History] = {}

        measured = whole.targets.measured_steps()
        block = len(measured) // (folds + 1)
        self._cases_a_fold = block * int(whole.targets.any_measured(0, 2).sum())
        self._cut = (
            f"--folds {folds} cuts {len(measured):,} measured steps of {format_duration(layout.step)} "
            f"into {folds + 1:,} blocks of {block:,}"
        )
        if block <= layout.leads:
            raise InputError(
                f"{readings.source}: too little history. {self._cut}, and each must be longer than the horizon's "
                f"{layout.leads:,}. Give fewer --folds, more readings or a shorter --horizon."
            )
        time = whole.targets.timeline.time
        self.periods = [Period(time(steps.start), time(steps.stop)) for steps in forward_chaining(measured, folds)]
        for fold in range(folds):
            self._history(fold, model)

    @property
    def spacing(self) -> timedelta:
        """The closest origins that are quick to score, and that fall on every time of day in turn."""
        layout = self.layout
        cases = min(_MOST_CASES, _MOST_VALUES // (layout.leads * len(layout.targets)) + 100)
        least = math.ceil(self._cases_a_fold / cases)
        return layout.step * next(steps for steps in count(least) if math.gcd(steps, layout.period) == 1)

    def backtest(self, model: Recipe, fold: int, every: timedelta | None, progress: Progress = silent) -> Backtest:
        """Of one fold, from 0. Raises Unfit or Diverged if the model is at fault."""
        period = self.periods[fold]
        # Numbers that overflow are reported below, as a divergence.
        with np.errstate(all="ignore"):
            fitted = _fit(self._history(fold, model), model, self._options.seed, progress)
            try:
                readings = self._readings.before(period.stop)
                # A search compares the models themselves.
                options = replace(self._options, fixed_intervals=True)
                tested = replay(readings, fitted, options, period.start, every, self._weather, progress=progress)
            except InputError as error:
                start, stop = map(self._readings.spell, (period.start, period.stop))
                raise InputError(f"Fold {fold + 1} is a backtest from {start} to {stop}. {error}") from error
        if not tested.is_finite:
            raise Diverged(f"Its forecasts ran to infinity in fold {fold + 1}.")
        return tested

    def _history(self, fold: int, model: Recipe) -> History:
        key = fold, tuple(member.settings.get(name) for member in model.members for name in _SHAPE_A_HISTORY)
        if key not in self._histories:
            before = self._readings.before(self.periods[fold].start)
            try:
                self._histories[key] = History.of(before, model, self._options, self._weather)
            except InputError as error:
                raise InputError(
                    f"{self._cut}, and fold {fold + 1} cannot be fitted on the first {fold + 1}. {error} "
                    "Fewer --folds make longer blocks."
                ) from error
        return self._histories[key]


def _fit(history: History, model: Recipe, seed: int, progress: Progress) -> Forecaster:
    try:
        drafts, _ = fit_drafts(history, model.members, seed, progress)
    except Diverged:
        raise
    except InputError as error:
        raise Unfit(str(error)) from error
    return combine(history, model, drafts, seed)
