"""A weather forecast as a network reads it: lead by lead, and by what it has done to the air since the origin."""

import numpy as np

from airahead.data.durations import HOUR
from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat, constant
from airahead.models import series
from airahead.models.features import running_means
from airahead.models.layout import Layout
from airahead.models.series import Series
from airahead.records import record

_LIMIT = 4
_DRYNESS = (10.0, 7.0)
"""A usual level and spread of the temperature less the dew point."""
_RESERVOIRS = 16


@record
class Outlook:
    """`[lead, variable]` on the training set's scale."""

    layout: Layout
    forecast: Series
    past: Series
    """The last day of the same variables."""

    @classmethod
    def of(cls, layout: Layout) -> "Outlook":
        past = series.window(layout, layout.period).only(tuple(layout.weather))
        return cls(layout, _scaled(series.weather(layout), layout), _scaled(past, layout))

    @property
    def by_lead(self) -> Tensor:
        """`[thinned lead, feature]`: its level, and how it differs from the past day and from the leads around."""
        forecast, leads = self.forecast, self.layout.leads
        now, first = forecast.thin(), forecast.at([0])
        soon = forecast.at(
            (np.arange(leads) + max(1, 3 * HOUR // self.layout.step)).clip(max=leads - 1).tolist()
        ).thin()
        bases = [self.past.last().filled(first.values), self.past.mean().filled(first.values), soon.filled(now.values)]
        changes = (
            (now.values - base) * now.mask * 2
            for base in bases + running_means(forecast.values.cumsum(-2), self.layout)
        )
        return concat([now.values, now.mask, *changes]).clip(-_LIMIT, _LIMIT)

    def aftermath(self, state: Tensor) -> Tensor:
        """`[thinned lead, feature]`: what the weather has cleared away by each lead, and what it has built up.

        Each reservoir starts with a part of the station's `state`, and drains at a rate that the weather sets.
        """
        forecast, hours = self.forecast, self.layout.step / HOUR
        change = (forecast.values - self.past.mean().filled(forecast.at([0]).values)) * forecast.mask * 2
        effects = layers.dense(concat([forecast.values, change]).clip(-_LIMIT, _LIMIT), _RESERVOIRS, "relu")
        rates = (layers.dense(effects, _RESERVOIRS) + np.linspace(-4, -1, _RESERVOIRS)).map("sigmoid")
        # A matrix product, since LiteRT has no running sum of integers.
        so_far = constant(np.tri(self.layout.leads))
        left = (so_far.thin() @ rates * -hours).map("exp")
        parts = [left, left * layers.dense(state, _RESERVOIRS), *running_means(so_far @ effects, self.layout)]
        return concat(parts) * forecast.mask.max(-1).thin()


def _scaled(weather: Series, layout: Layout) -> Series:
    weather, scales = series.with_wind_components(weather.roots(), layout.weather)
    if {"temperature", "dew_point"} <= scales.keys():
        warmth, dew = weather.only(["temperature"]), weather.only(["dew_point"])
        values, mask = (
            concat([weather.values, warmth.values - dew.values]),
            concat([weather.mask, warmth.mask * dew.mask]),
        )
        weather, scales = Series(values, mask, (*weather.variables, "dryness")), scales | {"dryness": _DRYNESS}
    return weather.scaled(*series.training_scale(scales, weather.variables))
