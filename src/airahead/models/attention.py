"""What is on its way from the neighbours: each is weighed by its readings, its distance and whether it lies upwind."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from airahead.data.durations import HOUR
from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat, weight
from airahead.models import series
from airahead.models.features import LIMIT, Past
from airahead.models.layout import Layout

_STEPS, _UNITS = 4, 24
_USUAL_KM, _NEAREST_KM = 15, 0.1


class Inflow(NamedTuple):
    state: Tensor
    """The station's state, which now knows its neighbours."""
    change: Tensor
    """`[1, target]`: how far they would move it, on the scale of `Past`."""


def attend(layout: Layout, past: Past, state: Tensor) -> Inflow:
    count, width = layout.neighbours, state.shape[-1]
    gaps, changes, measured = _readings(layout, past)
    arrived = gaps[0] - sum(gaps[2:], gaps[1]) / (_STEPS - 1)
    place = _places(layout) * measured.max(-1).max(-2)
    # Where its neighbours lie also tells which station this is.
    state += layers.dense(place.reshape(1, -1), width, gain=0.5)
    parts = [gaps[0] * 2, gaps[1] * 2, *(change * 4 for change in changes), arrived * 3, measured, place]
    features = concat([*parts, *_upwind(layout, place)]).clip(-LIMIT, LIMIT)
    hidden = layers.dense(features, _UNITS) + layers.dense(state, _UNITS) + weight(np.zeros((count, _UNITS)))
    hidden = hidden.map("relu") * measured.max(-1)
    terms = (concat([gaps[0], changes[0] * 2, arrived]) * concat([measured] * 3)).clip(-LIMIT, LIMIT)
    pulls = (layers.dense(hidden, terms.shape[-1], gain=0.3) * terms).reshape(3 * count, -1)
    return Inflow(state + layers.dense(hidden.mean(-2), width), pulls.sum(-2).clip(-LIMIT, LIMIT) * 0.5)


def _readings(layout: Layout, past: Past) -> tuple[list[Tensor], list[Tensor], Tensor]:
    """`[neighbour, target]`, newest first: how far each stood above this station, its changes, and if it reports."""
    count = layout.neighbours
    level, spread, last = (concat([row] * count) for row in (past.level, past.spread, past.last))
    peers = series.peers(layout, _STEPS).roots().scaled(level, spread)
    own = series.window(layout, _STEPS).only(layout.targets * count).roots().scaled(level, spread)
    steps = [peers.at([-1 - age]) for age in range(_STEPS)]
    gaps = [(peer.values - own.at([-1 - age]).filled(last)) * peer.mask for age, peer in enumerate(steps)]
    changes = [(new.values - old.values) * new.mask * old.mask for new, old in pairwise(steps)]
    gaps, changes = ([row.reshape(count, -1) for row in rows] for rows in (gaps, changes))
    return gaps, changes, steps[0].mask.reshape(count, -1)


def _places(layout: Layout) -> Tensor:
    """`[neighbour, 3]`: the direction to each, as east and north, and the logarithm of its distance; 0 if unknown."""
    offsets = series.bearings(layout).reshape(layout.neighbours, 2)
    distance = (offsets * offsets).sum(-1).map("sqrt")
    known = (distance / _NEAREST_KM).minimum(1)
    distance += _NEAREST_KM
    return concat([offsets / distance, (distance / _USUAL_KM).map("log") * known])


def _upwind(layout: Layout, place: Tensor) -> list[Tensor]:
    """`[neighbour, 1]`: the wind from each towards this station, and the share of the way that a step covers."""
    if "wind_direction" not in layout.inputs:
        return []
    wind, _ = series.with_wind_components(series.window(layout, _STEPS), layout.scales)
    towards = (place.select([0, 1]) * wind.only(["wind from east", "wind from north"]).last().values).sum(-1)
    kilometres = place.select([2]).map("exp") * _USUAL_KM
    return [towards * 0.5, (towards * (3.6 * layout.step / HOUR) / kilometres).map("tanh") * 2]
