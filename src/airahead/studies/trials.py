"""Trial: one fit and its backtest, as a value. Outcome: what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import polars as pl

from airahead.models.catalogue import find_model
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.scores.measures import score
from airahead.studies.protocols import Data

CASE = ("origin", "time", "station", "variable")
VALUES = ("mean", "q50", "observed", "persistence")
_POINT_MEASURES = ("cases", "rmse", "mae", "r2", "smape", "mape", "ioa", "bias", "persistence_mae", "relative_mae")
_NO_CASES = {
    **dict.fromkeys(CASE[:2], pl.Datetime()),
    **dict.fromkeys(CASE[2:], pl.String()),
    **dict.fromkeys(VALUES, pl.Float32()),
}


@dataclass(frozen=True)
class Trial:
    data: Data
    model: str
    """As `--model` takes it, so `a+b` and `a[units=4]` too."""
    test_from: str
    """As `--test-from` takes it. The fit sees only what came before."""
    options: ModelOptions = field(default_factory=ModelOptions)
    every: timedelta | None = None
    """The time between origins; None is a day, or the horizon if shorter."""
    tested_on: Data | None = None
    """Other readings for the backtest. Trials that differ only in this and `every` share one fit."""

    @property
    def recipe(self) -> Recipe:
        return find_model(self.model).with_settings(self.options.settings)

    @property
    def start(self) -> datetime:
        return self.data.readings.moment(self.test_from, "--test-from")

    @property
    def leak(self) -> str:
        return " ".join(dict.fromkeys(data.leak for data in (self.data, self.tested_on) if data and data.leak))

    @property
    def label(self) -> str:
        inputs = {"inputs": "+".join(self.options.inputs)} if self.options.inputs else {}
        seed = {"seed": self.options.seed} if self.options.seed else {}
        settings = ", ".join(f"{name}={value}" for name, value in {**self.options.settings, **inputs, **seed}.items())
        where = f" at {', '.join(self.options.at)}" if self.options.at else ""
        return f"{self.model}{where} ({settings})" if settings else self.model + where

    def having(self, **settings: object) -> "Trial":
        """With these settings added."""
        return replace(self, options=replace(self.options, settings={**self.options.settings, **settings}))

    def baseline(self, model: str) -> "Trial":
        """Another model on the same cases, with its own default inputs and settings."""
        return replace(self, model=model, options=replace(self.options, inputs=None, settings={}))


@dataclass(frozen=True, eq=False)
class Outcome:
    cases: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_NO_CASES))
    """`origin, time, station, variable, mean, q50, observed, persistence`; `observed` is null in a gap."""
    parameters: int | None = None
    seconds: float = 0.0
    """How long it took when it was run."""
    held_back_mae: float | None = None
    """On the time that the fit held back, averaged over the targets. It owes nothing to the test period."""
    failure: str = ""

    @classmethod
    def pooled(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        """The cases of all that did not fail: of several stations or folds."""
        if not (kept := [outcome for outcome in outcomes if not outcome.failure]):
            return cls(failure="Every fit diverged.")
        return cls(pl.concat(outcome.cases for outcome in kept), seconds=sum(outcome.seconds for outcome in kept))

    @classmethod
    def mean_of(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        """The equal-weight ensemble of those that did not fail."""
        joined = cls.pooled(outcomes)
        return replace(joined, cases=joined.cases.group_by(CASE, maintain_order=True).agg(pl.col(VALUES).mean()))

    @property
    def persistence(self) -> "Outcome":
        """The last reading as the forecast of the very same cases."""
        return Outcome(self.cases.with_columns(mean="persistence", q50="persistence"), 0, failure=self.failure)

    def where(self, condition: pl.Expr) -> "Outcome":
        return replace(self, cases=self.cases.filter(condition))

    def scores(self, *by: str | pl.Expr) -> pl.DataFrame:
        """`cases, rmse, mae, r2, smape, mape, ioa, bias, persistence_mae, relative_mae` for each group, or for all."""
        return score(self.cases, *by, names=_POINT_MEASURES)

    def score(self, measure: str, *by: str | pl.Expr) -> float | None:
        """One measure, averaged over the groups if any are named. None if the fit diverged."""
        value: float | None = self.scores(*by).select(pl.col(measure).mean()).item()
        return None if self.failure else value
