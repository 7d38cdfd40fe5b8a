"""The forecasts that need no fitting, and that any other model has to beat."""

import numpy as np

from airahead.graph.tensors import Tensor, constant
from airahead.models import series
from airahead.models.layout import Layout
from airahead.models.series import Series


def persistence(layout: Layout, *, window: str = "auto") -> Tensor:
    """The last reading, repeated."""
    return _last(layout, _past(layout, window)) * np.ones((layout.leads, 1))


def seasonal(layout: Layout, *, window: str = "auto") -> Tensor:
    """The last reading at the same time of day (of week, for daily data)."""
    past = _past(layout, window)
    return past.by_period(layout.period).last().repeated(layout.leads).filled(_last(layout, past))


def climatology(layout: Layout, *, window: str = "auto") -> Tensor:
    """The mean at the same time of day over the last four weeks."""
    past = _past(layout, window, layout.whole_periods(28, most_steps=2880))
    overall = past.mean().filled(_typical(layout))
    return past.by_period(layout.period).mean().repeated(layout.leads).filled(overall)


def _past(layout: Layout, window: str, default: int = 0) -> Series:
    return series.window(layout, layout.window(window, default)).only(layout.targets)


def _last(layout: Layout, past: Series) -> Tensor:
    return past.recent(layout.steps_per_day).last().filled(_typical(layout))


def _typical(layout: Layout) -> Tensor:
    centre, _ = series.training_scale(layout.scales, layout.targets)
    return series.squares(constant(centre), layout.targets)
