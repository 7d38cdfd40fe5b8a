"""Pearson correlations of series with gaps.

NaN is unmeasured. Each figure rests on the pairs that were both measured, and is NaN where those are fewer than `least`
or one side does not vary. A lag is a number of steps on the grid: gaps are never closed up.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

LEAST_PAIRS = 3

# A variance this small beside the whole series' is rounding error.
_ROUNDING = 1e-11


def correlation_matrix(values: ArrayLike, least: int = LEAST_PAIRS) -> Doubles:
    """`[series, series]` from `values[time, series]`."""
    measured, centred = _centred(values)
    pairs, sums, squares = measured.T @ measured, centred.T @ measured, (centred**2).T @ measured
    spread = _spread(pairs, sums, squares, squares.diagonal()[:, None], least)
    return _pearson(pairs, centred.T @ centred, sums * sums.T, spread * spread.T)


def cross_correlation(a: ArrayLike, b: ArrayLike, lags: int, least: int = LEAST_PAIRS) -> Doubles:
    """`[2 * lags + 1]`: of `a[t]` with `b[t + lag]`, from `-lags` to `lags`. At a positive lag, `a` comes first."""
    measured, centred = _centred(np.stack([a, b]).T)
    # Enough padding that no lag wraps round, up to a length that the FFT is quick at.
    unit = 1 << max((len(measured) + lags).bit_length() - 4, 0)
    size = ((len(measured) + lags) // unit + 1) * unit
    first, second = np.fft.rfft(np.stack([measured.T, centred.T, centred.T**2], axis=1), size)
    spectra = first.conj()[[0, 1, 1, 0, 2, 0]] * second[[0, 1, 0, 1, 0, 2]]
    pairs, products, sum_a, sum_b, squares_a, squares_b = np.fft.irfft(spectra, size)[:, np.arange(-lags, lags + 1)]
    pairs, whole = pairs.round(), (centred**2).sum(axis=0)
    spreads = _spread(pairs, sum_a, squares_a, whole[0], least) * _spread(pairs, sum_b, squares_b, whole[1], least)
    return _pearson(pairs, products, sum_a * sum_b, spreads)


def autocorrelation(series: ArrayLike, lags: int, least: int = LEAST_PAIRS) -> Doubles:
    """`[lags + 1]`, from lag 0. Each lag has its own pairs' means and variances, as in pandas' `autocorr`."""
    return cross_correlation(series, series, lags, least)[lags:]


def _centred(values: ArrayLike) -> tuple[Doubles, Doubles]:
    """1 where measured, and each column less its mean; both are 0 in the gaps."""
    exact = np.asarray(values, np.float64, order="F")
    measured = np.isfinite(exact)
    # Taking off the least value first leaves a constant column at exactly zero.
    shifted = np.where(measured, exact - exact.min(axis=0, where=measured, initial=np.finfo(float).max), 0)
    mean = shifted.sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
    return measured.astype(np.float64), (shifted - mean) * measured


def _spread(pairs: Doubles, sums: Doubles, squares: Doubles, whole: Doubles, least: int) -> Doubles:
    """The root of one side's sum of squared deviations over the pairs."""
    deviations = squares - sums**2 / np.maximum(pairs, 1)
    return np.sqrt(np.where((pairs >= least) & (deviations > _ROUNDING * whole), deviations, np.nan))


def _pearson(pairs: Doubles, products: Doubles, sums: Doubles, spreads: Doubles) -> Doubles:
    return np.clip((products - sums / np.maximum(pairs, 1)) / spreads, -1, 1)
