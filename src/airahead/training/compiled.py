"""The training loop as a JAX program, on whichever device JAX finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from airahead.graph.backends import Array, Backend, Random
from airahead.graph.graphs import Graph, Weights
from airahead.models.cases import Cases
from airahead.models.schedule import Schedule
from airahead.training.perturbing import Perturbation

_WARM_UP_STEPS = 50


class Picks(NamedTuple):
    """Batches, along each array's first axis."""

    origins: Array
    stations: Array
    leads: Array
    key: Array


class State(NamedTuple):
    """A row for each member of a team. All of a member's weights are one vector, which is updated in one pass."""

    weights: Array
    average: Array
    moments: Any
    count: Array


class _Numbers(NamedTuple):
    """What may change from one training to the next without compiling again."""

    constants: Weights
    cases: Cases
    rate: float
    rate_decay: float
    weight_decay: float
    averaging: float


@dataclass(frozen=True)
class _Structure:
    """What a compiled program depends on."""

    nodes: str
    graph: Graph = field(compare=False)
    perturbation: Perturbation
    withhold: bool
    optimiser: str


class Trainer:
    def __init__(
        self, graph: Graph, perturbation: Perturbation, schedule: Schedule, fitted: Cases, held: Cases, checked: Picks
    ) -> None:
        self._graph, self._checked = graph, checked
        structure = _Structure(repr(graph.nodes), graph, perturbation, schedule.withhold, schedule.optimiser)
        self._optimiser, self._train, self._check = _programs(structure)
        constants = {position: array for position, array in graph.arrays.items() if position not in graph.weights}
        rates = schedule.rate, schedule.rate_decay, schedule.weight_decay, schedule.averaging
        self._fitted: _Numbers = jax.device_put(_Numbers(constants, fitted, *rates))
        self._held = self._fitted._replace(cases=self._fitted.cases._replace(observed=jax.device_put(held.observed)))

    def start(self, members: list[Weights]) -> State:
        weights = np.stack([np.concatenate([array.ravel() for array in member.values()]) for member in members])
        # In NumPy, since JAX would compile a program for each shape of zeros.
        shapes = jax.eval_shape(jax.vmap(self._optimiser.init), weights)
        moments = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)
        state: State = jax.device_put(State(weights, weights, moments, np.zeros(len(members), np.float32)))
        return state

    def train(self, state: State, picks: Picks) -> State:
        trained: State = jax.block_until_ready(self._train(state, self._fitted, picks))
        return trained

    def check(self, state: State) -> np.typing.NDArray[np.float32]:
        """Each member's held-back loss."""
        return np.array(self._check(state, self._held, self._checked))

    def weights(self, state: State) -> list[Weights]:
        return [_unflattened(self._graph, row, np) for row in np.asarray(state.average)]


def backend(random: Random | None = None, leads: Array | None = None, *, batch_statistics: bool = False) -> Backend:
    return Backend(jnp, jax.lax.scan, partial(jax.lax.cummax, axis=1), batch_statistics, random, leads)


@lru_cache(maxsize=32)
def _programs(structure: _Structure) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
    """Kept, since searches, ensembles and reproductions train one structure many times."""
    graph, perturbation = structure.graph, structure.perturbation
    direction = optax.scale_by_adam(b2=0.99) if structure.optimiser == "adam" else optax.identity()
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), direction)

    def loss(weights: Array, numbers: _Numbers, pick: Picks, training: bool) -> Array:
        random = _Keys(jax.random.key(pick.key, impl="unsafe_rbg"))  # Compiles far sooner than the default.
        batch = numbers.cases.gather(graph.inputs, pick.origins, pick.stations, jnp)
        batch = perturbation.forecast_weather(batch, random, jnp)
        if structure.withhold:
            batch = perturbation.withhold(batch, random)
        running = backend(random if training else None, pick.leads, batch_statistics=True)
        return graph.evaluate(batch, running, numbers.constants | _unflattened(graph, weights, jnp))["loss"].mean()

    def train(state: State, numbers: _Numbers, picks: Picks) -> State:
        def step(state: State, pick: Picks) -> tuple[State, None]:
            update, moments = optimiser.update(jax.grad(loss)(state.weights, numbers, pick, True), state.moments)
            count = state.count + 1
            rate = numbers.rate * jnp.minimum(count / _WARM_UP_STEPS, 1) / (1 + numbers.rate_decay * state.count)
            weights = state.weights - rate * (update + numbers.weight_decay * state.weights)
            # A running mean of the weights does the work of a falling rate, wherever training stops.
            share = jnp.maximum(1 - numbers.averaging, 4 / (count + 3))
            return State(weights, optax.incremental_update(weights, state.average, share), moments, count), None

        return jax.lax.scan(step, state, picks)[0]

    def check(state: State, numbers: _Numbers, picks: Picks) -> Array:
        return jax.lax.map(lambda pick: loss(state.average, numbers, pick, False), picks).mean()

    return optimiser, jax.jit(_for_each_member(train)), jax.jit(_for_each_member(check))


def _for_each_member(function: Callable[[State, _Numbers, Picks], Any]) -> Callable[..., Any]:
    def mapped(team: State, numbers: _Numbers, picks: Picks) -> Any:
        if len(team.count) > 1:
            return jax.vmap(function, (0, None, None))(team, numbers, picks)
        # Plain matrix products are faster than batches of one.
        return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], team), numbers, picks))

    return mapped


def _unflattened(graph: Graph, vector: Array, xp: Any) -> Weights:
    ends = np.cumsum([array.size for array in graph.weights.values()])
    parts = zip(graph.weights.items(), xp.split(vector, ends[:-1]), strict=True)
    return {position: part.reshape(array.shape) for (position, array), part in parts}


class _Keys:
    """JAX's keys behind the interface of NumPy's Generator."""

    def __init__(self, key: Array) -> None:
        self._key, self._drawn = key, 0

    def _next(self) -> Array:
        self._drawn += 1
        return jax.random.fold_in(self._key, self._drawn)

    def random(self, size: tuple[int, ...], /) -> Array:
        return jax.random.uniform(self._next(), size)

    def standard_normal(self, size: tuple[int, ...], /) -> Array:
        return jax.random.normal(self._next(), size)
