"""The paper's networks and their ensembles. Every choice among them rests on time that their fits held back."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

import polars as pl

from airahead.data.durations import HOUR
from airahead.execution import Task
from airahead.models.calibration import Draft
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.progress import Progress
from airahead.studies.aceves.station import TARGET, TEST_FROM
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome, Trial
from airahead.training.history import History
from airahead.training.validation import Validation


class Variant(NamedTuple):
    architecture: str
    activation: str
    shape: tuple[tuple[str, int], ...]

    @property
    def name(self) -> str:
        return ", ".join([self.architecture, self.activation, *(f"{name} {size}" for name, size in self.shape)])


Teams = Sequence[Sequence[Variant]]
"""An ensemble's members in each run."""


@dataclass(frozen=True)
class Bench:
    """Networks on one set of readings, each fitted once for every run."""

    lab: Lab
    data: Data
    steps: int
    runs: int

    def trial(self, variant: Variant, run: int = 0) -> Trial:
        options = ModelOptions(targets=(TARGET,), horizon=HOUR, step=HOUR, seed=run)
        plain = Trial(self.data, f"aceves/{variant.architecture}", TEST_FROM, options, every=HOUR)
        return plain.having(activation=variant.activation, steps=self.steps, **dict(variant.shape))

    def singles(self, variants: Iterable[Variant], stage: str) -> dict[Variant, list[Outcome]]:
        variants = list(variants)
        done = self._run([variants] * self.runs, stage)
        return {variant: [done[variant, run] for run in range(self.runs)] for variant in variants}

    def ensembles(self, teams: Teams, stage: str = "Ensembles") -> list[Outcome]:
        done = self._run(teams, stage)
        return [Outcome.mean_of(done[variant, run] for variant in team) for run, team in enumerate(teams)]

    def eliminated(self, teams: Teams) -> Teams:
        """What backward elimination leaves of each."""
        done = self._run(teams, "Eliminating")
        sound = {
            run: {variant.name: self.trial(variant, run) for variant in team if not done[variant, run].failure}
            for run, team in enumerate(teams)
        }

        def elimination(run: int) -> Task[pl.DataFrame]:
            models = {name: self.lab.fitted(trial) for name, trial in sound[run].items()}
            return partial(_kept, next(iter(sound[run].values())), models)

        depends_on = {run: [(t, t.recipe.settings) for t in trials.values()] for run, trials in sound.items() if trials}
        kept = self.lab.tables("kept", depends_on, elimination, "Eliminating")
        return [[v for v in team if run in kept and v.name in kept[run]["name"]] for run, team in enumerate(teams)]

    def _run(self, teams: Teams, stage: str) -> dict[tuple[Variant, int], Outcome]:
        return self.lab.run({(v, run): self.trial(v, run) for run, team in enumerate(teams) for v in team}, stage)


def _kept(first: Trial, models: Mapping[str, Forecaster], _: Progress) -> pl.DataFrame:
    history = History.of(first.data.readings.before(first.start), first.recipe, first.options, None)
    drafts = {name: Draft.of(history.layout, model.graph.tensors()["mean"]) for name, model in models.items()}
    return pl.DataFrame({"name": Validation(history, first.options.seed).eliminate(drafts)})


def mean_score(runs: Iterable[Outcome], measure: str) -> float | None:
    """Over the runs that did not diverge."""
    scores = [score for run in runs if (score := run.score(measure)) is not None]
    return fmean(scores) if scores else None


def held_back_error(runs: Iterable[Outcome]) -> float:
    return fmean(math.inf if run.held_back_mae is None else run.held_back_mae for run in runs)
