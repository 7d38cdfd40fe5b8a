"""Lab: what a recipe works with. It runs trials side by side, and never the same one twice."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from threading import Event, Lock
from typing import TypeVar

import numpy as np
import polars as pl

from airahead.errors import Diverged, InputError
from airahead.evaluation.backtesting import replay
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress, silent
from airahead.studies.budgets import Budget
from airahead.studies.needs import Need
from airahead.studies.store import Store, load, save
from airahead.studies.trials import CASE, VALUES, Outcome, Trial
from airahead.threads import cores, one_thread
from airahead.training.fitting import fit

_K = TypeVar("_K")
_V = TypeVar("_V")


class Lab:
    def __init__(self, data: Path, fits: Path, budget: Budget, progress: Progress = silent) -> None:
        """Results are kept in the folder `fits`, which must exist."""
        self.budget = budget
        self.outcomes: dict[Path, tuple[Trial, Outcome]] = {}
        """Every trial so far, by its file."""
        self.reused: set[Path] = set()
        """Those that an earlier run had finished."""
        self._data, self._store, self._progress = data, Store(fits, budget), progress
        self._locks: defaultdict[Path, Lock] = defaultdict(Lock)
        self._stopping = Event()

    def folder(self, need: Need) -> Path:
        return need.find(self._data)

    def run(self, trials: Mapping[_K, Trial], stage: str = "Fitting") -> dict[_K, Outcome]:
        return dict(zip(trials, self.map(self.outcome, trials.values(), stage), strict=True))

    def map(self, work: Callable[[_K], _V], items: Iterable[_K], stage: str = "Fitting") -> list[_V]:
        """One item to a core, in threads: JAX releases the interpreter's lock, and its programs are compiled once."""
        self._progress(stage, 0)
        # NumPy's own threads would fight the fits for the cores.
        with one_thread(), ThreadPoolExecutor(cores()) as pool:
            futures = [pool.submit(work, item) for item in items]
            try:
                for done, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    self._progress(stage, done / len(futures))
            except BaseException:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)
                self._stopping.clear()
                raise
        return [future.result() for future in futures]

    def outcome(self, trial: Trial) -> Outcome:
        path = self._store.path(trial.model, (_of_fit(trial), trial.tested_on or trial.data, trial.every), ".parquet")
        with self._locks[path]:
            if path in self.outcomes:
                return self.outcomes[path][1]
            if found := load(path):
                outcome = Outcome(found[0], **found[1])
                self.reused.add(path)
            else:
                outcome = self._tried(trial)
                save(path, outcome.cases, {name: value for name, value in vars(outcome).items() if name != "cases"})
            self.outcomes[path] = trial, outcome
        return outcome

    def fitted(self, trial: Trial) -> Forecaster:
        """Raises Diverged."""
        path = self._store.path(trial.model, _of_fit(trial), ".safetensors")
        with self._locks[path]:
            with suppress(InputError):
                return Forecaster.load(path)
            before = trial.data.readings.before(trial.start)
            if before.table.is_empty():
                raise InputError(f"{before.source}: has nothing before {trial.test_from}. Give the whole data set.")
            model = fit(before, trial.recipe, trial.options, progress=self._check_stop)
            model.save(path)
        return model

    def stored(self, name: str, depends_on: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """`depends_on` is all that decides the table: Data, Trials, dataclasses, times and whatever JSON holds."""
        path = self._store.path(name, depends_on, ".parquet")
        with self._locks[path]:
            if found := load(path):
                return found[0]
            save(path, table := compute(), {})
        return table

    def _tried(self, trial: Trial) -> Outcome:
        began = time.perf_counter()
        try:
            model = self.fitted(trial)
            readings = (trial.tested_on or trial.data).readings
            tested = replay(readings, model, trial.options, trial.start, trial.every, progress=self._check_stop)
            if not np.isfinite(tested.mean.swapaxes(2, 3)[~np.isnan(tested.persistence)]).all():
                raise Diverged("Its forecasts ran to infinity in the test period.")
        except Diverged as error:
            return Outcome(seconds=time.perf_counter() - began, failure=str(error))
        cases = tested.cases.select(*CASE, *VALUES).cast({"station": pl.String, "variable": pl.String})
        held_back = fmean(skill.mae for skill in model.skill) if model.skill else None
        return Outcome(cases, model.parameters, time.perf_counter() - began, held_back)

    def _check_stop(self, stage: str, done: float) -> None:
        """Ctrl-C reaches only the main thread, which would otherwise wait for the running fits."""
        if self._stopping.is_set():
            raise KeyboardInterrupt


def _of_fit(trial: Trial) -> object:
    """With the defaults written out, so that a change in one is noticed."""
    settings = [trial.recipe.settings, *((member.name, member.settings) for member in trial.recipe.members)]
    return trial.data, trial.start, replace(trial.options, settings={}), settings
