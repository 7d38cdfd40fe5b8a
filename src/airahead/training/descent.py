"""Gradient descent on a graph's `loss`, in JAX, on whichever device it finds."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from airahead.graph.backends import Array, Backend
from airahead.graph.graphs import Graph, Weights
from airahead.models.cases import Batch, Cases
from airahead.models.layout import Layout
from airahead.progress import Progress
from airahead.training.perturbing import forecast_weather, withhold
from airahead.training.schedule import Schedule
from airahead.training.split import Part

_ROUND_STEPS = 50
_PATIENCE_ROUNDS = 6
_CHECKED_BATCHES = 16
# Members of a team see the same batches, so gathering and features, most of the work, are done once for them.
_TEAM = 2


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


def descend(
    graph: Graph, layout: Layout, fitted: Part, held: Part, schedule: Schedule, seed: int, progress: Progress
) -> list[Graph]:
    """Train each member, side by side, and return it as it was when its held-back loss was lowest."""
    rate = optax.linear_schedule(schedule.rate / 20, schedule.rate, _ROUND_STEPS)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(rate, b2=0.99, weight_decay=schedule.decay))

    def loss(weights: Weights, cases: Cases, pick: tuple[Array, ...], training: bool) -> Array:
        origins, stations, leads, key = pick
        random = _Keys(jax.random.key(key, impl="unsafe_rbg"))  # Compiles far sooner than the default.
        batch: Batch = cases.gather(graph.inputs, origins, stations, jnp)
        batch = withhold(forecast_weather(batch, layout, random, jnp), layout, random)
        backend = Backend(jnp, jax.lax.scan, random if training else None, leads)
        return graph.evaluate(batch, backend, weights)["loss"].mean()

    def train(state: Any, cases: Cases, picks: tuple[Array, ...]) -> Any:
        def step(state: Any, pick: tuple[Array, ...]) -> tuple[Any, None]:
            weights, average, moments, count = state
            updates, moments = optimiser.update(jax.grad(loss)(weights, cases, pick, True), moments, weights)
            weights = optax.apply_updates(weights, updates)
            # A running mean of the weights does the work of a falling rate, wherever training stops.
            average = optax.incremental_update(weights, average, jnp.maximum(1 - schedule.ema, 4 / (count + 4)))
            return (weights, average, moments, count + 1), None

        return jax.lax.scan(step, state, picks)[0]

    def check(weights: Weights, cases: Cases, picks: tuple[Array, ...]) -> Array:
        return jax.lax.map(lambda pick: loss(weights, cases, pick, False), picks).mean()

    train_team, check_team = (jax.jit(jax.vmap(function, (0, None, None))) for function in (train, check))

    def draw(part: Part, batches: int, random: np.random.Generator) -> tuple[Array, ...]:
        chosen = random.integers(len(part.origins), size=(batches, schedule.batch))
        count = min(layout.leads, schedule.thin)
        # One lead from each of several stretches, the near ones more finely.
        leads = ((np.arange(count) + random.random((batches, count))) / count) ** 1.3 * layout.leads
        if count == layout.leads:
            leads = np.tile(np.arange(count), (batches, 1))
        keys = random.integers(2**31, size=batches)
        return tuple(array.astype(np.int32) for array in (part.origins[chosen], part.stations[chosen], leads, keys))

    fitted_cases = jax.device_put(fitted.cases)
    held_cases = fitted_cases._replace(observed=jax.device_put(held.cases.observed))
    checked = draw(held, _CHECKED_BATCHES, np.random.default_rng(seed))
    rounds = -(-schedule.steps // _ROUND_STEPS)
    size = _TEAM if schedule.members > _TEAM and schedule.members % _TEAM == 0 else 1
    done = [0] * (schedule.members // size)
    stop = Event()

    def team(number: int) -> list[Graph]:
        random = np.random.default_rng([seed, number])
        best = [graph.starting_weights(random) for _ in range(size)]
        weights = jax.tree.map(lambda *members: np.stack(members), *best)
        # In NumPy, since JAX would compile a program for each shape of zeros.
        moments = jax.eval_shape(jax.vmap(optimiser.init), weights)
        moments = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), moments)
        state = (weights, weights, moments, np.zeros(size, np.float32))
        lowest, best_round = np.array(check_team(weights, held_cases, checked)), 0
        while done[number] < min(rounds, best_round + _PATIENCE_ROUNDS) and not stop.is_set():
            state = train_team(state, fitted_cases, draw(fitted, _ROUND_STEPS, random))
            done[number] += 1
            held_loss = np.asarray(check_team(state[1], held_cases, checked))
            for member in np.flatnonzero(held_loss < lowest):
                best[member] = {position: np.asarray(array)[member] for position, array in state[1].items()}
                lowest[member], best_round = held_loss[member], done[number]
            progress("Training", sum(done) / (rounds * len(done)))
        if os.environ.get("DBG"): print(f"[{best_round}/{done[number]} {lowest.mean():.4f}]", end="", flush=True)
        done[number] = rounds
        return [graph.with_weights(member) for member in best]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            return [member for members in pool.map(team, range(len(done))) for member in members]
        finally:
            stop.set()
