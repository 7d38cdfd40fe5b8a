"""Which points of a space are tried, and in what order.

Points are proposed in rounds of a fixed size and their scores told in order, so a search depends on its seed and its
scores alone. Given the same scores again it retraces its steps, which is how one is resumed, swarm and all.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from airahead.errors import InputError
from airahead.extras import require
from airahead.records import record
from airahead.training.space import Point, Space

if TYPE_CHECKING:
    from optuna import Study, Trial

    from airahead.training.swarm import Ranks

METHODS = ("pso", "tpe", "grid")
_DEFAULT_TRIALS = 30
_TPE_ROUND = 4
_LARGEST_GRID = 100_000
_MOST_PARTICLES = 1000


class Tried(NamedTuple):
    round: int
    """From 1. For a swarm, the generation."""
    point: Point
    score: float
    """Infinite for a trial that failed."""


@record
class Search:
    method: str = "tpe"
    trials: int | None = None
    """None is the whole of a grid, or 30."""
    particles: int = 6
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"--search {self.method}: not one of the choices. Give {', '.join(METHODS)}.")
        if self.trials is not None and self.trials < 1:
            raise InputError(f"--trials {self.trials}: nothing to try. Give 1 or more.")
        if not 2 <= self.particles <= _MOST_PARTICLES:
            raise InputError(f"--particles {self.particles}: out of range. Give 2 to {_MOST_PARTICLES:,}.")
        require("A search", "train", "optuna")

    def count(self, space: Space) -> int:
        """How many points it will try."""
        if self.method == "grid" and space.size > _LARGEST_GRID:
            raise InputError(
                f"--search grid: {space.size:,} combinations are more than {_LARGEST_GRID:,}. "
                "Give fewer values, or use pso or tpe."
            )
        return min(space.size, self.trials or (space.size if self.method == "grid" else _DEFAULT_TRIALS))

    def run(
        self, space: Space, score: Callable[[list[Point]], list[float]], defaults: Mapping[str, Any]
    ) -> list[Tried]:
        """`score` gets a round of new points at a time. A swarm and TPE begin at `defaults`, if the space has them."""
        count, tried = self.count(space), list[Tried]()
        scores: dict[tuple[int, ...], float] = {}
        size = {"pso": self.particles, "tpe": _TPE_ROUND, "grid": count}[self.method]
        random = np.random.default_rng(self.seed)
        with _quiet():
            study, ranks = self._study(space, defaults)
            while True:
                asked: dict[tuple[int, ...], Trial] = {}
                while len(asked) < min(size, count - len(tried)):
                    trial = study.ask(dict(ranks))
                    if (key := tuple(trial.params[name] for name in ranks)) not in scores and key not in asked:
                        asked[key] = trial
                        continue
                    # TPE proposes what it has tried already, which would teach it nothing.
                    study.tell(trial, state=_optuna().trial.TrialState.FAIL)
                    study.enqueue_trial(dict(zip(ranks, _beside(key, space, random), strict=True)))
                points = [{name: space.values[name][t.params[name]] for name in ranks} for t in asked.values()]
                number, values = tried[-1].round + 1 if tried else 1, score(points)
                tried += (Tried(number, *pair) for pair in zip(points, values, strict=True))
                if len(tried) == count:
                    return tried
                for (key, trial), value in zip(asked.items(), values, strict=True):
                    scores[key] = value
                    study.tell(trial, value)

    def _study(self, space: Space, defaults: Mapping[str, Any]) -> tuple["Study", "Ranks"]:
        from airahead.training.swarm import SwarmSampler

        optuna = _optuna()
        ranks = {
            name: optuna.distributions.IntDistribution(0, len(values) - 1)
            if space.is_ordered(name)
            else optuna.distributions.CategoricalDistribution(range(len(values)))
            for name, values in space.values.items()
        }
        start = None
        if all(defaults.get(name) in values for name, values in space.values.items()):
            start = {name: values.index(defaults[name]) for name, values in space.values.items()}
        seed = self.seed % 2**32  # Optuna's generator takes no more.
        if self.method == "pso":
            sampler = SwarmSampler(ranks, self.particles, seed, start)
        elif self.method == "tpe":
            sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=2 * _TPE_ROUND, constant_liar=True)
        else:
            sampler = optuna.samplers.GridSampler({name: range(len(space.values[name])) for name in ranks}, seed)
        study = optuna.create_study(sampler=sampler)
        if start and self.method == "tpe":
            study.enqueue_trial(start)
        return study, ranks


def _beside(ranks: tuple[int, ...], space: Space, random: np.random.Generator) -> list[int]:
    """With one setting drawn afresh."""
    counts, changed = [len(values) for values in space.values.values()], list(ranks)
    axis = int(random.integers(len(counts)))
    changed[axis] = int(random.integers(counts[axis]))
    return changed


def _optuna() -> Any:
    import optuna  # Slow to import, and may not be installed.

    return optuna


@contextmanager
def _quiet() -> Iterator[None]:
    logging = _optuna().logging
    before = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR)
    try:
        yield
    finally:
        logging.set_verbosity(before)
