"""Particle swarm optimisation (Kennedy and Eberhart, 1995) as an Optuna sampler, for ordered and unordered values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

Ranks = Mapping[str, IntDistribution | CategoricalDistribution]
"""Each setting's values by their rank from 0: whole numbers where the values have an order, else categories."""

# The constriction coefficients of Clerc and Kennedy (2002).
_INERTIA, _PULL = 0.7298, 1.49618
# The chances that an unordered value stays, or comes from the particle's best, the swarm's best, or anywhere.
_CHANCES = (0.3, 0.25, 0.35, 0.1)


@dataclass
class _Particle:
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    best: NDArray[np.float64]
    lowest: float = math.inf


class SwarmSampler(BaseSampler):
    """Minimises. Trial n moves particle n modulo `particles`, so a generation can be asked for all at once.

    No point is proposed twice while an untried one is left. The first particle begins at `start`, if one is given.
    """

    def __init__(self, ranks: Ranks, particles: int, seed: int, start: Mapping[str, int] | None = None) -> None:
        self._ranks, self._random = ranks, np.random.default_rng(seed)
        self._ordered = np.array([isinstance(kind, IntDistribution) for kind in ranks.values()])
        self._counts = np.array(
            [kind.high + 1 if isinstance(kind, IntDistribution) else len(kind.choices) for kind in ranks.values()]
        )
        self._tried: set[tuple[int, ...]] = set()
        # A Latin hypercube, so that even a few particles cover the range of every setting.
        strata = np.stack([self._random.permutation(particles) for _ in ranks], axis=1)
        positions = ((strata + self._random.random(strata.shape)) / particles * self._counts).astype(int).astype(float)
        if start:
            positions[0] = [start[name] for name in ranks]
        velocities = (self._random.integers(self._counts, size=positions.shape) - positions) / 2
        self._particles = [_Particle(*pair, pair[0].copy()) for pair in zip(positions, velocities, strict=True)]

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return dict(self._ranks)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        particle = self._particles[trial.number % len(self._particles)]
        if trial.number >= len(self._particles):
            self._fly(particle)
        # A settled swarm would propose its best for ever. Stepping aside searches around it instead.
        while _rounded(particle.position) in self._tried and len(self._tried) < math.prod(self._counts.tolist()):
            self._step_aside(particle)
        self._tried.add(point := _rounded(particle.position))
        return dict(zip(self._ranks, point, strict=True))

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"{param_name} is not among the swarm's settings")

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        particle = self._particles[trial.number % len(self._particles)]
        if values and values[0] < particle.lowest:
            particle.best, particle.lowest = np.array([trial.params[name] for name in self._ranks], float), values[0]

    def _fly(self, particle: _Particle) -> None:
        leader = min(self._particles, key=lambda other: other.lowest)
        anywhere = self._random.integers(self._counts).astype(float)
        # Where only failures are known, there is nothing to return to.
        own, swarm = (
            next((known.best for known in order if known.lowest < math.inf), anywhere)
            for order in ((particle, leader), (leader,))
        )
        pulls = self._random.random((2, len(anywhere))) * (np.stack([own, swarm]) - particle.position)
        velocity = _INERTIA * particle.velocity + _PULL * pulls.sum(axis=0)
        moved = particle.position + velocity
        inside = moved.clip(0, self._counts - 1)
        # Nothing lies between two names, so a pull is a chance of taking the value over.
        source = self._random.choice(len(_CHANCES), len(anywhere), p=_CHANCES)
        taken = np.choose(source, [particle.position, own, swarm, anywhere])
        particle.position = np.where(self._ordered, inside, taken)
        particle.velocity = np.where(self._ordered & (inside == moved), velocity, 0)

    def _step_aside(self, particle: _Particle) -> None:
        axis = self._random.integers(len(self._counts))
        count = self._counts[axis]
        if self._ordered[axis]:
            particle.position[axis] = np.clip(particle.position[axis] + self._random.choice((-1, 1)), 0, count - 1)
        else:
            particle.position[axis] = self._random.integers(count)


def _rounded(position: NDArray[np.float64]) -> tuple[int, ...]:
    return tuple(position.round().astype(int).tolist())
