"""Lab: what a recipe works with. It runs trials side by side, and never the same one twice.

Only this process reads and writes the stored results, since a worker may be on another machine.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import polars as pl

from airahead.errors import InputError
from airahead.execution import IN_TURN, Executor, Task
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress, silent
from airahead.studies.budgets import Budget
from airahead.studies.needs import Need
from airahead.studies.store import Store, load, save
from airahead.studies.trials import Outcome, Trial
from airahead.studies.trying import fitted, tried

_K = TypeVar("_K", bound=Hashable)


class Lab:
    def __init__(
        self, data: Path, fits: Path, budget: Budget, progress: Progress = silent, executor: Executor = IN_TURN
    ) -> None:
        """Results are kept in the folder `fits`, which must exist."""
        self.budget = budget
        self.outcomes: dict[Path, tuple[Trial, Outcome]] = {}
        """Every trial so far, by its file."""
        self.reused: set[Path] = set()
        """Those that an earlier run had finished."""
        self._data, self._store, self._progress, self._executor = data, Store(fits, budget), progress, executor

    def folder(self, need: Need) -> Path:
        return need.find(self._data)

    def run(self, trials: Mapping[_K, Trial], stage: str = "Fitting") -> dict[_K, Outcome]:
        paths = {key: self._outcome_path(trial) for key, trial in trials.items()}
        by_fit: defaultdict[Path, dict[Path, Trial]] = defaultdict(dict)
        for key, trial in trials.items():
            if (path := paths[key]) in self.outcomes:
                continue
            if found := load(path):
                self.outcomes[path] = trial, Outcome(found[0], **found[1])
                self.reused.add(path)
            else:
                by_fit[self._model_path(trial)][path] = trial

        def keep(file: Path, result: tuple[Forecaster | None, list[Outcome]]) -> None:
            model, outcomes = result
            if model:
                model.save(file)
            for (path, trial), outcome in zip(by_fit[file].items(), outcomes, strict=True):
                save(path, outcome.cases, {name: value for name, value in vars(outcome).items() if name != "cases"})
                self.outcomes[path] = trial, outcome

        if tasks := {file: partial(tried, list(due.values()), _saved(file)) for file, due in by_fit.items()}:
            self._executor.each(tasks, keep, stage, self._progress)
        return {key: self.outcomes[path][1] for key, path in paths.items()}

    def fitted(self, trial: Trial) -> Forecaster:
        """Raises Diverged."""
        if not (model := _saved(file := self._model_path(trial))):
            (model := fitted(trial)).save(file)
        return model

    def stored(self, name: str, depends_on: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """`depends_on` is all that decides the table: Data, Trials, dataclasses, times and whatever JSON holds."""
        path = self._store.path(name, depends_on, ".parquet")
        if found := load(path):
            return found[0]
        save(path, table := compute(), {})
        return table

    def tables(
        self,
        name: str,
        depends_on: Mapping[_K, object],
        task_for: Callable[[_K], Task[pl.DataFrame]],
        stage: str,
        family: Callable[[_K], Hashable] = lambda key: key,
    ) -> dict[_K, pl.DataFrame]:
        """As `stored` for each key, with the missing tables computed side by side."""
        paths = {key: self._store.path(name, decisive, ".parquet") for key, decisive in depends_on.items()}
        tables = {key: found[0] for key, path in paths.items() if (found := load(path))}

        def keep(key: _K, table: pl.DataFrame) -> None:
            save(paths[key], table, {})
            tables[key] = table

        tasks = {key: task_for(key) for key in paths if key not in tables}
        self._executor.each(tasks, keep, stage, self._progress, family)
        return {key: tables[key] for key in paths}

    def _model_path(self, trial: Trial) -> Path:
        return self._store.path(trial.model, _of_fit(trial), ".safetensors")

    def _outcome_path(self, trial: Trial) -> Path:
        return self._store.path(trial.model, (_of_fit(trial), trial.tested_on or trial.data, trial.every), ".parquet")


def _saved(file: Path) -> Forecaster | None:
    with suppress(InputError):
        return Forecaster.load(file)
    return None


def _of_fit(trial: Trial) -> object:
    """With the defaults written out, so that a change in one is noticed."""
    settings = [trial.recipe.settings, *((member.name, member.settings) for member in trial.recipe.members)]
    return trial.data, trial.start, replace(trial.options, settings={}), settings
