"""Split conformal calibration: stretch each quantile away from the median until held-back errors agree with it."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Floats
from airahead.data.quantiles import LEVELS, MEDIAN, NORMAL_SCORES, weights_at
from airahead.data.variables import describe
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, concat
from airahead.models import series
from airahead.models.layout import Layout
from airahead.records import record

_MOST_BANDS = 12
_FEWEST_ERRORS = 30
_LEAST_STRETCH = 0.02
_MARGIN_DAYS = 2
_SIDES_TRUSTED_AFTER_DAYS = 20


@record
class Draft:
    """A forecast before calibration."""

    median: Tensor
    """`[lead, target]` in physical units."""
    offsets: Tensor
    """`[lead, quantile, target]`: each quantile's distance from the median, in square roots."""
    is_point: NDArray[np.bool_]
    """`[target]`: where the model gives one value, which is then the mean as well."""
    trial: "Draft | None" = None
    """If it went on to learn from held-back time: itself before that, which held-back time can still judge."""

    @property
    def judged(self) -> "Draft":
        return self.trial or self

    @classmethod
    def of(cls, layout: Layout, forecast: Tensor) -> "Draft":
        """A point forecast gets normal offsets as wide as its window's spread, for calibration to stretch."""
        if len(forecast.shape) == 3:
            roots = series.roots(forecast, layout.targets)
            median = forecast.select([MEDIAN], -2).reshape(layout.leads, -1)
            return cls(median, roots - roots.select([MEDIAN], -2), np.zeros(len(layout.targets), bool))
        steps = Graph.of(forecast=forecast).inputs.get("window", (layout.window(),))[0]
        _, spread = series.window(layout, steps).only(layout.targets).roots().level_and_spread(layout.scales)
        offsets = spread.expand(-2) * NORMAL_SCORES[:, None] * np.ones((layout.leads, 1, 1))
        # One that reads no input would have no batch axis.
        median = forecast if forecast.batched else forecast + 0 * spread
        return cls(median, offsets, np.ones(len(layout.targets), bool))

    @classmethod
    def mean_of(cls, drafts: Sequence["Draft"]) -> "Draft":
        """Each with the same weight."""
        if len(drafts) == 1:
            return drafts[0]
        median, offsets = (
            reduce(add, parts) / len(drafts) for parts in zip(*((d.median, d.offsets) for d in drafts), strict=True)
        )
        trial = cls.mean_of([draft.judged for draft in drafts]) if any(draft.trial for draft in drafts) else None
        return cls(median, offsets, np.logical_and.reduce([draft.is_point for draft in drafts]), trial)

    def unless(self, targets: NDArray[np.bool_], other: "Draft") -> "Draft":
        """This draft, with `other` standing in for some targets."""
        if targets.all() or not targets.any():
            return other if targets.all() else self
        median = self.median * ~targets + other.median * targets
        offsets = self.offsets * ~targets + other.offsets * targets
        trial = self.trial and self.trial.unless(targets, other)
        return Draft(median, offsets, np.where(targets, other.is_point, self.is_point), trial)

    def calibrated(self, layout: Layout, stretch: Floats, with_weather: Floats | None) -> dict[str, Tensor]:
        """`mean` and `quantiles`: in order, and within what each variable can physically be."""
        offsets = self.offsets * stretch
        if with_weather is not None:
            known = series.weather(layout).mask.mean(-1).expand(-2)
            offsets = self.offsets * (stretch + known * (with_weather - stretch))
        low, high = np.array([(describe(name).low, describe(name).high) for name in layout.targets]).T
        median = self.median.clip(low, high)
        roots = series.roots(median, layout.targets).expand(-2) + offsets
        stretched = series.squares(roots, layout.targets).clip(low, high)
        ordered = [median.expand(-2)]
        for distance in range(1, MEDIAN + 1):
            below, above = (stretched.select([MEDIAN + side * distance], -2) for side in (-1, 1))
            ordered = [below.minimum(ordered[0]), *ordered, above.maximum(ordered[-1])]
        quantiles = concat(ordered, -2)
        weights = np.where(self.is_point, np.eye(len(LEVELS))[:, [MEDIAN]], _mean_weights()[:, None])
        return {"mean": (quantiles * weights).sum(-2).reshape(layout.leads, -1), "quantiles": quantiles}


def fit_stretch(errors: Floats, offsets: Floats, days: float) -> Floats:
    """`[lead, quantile, target]` factors, from `[case, lead, target]` errors in square roots (NaN if unmeasured).

    Errors within a day move together, so the finite-sample margin counts the `days` held back and not the cases.
    """
    leads, targets = errors.shape[1:]
    bands = np.array_split(np.arange(leads), _band_edges(leads, days))
    stretch = np.ones((leads, len(LEVELS), targets), np.float32)
    for target in range(targets):
        filled = [band for band in bands if np.isfinite(errors[:, band, target]).sum() >= _FEWEST_ERRORS]
        filled = filled or [np.arange(leads)] * bool(np.isfinite(errors[:, :, target]).any())
        factors = np.array(
            [_factors(errors[..., target][:, band], offsets[..., target][:, band], days) for band in filled]
        )
        for rank, column in enumerate(factors.T):
            stretch[:, rank, target] = np.interp(np.arange(leads), [band.mean() for band in filled], column)
    return stretch


def _band_edges(leads: int, days: float) -> NDArray[np.int64]:
    """Where to cut the leads into bands that share their factors: finely at first, where errors grow fastest."""
    count = int(np.clip(days, 4, _MOST_BANDS))
    edges = np.unique(np.ceil(np.linspace(0, 1, count + 1)[1:] ** 2 * leads - 1e-9).astype(np.int64))
    return edges[:-1]


def _factors(errors: Floats, offsets: Floats, days: float) -> list[float]:
    measured = np.isfinite(errors)
    errors, offsets = errors[measured], np.abs(offsets[measured]).clip(1e-6)
    # A few days tend to err to one side, which says little about the next ones: lean on both sides together.
    trust = days / (days + _SIDES_TRUSTED_AFTER_DAYS)
    factors = [1.0] * len(LEVELS)
    for lower in range(MEDIAN):
        upper = len(LEVELS) - 1 - lower
        scores = {lower: -errors / offsets[:, lower], upper: errors / offsets[:, upper]}
        inside = 1 - 2 * LEVELS[lower] * days / (days + _MARGIN_DAYS)
        both = _quantile(np.maximum(*scores.values()), inside)
        for rank, side in scores.items():
            factors[rank] = max(trust * _quantile(side, (1 + inside) / 2) + (1 - trust) * both, _LEAST_STRETCH)
    return factors


def _quantile(values: Floats, level: float) -> float:
    """As `np.quantile`, whose checks take longer than sorting these few values."""
    below, share = divmod(level * (len(values) - 1), 1)
    ends = np.sort(values)[int(below) : int(below) + 2].tolist()
    return float(ends[0] + share * (ends[-1] - ends[0]))


def _mean_weights() -> Floats:
    """Each quantile's weight in the mean of the distribution that they stand for."""
    scores = np.linspace(-5, 5, 1001, dtype=np.float32)
    weights: Floats = np.average(weights_at(scores), axis=0, weights=np.exp(-(scores**2) / 2))
    return weights
