"""Fitting the Dependence of a model's errors to its held-back cases."""

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.panel import Floats

_PRIOR_CASES = 10
_MOST_LAGS = 24


def fit_dependence(scores: Floats) -> Dependence:
    """From `[case, lead, variable]` normal scores of the errors, NaN where unmeasured."""
    measured = np.isfinite(scores).astype(np.float32)
    scores = np.nan_to_num(scores).clip(-4, 4)
    leads = scores.shape[1]
    memories = np.concatenate([[0], np.exp(-1 / np.geomspace(1.5, 2 * leads, 4))])
    lags = np.unique(np.geomspace(1, leads, _MOST_LAGS).astype(int)) - 1
    basis = memories ** lags[:, None]
    found = np.array([_lagged(scores, measured, lag, prior=np.exp(-4 * lag / leads)) for lag in lags]).clip(0)
    shares = np.full((len(memories), scores.shape[2]), 1 / len(memories))
    for _ in range(500):  # Non-negative least squares by multiplicative updates (Lee and Seung, 2001).
        shares *= (basis.T @ found) / (basis.T @ basis @ shares)
    shares /= shares.sum(axis=0)
    return Dependence(*(array.astype(np.float32) for array in (memories, shares, _across(scores, measured))))


def _lagged(scores: Floats, measured: Floats, lag: int, prior: float) -> Floats:
    early, late = slice(0, scores.shape[1] - lag), slice(lag, None)
    both = measured[:, early] * measured[:, late]
    first, second = scores[:, early] * both, scores[:, late] * both
    product, power = ((a * b).sum(axis=(0, 1)) for a, b in ((first, second), (first, first)))
    power = (power + (second * second).sum(axis=(0, 1))) / 2
    correlation: Floats = (product + _PRIOR_CASES * prior) / (power + _PRIOR_CASES)
    return correlation


def _across(scores: Floats, measured: Floats) -> Floats:
    scores, measured = (array.reshape(-1, array.shape[2]) for array in (scores, measured))
    power = (scores**2).T @ measured + _PRIOR_CASES
    correlation = scores.T @ scores / np.sqrt(power * power.T)
    np.fill_diagonal(correlation, 1)
    # Correlations taken pair by pair over gaps need not form a valid matrix.
    values, vectors = np.linalg.eigh(correlation)
    repaired = vectors * values.clip(0.01) @ vectors.T
    unit: Floats = repaired / np.sqrt(np.outer(np.diag(repaired), np.diag(repaired)))
    return unit
