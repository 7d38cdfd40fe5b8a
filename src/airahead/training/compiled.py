"""The training loop as a JAX program, on whichever device JAX finds."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import field
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from airahead.graph.backends import Array, Backend, Random, Step
from airahead.graph.graphs import Graph, Weights
from airahead.models.schedule import Schedule
from airahead.records import record
from airahead.threads import cores
from airahead.training.feeding import Batches

_WARM_UP_STEPS = 50
_SHARD_MULTIPLICATIONS = 100_000_000
# Operations this small lose more by being handed to other threads than they gain.
COMPILER_OPTIONS = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner", "xla_cpu_prefer_vector_width": 512}


class State(NamedTuple):
    """All of a network's weights are one vector, which is updated in one pass."""

    weights: Array
    average: Array
    moments: Any
    count: Array


class _Numbers(NamedTuple):
    """What may change from one training to the next without compiling again."""

    constants: Weights
    rate: float
    rate_decay: float
    weight_decay: float
    averaging: float


@record
class _Structure:
    """What a compiled program depends on."""

    nodes: str
    graph: Graph = field(compare=False)
    optimiser: str


class Trainer:
    def __init__(self, graph: Graph, schedule: Schedule) -> None:
        """`graph` is a Feed's learner."""
        self._graph = graph
        structure = _Structure(repr(graph.nodes), graph, schedule.optimiser)
        self._programs, self._shards = _programs(structure), _shard_count(graph, schedule)
        constants = {position: array for position, array in graph.arrays.items() if position not in graph.weights}
        rates = schedule.rate, schedule.rate_decay, schedule.weight_decay, schedule.averaging
        self._numbers: _Numbers = jax.device_put(_Numbers(constants, *rates))

    def start(self, member: Weights) -> State:
        weights = np.concatenate([array.ravel() for array in member.values()])
        # In NumPy, since JAX would compile a program for each shape of zeros.
        shapes = jax.eval_shape(self._programs.optimiser.init, weights)
        moments = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)
        state: State = jax.device_put(State(weights, weights, moments, np.float32(0)))
        return state

    def train(self, state: State, batches: Batches) -> State:
        if self._shards == 1:
            state = self._programs.train(state, self._numbers, batches)
        else:
            with ThreadPoolExecutor(min(self._shards, cores())) as pool:
                for rank, (leads, key) in enumerate(zip(batches.leads, batches.key, strict=True)):
                    parts = {name: np.split(array[rank], self._shards) for name, array in batches.inputs.items()}
                    shards = [
                        Batches(
                            {name: part[number] for name, part in parts.items()}, leads, key ^ np.int32(number << 28)
                        )
                        for number in range(self._shards)
                    ]
                    gradients = list(pool.map(partial(self._gradient, state), shards))
                    state = self._programs.update(state, self._numbers, gradients)
        state.count.block_until_ready()  # Or progress would run ahead of the work.
        return state

    def _gradient(self, state: State, shard: Batches) -> Array:
        return self._programs.gradient(state, self._numbers, shard).block_until_ready()

    def check(self, state: State, held: Batches) -> float:
        return float(self._programs.check(state, self._numbers, held))

    def weights(self, state: State) -> Weights:
        return _unflattened(self._graph, np.asarray(state.average), np)


def backend(random: Random | None = None, leads: Array | None = None, *, batch_statistics: bool = False) -> Backend:
    return Backend(jnp, _scan, batch_statistics, random, leads)


def _scan(step: Step, state: Any, sequence: Array) -> tuple[Any, Array]:
    # Working the gates out again for the gradient is faster than storing them all.
    lean = jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)
    return jax.lax.scan(lean, state, sequence)


