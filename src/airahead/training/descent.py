"""Gradient descent on a graph's `loss`: the batches, the members, and when to stop."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from airahead.errors import Diverged
from airahead.graph.graphs import Graph, Weights
from airahead.models.layout import Layout
from airahead.models.schedule import Schedule
from airahead.progress import Progress
from airahead.threads import cores
from airahead.training.compiled import Trainer
from airahead.training.feeding import Batches, Feed
from airahead.training.split import Part

_ROUND_STEPS = 50
_CHECKED_CASES = (1024, 8192)
_STATISTICS_CASES = 1024


class Trained(NamedTuple):
    graph: Graph
    updates: int
    """That led to these weights."""


def descend(
    graph: Graph,
    layout: Layout,
    fitted: Part,
    held: Part,
    schedule: Schedule,
    seed: int,
    progress: Progress,
    starts: Sequence[Weights] = (),
) -> list[Trained]:
    """Train each member, side by side, and return it as it was when its held-back loss was lowest.

    The first members go on from `starts`.
    """
    fitted = fitted.strided(schedule.stride)
    epoch = len(fitted.origins) / schedule.batch
    steps = schedule.epochs * epoch or schedule.steps
    feed = Feed(graph, layout, schedule)
    size = min(_ROUND_STEPS, feed.most_batches)
    check_steps = schedule.check or (epoch if schedule.epochs else max(steps / 40, _ROUND_STEPS))
    rounds, rounds_a_check = (max(1, round(count / size)) for count in (steps, check_steps))
    # Checking costs about a tenth of the training, within limits.
    checked_cases = np.clip(rounds_a_check * size * schedule.batch / 3, *_CHECKED_CASES)
    checked_batches = min(math.ceil(checked_cases / schedule.batch), feed.most_batches)
    checked = next(feed.rounds(held, checked_batches, np.random.default_rng(seed))) if schedule.patience else None
    trainer = Trainer(feed.learner, schedule)
    members = []
    for number in range(schedule.members):
        random = np.random.default_rng([seed, number])
        weights = starts[number] if number < len(starts) else graph.starting_weights(random, schedule.start)
        members.append(_Member(trainer, weights, random, checked))

    # All see the same batches, which are made once, and a round ahead.
    fed = feed.reused(feed.rounds(fitted, size, np.random.default_rng([seed, schedule.members])))
    batches, running = next(fed), members
    with ThreadPoolExecutor(cores() + 1) as pool:
        for done in range(1, rounds + 1):
            coming = pool.submit(next, fed) if done < rounds else None
            is_look = done % rounds_a_check == 0 or done == rounds
            list(pool.map(partial(_Member.train, batches=batches, is_look=is_look), running))
            progress("Training", done / rounds)
            running = [member for member in running if member.vain_looks < (schedule.patience or 1)]
            if not (running and coming):
                break
            batches = coming.result()
    progress("Training", 1)
    return [Trained(_settled(graph.with_weights(one.best), fitted, one.random), one.updates) for one in members]


class _Member:
    """One network in training. Without `checked` batches, its last weights are its best."""

    def __init__(
        self, trainer: Trainer, weights: Weights, random: np.random.Generator, checked: Batches | None
    ) -> None:
        self._trainer, self._checked, self._state = trainer, checked, trainer.start(weights)
        self.best, self.random, self.vain_looks = weights, random, 0.0
        self._lowest = trainer.check(self._state, checked) if checked else math.inf
        self.updates = 0

    def train(self, batches: Batches, is_look: bool) -> None:
        own_keys = self.random.integers(2**31, size=len(batches.key), dtype=np.int32)
        self._state = self._trainer.train(self._state, batches._replace(key=own_keys))
        if not self._checked:
            self.best, self.updates = self._trainer.weights(self._state), int(self._state.count)
        elif is_look:
            loss = self._trainer.check(self._state, self._checked)
            if not (self.updates or math.isfinite(loss)):
                raise Diverged(f"Training diverged within {int(self._state.count):,} updates")
            self.vain_looks += math.inf if math.isnan(loss) else 1
            if loss < self._lowest:
                self.best, self._lowest = self._trainer.weights(self._state), loss
                self.vain_looks, self.updates = 0, int(self._state.count)


def _settled(graph: Graph, fitted: Part, random: np.random.Generator) -> Graph:
    if all(node.operation != "standardise" for node in graph.nodes):
        return graph
    sample = fitted.sample(_STATISTICS_CASES, random)
    return graph.with_statistics(sample.cases.gather(graph.inputs, sample.origins, sample.stations))
