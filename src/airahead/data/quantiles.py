"""The seven quantiles, and the whole distribution that they stand for.

Between two quantiles the distribution is a straight line against the standard normal score, and the outer two
segments go on for the tails. For concentrations those lines are drawn through the square roots.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from airahead.data.panel import Floats
from airahead.data.variables import describe, is_rooted

LEVELS = (0.05, 0.10, 0.25, 0.50, 0.75, 0.90, 0.95)
COLUMNS = tuple(f"q{round(level * 100):02}" for level in LEVELS)
MEDIAN = LEVELS.index(0.5)
NORMAL_SCORES = np.array([NormalDist().inv_cdf(level) for level in LEVELS], np.float32)


def weights_at(scores: Floats) -> Floats:
    """`[..., quantile]` weights that turn the seven quantiles into the value at each normal score."""
    left = np.clip(np.searchsorted(NORMAL_SCORES, scores) - 1, 0, len(LEVELS) - 2)
    share = ((scores - NORMAL_SCORES[left]) / np.diff(NORMAL_SCORES)[left])[..., None]
    weights = np.zeros((*scores.shape, len(LEVELS)), np.float32)
    np.put_along_axis(weights, left[..., None], 1 - share, -1)
    np.put_along_axis(weights, left[..., None] + 1, share, -1)
    return weights


def scores_of(values: Floats, quantiles: Floats) -> Floats:
    """The normal score of each value within its `[..., quantile]`; the inverse of `weights_at`."""
    left = np.clip(sum(np.less(level, values) for level in np.moveaxis(quantiles, -1, 0)) - 1, 0, len(LEVELS) - 2)
    lower, upper = (np.take_along_axis(quantiles, (left + side)[..., None], axis=-1)[..., 0] for side in (0, 1))
    share = (values - lower) / np.maximum(upper - lower, 1e-6)
    scores: Floats = NORMAL_SCORES[left] + share * np.diff(NORMAL_SCORES)[left]
    return scores


def rooted(variables: Sequence[str]) -> np.typing.NDArray[np.bool_]:
    return np.array([is_rooted(name) for name in variables], bool)


def to_roots(values: Floats, variables: Sequence[str], axis: int = -1) -> Floats:
    """Square roots of the concentrations along `axis`; other variables as they are."""
    return np.where(rooted(variables).reshape(-1, *[1] * (-1 - axis)), np.sqrt(np.maximum(values, 0)), values)


def from_roots(roots: Floats, variables: Sequence[str]) -> Floats:
    """The inverse of `to_roots` along the last axis, kept within what each variable can physically be."""
    low, high = np.array([(describe(name).low, describe(name).high) for name in variables], np.float32).T
    values: Floats = np.clip(np.where(rooted(variables), roots * np.abs(roots), roots), low, high)
    return values
