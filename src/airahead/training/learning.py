"""A network's members, trained from their own start or from where an earlier model left them."""

from dataclasses import replace
from functools import reduce
from operator import add
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from airahead.graph.graphs import Graph, Weights
from airahead.graph.tensors import Tensor
from airahead.models.networks import Network
from airahead.models.schedule import Schedule
from airahead.progress import Progress, within
from airahead.training.history import History

if TYPE_CHECKING:
    from airahead.training.descent import Trained

_FURTHER_SHARE = 0.4


def learned(
    network: Network, schedule: Schedule, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> Tensor:
    """The mean of the members' forecasts."""
    from airahead.training.descent import descend  # JAX takes a while to import, and may not be installed.

    graph = Graph.of(forecast=network.forecast, loss=network.loss)
    if not graph.weights:
        return network.forecast
    starts = copies(graph, earlier) if earlier else []
    return _mean(descend(graph, history.layout, history.fitted, history.held, schedule, seed, progress, starts))


def learned_whole(
    network: Network, schedule: Schedule, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> tuple[Tensor, Tensor]:
    """What `learned` gives, and the same after a shorter and gentler training on held-back time too."""
    from airahead.training.descent import descend

    graph, layout, held = Graph.of(forecast=network.forecast, loss=network.loss), history.layout, history.held
    starts = copies(graph, earlier) if earlier else []
    first = descend(graph, layout, history.fitted, held, schedule, seed, within(progress, 0, 0.75), starts)
    steps = round(_FURTHER_SHARE * fmean(member.updates for member in first))
    gentle = replace(schedule, steps=steps, epochs=0, rate=schedule.rate / 2, patience=0)
    starts = [member.graph.weights for member in first]
    second = descend(graph, layout, history.whole, held, gentle, seed + 1, within(progress, 0.75, 1), starts)
    # Nothing judges the second training, so nothing else would notice that it had diverged.
    is_sound = all(np.isfinite(array).all() for member in second for array in member.graph.weights.values())
    return _mean(first), _mean(second if is_sound else first)


def _mean(members: list["Trained"]) -> Tensor:
    total = reduce(add, (member.graph.tensors()["forecast"] for member in members))
    return total / len(members) if len(members) > 1 else total


def copies(network: Graph, model: Graph) -> list[Weights]:
    """The weights of each copy of a network within a finished model, where they stand together and in order."""
    shapes = [array.shape for array in network.weights.values()]
    stored = [model.arrays[position] for position in sorted(model.weights)]
    found, first = [], 0
    while shapes and first < len(stored):
        run = stored[first : first + len(shapes)]
        if [array.shape for array in run] == shapes:
            found.append(dict(zip(network.weights, run, strict=True)))
            first += len(shapes)
        else:
            first += 1
    return found
