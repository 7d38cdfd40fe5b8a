"""The networks that `auto` trains from scratch: an encoder for the station's past, and a decoder for every lead."""

import numpy as np

from airahead.data.durations import HOUR
from airahead.data.quantiles import LEVELS, rooted
from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat, constant, weight
from airahead.models import series
from airahead.models.attention import attend
from airahead.models.backbone import CYCLE_SHARE, freedom_at, outwards
from airahead.models.features import LIMIT, MEMORY_HOURS, Past, calendar, season
from airahead.models.layout import Layout
from airahead.models.networks import Network, quantile_network
from airahead.models.weather_features import Outlook

# Beyond this, one neighbour says no more than their mean does.
_ATTENTION_HORIZON = 6 * HOUR
# Until the seasons have begun to repeat, they cannot be told from a trend.
_SEASONS_AFTER_DAYS = 450
_MOST_AFTERMATH_LEADS = 200


def auto(layout: Layout, *, window: str = "auto", width: int = 96, decoder: int = 64, dropout: float = 0.1) -> Network:
    """One network for all stations and targets; reads neighbours and forecast weather."""
    steps, targets = layout.window(window), len(layout.targets)
    past = Past.of(layout, steps)
    state, nearby = _encoded(layout, past, width, dropout)

    hours = np.arange(1, layout.leads + 1)[:, None] * (layout.step / HOUR)
    nearness = constant(np.exp(-hours / [0.5, 2, 8, 32])).thin()
    soon, later = nearness.select([2]), nearness.select([3])
    cycle = past.cycle.thin()
    ahead = [calendar(layout, series.working_clock(layout).thin()), cycle, past.yesterday.thin().clip(-LIMIT, LIMIT)]
    if layout.weather:
        outlook = Outlook.of(layout)
        ahead.append(outlook.by_lead)
        if 1 < layout.leads <= _MOST_AFTERMATH_LEADS:
            ahead.append(outlook.aftermath(state))
    remembered = layers.dense(state, decoder) * soon + layers.dense(state, decoder) * (later + 0.3)
    if knows_seasons := layout.days >= _SEASONS_AFTER_DAYS:
        remembered += layers.dense(season(layout), decoder, gain=0.2)
    hidden = layers.dense(concat(ahead), decoder) + layers.dense(nearness, decoder) + remembered
    hidden = layers.dense(hidden.map("relu"), decoder, "relu")

    def head(rows: int) -> Tensor:
        return layers.dense(hidden, rows * targets, gain=0).reshape(rows, targets, axes=1)

    # Untrained, the forecast fades from the last reading to the daily cycle: a fair start for a short history.
    memory = (weight(np.zeros(targets)) * 3).map("exp") * (1 / MEMORY_HOURS)
    fading = (constant(-hours).thin() * memory).map("exp") * np.isin(layout.targets, layout.inputs)
    freedom = freedom_at(fading)
    departure = past.last - CYCLE_SHARE * past.cycle_now
    # The decoder weighs these terms rather than giving a value itself, so a level beyond training still carries over.
    lasting = [departure, cycle, past.day, past.usual, 1 + 0 * cycle]
    if layout.weather or knows_seasons:
        # A cold front clears the air by a share of its level, or down to a background, whatever last week's spread.
        _, usual_spread = series.training_scale(layout.scales, layout.targets)
        lasting += [
            (past.level / past.spread * (0.3 * rooted(layout.targets))).minimum(LIMIT / 2),
            usual_spread / past.spread,
        ]
    slow = (term * freedom for term in lasting)
    quick = (term * soon for term in (past.trend, *nearby, cycle - past.cycle_now))
    terms = concat((term.expand(-2) for term in (*slow, *quick)), -2)
    median = (departure * fading + CYCLE_SHARE * cycle).expand(-2) + (head(terms.shape[-2]) * terms).sum(-2)
    gaps = head(len(LEVELS) - 1).minimum(LIMIT).map("exp") * freedom.expand(-2)
    return quantile_network(layout, past, median + outwards() @ gaps)


def _encoded(layout: Layout, past: Past, width: int, dropout: float) -> tuple[Tensor, list[Tensor]]:
    """The station's state, and the changes that its neighbours suggest."""
    usual_level, usual_spread = series.training_scale(layout.scales, layout.targets)
    height = ((past.level + past.spread * past.last - usual_level) / (2 * usual_spread)).map("tanh") * 2
    state = layers.dense(layers.dropout(concat([past.summary, past.changes, height]), dropout), width, gain=0.5)
    nearby = [past.pull]
    if layout.has_neighbours and layout.leads * layout.step <= _ATTENTION_HORIZON:
        state, inflow = attend(layout, past, state)
        nearby.append(inflow)
    state += layers.dense(layers.dropout(layers.dense(state, width, "relu"), dropout), width, gain=0.5)
    return layers.dropout(state, dropout), nearby
