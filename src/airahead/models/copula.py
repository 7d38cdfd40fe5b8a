"""Fitting the Dependence of a model's errors to its held-back cases."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from airahead.data.dependence import Dependence
from airahead.data.panel import Floats

_PRIOR_CASES = 10
_MOST_LEADS = 48
_UPDATES = 300
# Held-back days lie between fitted ones, so they hide part of the errors that last and that all variables share.
_UNSEEN_LASTING, _UNSEEN_COMMON = 0.1, 0.25


def fit_dependence(scores: Floats, steps_per_day: int) -> Dependence:
    """From `[case, lead, variable]` normal scores of the errors, NaN where unmeasured."""
    measured = np.isfinite(scores).astype(np.float32)
    scores = np.nan_to_num(scores).clip(-4, 4)
    leads, variables = scores.shape[1:]
    plain = _components(leads, steps_per_day, variables)
    # Of very many leads, neighbouring pairs spread over the horizon show both the short lags and the long.
    starts = np.linspace(0, max(leads - 2, 0), _MOST_LEADS // 2).round().astype(int)
    chosen = np.arange(leads) if leads <= _MOST_LEADS else np.union1d(starts, starts + 1)
    early, late = np.triu_indices(len(chosen))
    lags = chosen[late] - chosen[early]
    faded = np.log(plain.kept(leads).clip(1e-9), dtype=float).cumsum(axis=0)[chosen]
    basis = np.exp(faded[late] - faded[early]) * np.cos(lags[:, None] * plain.turns)
    prior = np.exp(-4 * np.abs(chosen[:, None] - chosen) / leads)
    found = np.stack(
        [_correlation(scores[:, chosen, at], measured[:, chosen, at], prior)[early, late] for at in range(variables)], 1
    )
    # Short lags count most: they decide how rough a path is, and so how high its peak.
    weighted = basis.T / (1 + lags)
    shares = _non_negative(weighted @ basis, weighted @ found, plain.shares)
    shares *= (1 - _UNSEEN_LASTING) / shares.sum(axis=0)
    shares[np.argmax(plain.memories * plain.growing)] += _UNSEEN_LASTING
    together = _correlation(scores.reshape(-1, variables), measured.reshape(-1, variables), plain.correlation)
    # Two variables are correlated only through the components that they share.
    correlation = _repaired((together / (np.sqrt(shares).T @ np.sqrt(shares)).clip(0.5)).clip(-1, 1))
    correlation += _UNSEEN_COMMON * (1 - correlation)
    return replace(plain, shares=shares.astype(np.float32), correlation=correlation)


def _non_negative(products: Floats, wanted: Floats, start: Floats) -> NDArray[np.float64]:
    """Towards the least squares of `products @ shares = wanted` with no share below 0, a row at a time."""
    rows, columns = start.shape
    # With an identity matrix under the shares, a row's next value is a single product.
    state, zeros = np.vstack([start, np.eye(columns)]), np.zeros(columns)
    rules = np.hstack([np.diag(products.diagonal()) - products, wanted]) / products.diagonal()[:, None]
    for rule, row in list(zip(rules, state[:rows], strict=True)) * _UPDATES:
        np.maximum(rule.dot(state), zeros, out=row)
    return state[:rows]


def _components(leads: int, steps_per_day: int, variables: int) -> Dependence:
    """With equal shares, and no correlation."""
    lasting = np.exp(-1 / np.geomspace(1.5, 2 * leads, 4))
    cycles = [2 * np.pi * daily / steps_per_day for daily in (1, 2) if 4 * daily <= steps_per_day <= 4 * leads]
    rows = [(0, 0, 0), *((memory, 0, 1) for memory in lasting), *((np.exp(-1 / steps_per_day), c, 0) for c in cycles)]
    memories, turns, growing = np.array(rows, np.float32).T.copy()
    shares = np.full((len(rows), variables), 1 / len(rows), np.float32)
    return Dependence(memories, shares, np.eye(variables, dtype=np.float32), turns, growing)


def _correlation(scores: Floats, measured: Floats, prior: Floats) -> Floats:
    """Between the columns, about zero: a bias is an error that they share."""
    power = (scores**2).T @ measured + _PRIOR_CASES
    correlation: Floats = (scores.T @ scores + _PRIOR_CASES * prior) / np.sqrt(power * power.T)
    return correlation


def _repaired(correlation: Floats) -> Floats:
    """Correlations taken pair by pair over gaps need not form a valid matrix."""
    values, vectors = np.linalg.eigh(correlation)
    repaired = vectors * values.clip(0.01) @ vectors.T
    unit: Floats = (repaired / np.sqrt(np.outer(np.diag(repaired), np.diag(repaired)))).astype(np.float32)
    return unit
