"""The default network: one encoder for the station's past, and one small decoder applied to every lead."""

import numpy as np

from airahead.data.durations import HOUR
from airahead.data.quantiles import LEVELS, MEDIAN, NORMAL_SCORES
from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat, constant, weight
from airahead.models import series
from airahead.models.features import LIMIT, Past, calendar
from airahead.models.layout import Layout
from airahead.models.networks import Network, quantile_loss


def auto(
    layout: Layout, *, window: int = 0, width: int = 64, decoder: int = 64, dropout: float = 0.1, idrop: float = 0.0
) -> Network:
    """One network for all stations and targets; reads neighbours and forecast weather."""
    past = Past.of(layout, layout.window(window))
    state = layers.dense(layers.dropout(past.summary, idrop), width, gain=0.5)
    state += layers.dense(layers.dropout(layers.dense(state, width, "relu"), dropout), width, gain=0.5)

    hours = np.arange(1, layout.leads + 1)[:, None] * (layout.step / HOUR)
    nearness = constant(np.exp(-hours / [2, 8, 32])).thin()
    cycle, yesterday = past.cycle.thin(), past.yesterday.thin()
    ahead = [calendar(layout, series.clock(layout).thin()), cycle, yesterday.clip(-LIMIT, LIMIT)]
    if layout.weather:
        ahead += _weather(layout)
    hidden = layers.dense(concat(ahead), decoder) + layers.dense(nearness, decoder) + layers.dense(state, decoder)
    hidden = layers.dense(hidden.map("relu"), decoder, "relu")
    targets = len(layout.targets)

    def head(rows: int) -> Tensor:
        return layers.dense(hidden, rows * targets, gain=0).reshape(rows, targets, axes=1)

    # Untrained, the forecast fades from the last reading to the daily cycle: a fair start for a short history.
    memory = (weight(np.zeros(targets)) * 3).map("exp") * (1 / 12)
    fading = (constant(-hours).thin() * memory).map("exp")
    freedom = (1.02 - fading * fading).map("sqrt")
    now = past.last - 0.7 * past.cycle.select([min(layout.period, layout.leads) - 1], -2) * (layout.leads >= layout.period)
    terms = concat([(now * freedom).expand(-2), (cycle * freedom).expand(-2), (freedom + 0 * cycle).expand(-2)], -2)
    median = (now * fading + 0.7 * cycle).expand(-2) + (head(3) * terms).sum(-2)
    gaps = head(len(LEVELS) - 1).minimum(LIMIT).map("exp") * freedom.expand(-2)
    scaled = median + _outwards() @ gaps
    roots = past.level.expand(-2) + past.spread.expand(-2) * scaled
    return Network(series.squares(roots, layout.targets), quantile_loss(layout, roots))


def _outwards() -> np.typing.NDArray[np.float32]:
    """`[quantile, gap]`: sums gaps outwards from the median. Gaps are positive, so quantiles cannot cross."""
    below = np.tri(len(LEVELS), len(LEVELS) - 1, -1, np.float32) * np.diff(NORMAL_SCORES)
    return below - below[MEDIAN]  # type: ignore[no-any-return]


def _weather(layout: Layout) -> list[Tensor]:
    """At each lead: the forecast weather, its change since the first lead, and its recent running means."""
    forecast, scales = series.with_wind_components(series.weather(layout).roots(), layout.weather)
    scaled = forecast.scaled(*series.training_scale(scales, forecast.variables))
    now = scaled.thin()
    first = scaled.at([0])
    parts = [now.values, (now.values - first.values) * now.mask * first.mask * 2]
    totals = scaled.values.cumsum(-2)
    leads = np.arange(layout.leads)
    for hours in (4, 12, 36):
        span = max(1, round(hours * HOUR / layout.step))
        before = totals.select((leads - span).clip(0), -2).thin() * constant((leads >= span)[:, None]).thin()
        mean = (totals.thin() - before) / constant(np.minimum(leads + 1, span)[:, None]).thin()
        parts.append(mean * now.mask)
    features = concat(parts).clip(-4, 4)
    return [features, now.mask]