class _Programs:
    def __init__(self, structure: _Structure) -> None:
        self._structure = structure
        direction = optax.scale_by_adam(b2=0.99) if structure.optimiser == "adam" else optax.identity()
        self.optimiser = optax.chain(optax.clip_by_global_norm(1.0), direction)
        self.train, self.check, self.gradient, self.update = (
            jax.jit(function, compiler_options=COMPILER_OPTIONS)
            for function in (self._train, self._check, self._gradient, self._update)
        )

    def _loss(self, weights: Array, numbers: _Numbers, batch: Batches, training: bool) -> Array:
        graph = self._structure.graph
        running = backend(Hashes(batch.key) if training else None, batch.leads, batch_statistics=True)
        arrays = numbers.constants | _unflattened(graph, weights, jnp)
        return graph.evaluate(batch.inputs, running, arrays)["loss"].mean()

    def _gradient(self, state: State, numbers: _Numbers, batch: Batches) -> Array:
        return jax.grad(self._loss)(state.weights, numbers, batch, True)

    def _update(self, state: State, numbers: _Numbers, gradients: list[Array]) -> State:
        gradient = jnp.stack(gradients).mean(axis=0)
        update, moments = self.optimiser.update(gradient, state.moments)
        count = state.count + 1
        rate = numbers.rate * jnp.minimum(count / _WARM_UP_STEPS, 1) / (1 + numbers.rate_decay * state.count)
        weights = state.weights - rate * (update + numbers.weight_decay * state.weights)
        # A running mean of the weights does the work of a falling rate, wherever training stops.
        share = jnp.maximum(1 - numbers.averaging, 4 / (count + 3))
        return State(weights, optax.incremental_update(weights, state.average, share), moments, count)

    def _train(self, state: State, numbers: _Numbers, batches: Batches) -> State:
        def step(state: State, batch: Batches) -> tuple[State, None]:
            return self._update(state, numbers, [self._gradient(state, numbers, batch)]), None

        return jax.lax.scan(step, state, batches)[0]

    def _check(self, state: State, numbers: _Numbers, batches: Batches) -> Array:
        return jax.lax.map(lambda batch: self._loss(state.average, numbers, batch, False), batches).mean()


# Kept, since searches, ensembles and reproductions train one structure many times.
_programs = lru_cache(maxsize=32)(_Programs)


def _shard_count(graph: Graph, schedule: Schedule) -> int:
    """XLA runs a recurrent layer on one core, so a lone network's costly batches are shared out among threads.

    The count does not depend on the cores at hand, so neither does the model.
    """
    needs_whole_batches = any(node.operation == "standardise" for node in graph.nodes)
    if schedule.members > 1 or needs_whole_batches or jax.default_backend() != "cpu":
        return 1
    shards = graph.multiplications * schedule.batch // _SHARD_MULTIPLICATIONS
    return max(count for count in (1, 2, 4) if count == 1 or (count <= shards and schedule.batch % (16 * count) == 0))


def _unflattened(graph: Graph, vector: Array, xp: Any) -> Weights:
    ends = np.cumsum([array.size for array in graph.weights.values()])
    parts = zip(graph.weights.items(), xp.split(vector, ends[:-1]), strict=True)
    return {position: part.reshape(array.shape) for (position, array), part in parts}


class Hashes:
    """Random numbers as hashes of a counter, behind the interface of NumPy's Generator.

    They are ample for dropout. On a CPU, JAX's own generators took over a quarter of an update.
    """

    def __init__(self, key: Array) -> None:
        self._key, self._drawn = key.astype(jnp.uint32), 0

    def random(self, size: tuple[int, ...], /) -> Array:
        bits = self._key + jnp.arange(self._drawn, self._drawn + prod(size), dtype=jnp.uint32).reshape(size)
        self._drawn += prod(size)
        # The last step of MurmurHash3.
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = (bits ^ bits >> shift) * np.uint32(factor)
        return ((bits >> 9).astype(jnp.int32) + 0.5) * 2.0**-23

    def standard_normal(self, size: tuple[int, ...], /) -> Array:
        return jax.lax.erf_inv(2 * self.random(size) - 1) * 2**0.5
