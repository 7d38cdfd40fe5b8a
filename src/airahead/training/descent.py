"""Gradient descent on a graph's `loss`: the batches, the members, and when to stop."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np

from airahead.errors import Diverged
from airahead.graph.graphs import Graph, Weights
from airahead.models.layout import Layout
from airahead.models.schedule import Schedule
from airahead.progress import Progress
from airahead.threads import cores
from airahead.training.compiled import Trainer
from airahead.training.feeding import Feed
from airahead.training.split import Part

_ROUND_STEPS = 50
_CHECKED_CASES = (1024, 8192)
_STATISTICS_CASES = 1024
# Members of a team see the same batches, so gathering and features, most of the work, are done once for them.
_TEAM = 2


def descend(
    graph: Graph,
    layout: Layout,
    fitted: Part,
    held: Part,
    schedule: Schedule,
    seed: int,
    progress: Progress,
    starts: Sequence[Weights] = (),
) -> list[Graph]:
    """Train each member, side by side, and return it as it was when its held-back loss was lowest.

    The first members go on from `starts`.
    """
    fitted = fitted.strided(schedule.stride)
    epoch = len(fitted.origins) / schedule.batch
    steps = schedule.epochs * epoch or schedule.steps
    rounds = _rounds(steps)
    rounds_a_check = _rounds(schedule.check or (epoch if schedule.epochs else steps / 40))
    # Checking costs about a tenth of the training, within limits.
    checked_cases = np.clip(rounds_a_check * _ROUND_STEPS * schedule.batch / 3, *_CHECKED_CASES)
    feed = Feed(graph, layout, schedule)
    checked = next(feed.rounds(held, -int(-checked_cases // schedule.batch), np.random.default_rng(seed)))
    trainer = Trainer(feed.learner, schedule)
    size = _TEAM if schedule.members > _TEAM and schedule.members % _TEAM == 0 else 1
    done = [0] * (schedule.members // size)
    stop = Event()

    def team(number: int) -> list[Graph]:
        random = np.random.default_rng([seed, number])
        resumed = starts[number * size :][:size]
        state = trainer.start(
            [*resumed, *(graph.starting_weights(random, schedule.start) for _ in range(size - len(resumed)))]
        )
        best, best_round = trainer.weights(state), 0
        lowest = trainer.check(state, checked) if schedule.patience else np.zeros(size, np.float32)
        for batches in feed.rounds(fitted, _ROUND_STEPS, random):
            state = trainer.train(state, batches)
            done[number] += 1
            progress("Training", sum(done) / (rounds * len(done)))
            if not schedule.patience:
                best = trainer.weights(state)
            elif done[number] % rounds_a_check == 0 or done[number] == rounds:
                loss = trainer.check(state, checked)
                if not best_round and not np.isfinite(loss).all():
                    raise Diverged(f"Training diverged within {done[number] * _ROUND_STEPS:,} updates")
                for member in np.flatnonzero(loss < lowest):
                    best[member], best_round = trainer.weights(state)[member], done[number]
                lowest = np.fmin(lowest, loss)
                if done[number] >= best_round + schedule.patience * rounds_a_check or np.isnan(loss).all():
                    break
            if done[number] == rounds or stop.is_set():
                break
        done[number] = rounds
        return [_settled(graph.with_weights(weights), fitted, random) for weights in best]

    with ThreadPoolExecutor(cores()) as pool:
        try:
            return [member for members in pool.map(team, range(len(done))) for member in members]
        finally:
            stop.set()


def _rounds(steps: float) -> int:
    return max(1, round(steps / _ROUND_STEPS))


def _settled(graph: Graph, fitted: Part, random: np.random.Generator) -> Graph:
    if all(node.operation != "standardise" for node in graph.nodes):
        return graph
    sample = fitted.sample(_STATISTICS_CASES, random)
    return graph.with_statistics(sample.cases.gather(graph.inputs, sample.origins, sample.stations))
