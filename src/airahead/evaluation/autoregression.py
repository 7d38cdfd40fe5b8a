"""Regression of a series on its own past, using only the steps whose lags were all measured."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from airahead.scores.correlations import Doubles

LEAST_STEPS = 30

# What is left of a column, as a share of its sum of squares, when earlier ones explain it exactly.
_ROUNDING = 1e-10


def partial_autocorrelation(series: ArrayLike, lags: int) -> Doubles:
    """`[lags + 1]`, from lag 0; NaN past the lags that the gaps allow.

    Every lag rests on the same steps. An ACF with many gaps has other pairs at each lag, and the Durbin-Levinson
    recursion would blow those small disagreements up into spikes.
    """
    values = np.asarray(series, np.float64)
    partial, run = np.full(lags + 1, np.nan), unbroken(values)
    if not (most := min(lags, reach(run), int(np.count_nonzero(run > 0)) // 4)):
        return partial
    windows = sliding_window_view(values - np.nanmean(values), most + 1)[np.flatnonzero(run >= most) - most]
    if (factor := triangular(windows[:, -2::-1], windows[:, -1])) is not None:
        partial[: most + 1] = 1, *(factor[1:-1, -1] / np.sqrt(unexplained(factor)[:-1]))
    return partial


def unbroken(values: Doubles) -> NDArray[np.intp]:
    """How many measured steps come directly before each step; -1 in a gap."""
    position = np.arange(len(values))
    return position - np.maximum.accumulate(np.where(np.isfinite(values), -1, position)) - 1


def reach(run: NDArray[np.intp]) -> int:
    """The most lags that half of the usable steps have, given `unbroken`; 0 if too few are usable."""
    usable = np.sort(run[run > 0])
    return int(usable[len(usable) // 2]) if len(usable) >= LEAST_STEPS else 0


def triangular(regressors: Doubles, target: Doubles) -> Doubles | None:
    """R of the QR decomposition of `1, regressors..., target`; None unless those are independent."""
    columns = np.column_stack([np.ones(len(target)), regressors, target])
    # BLAS keeps small products on one thread. On a busy machine its threads make one large product far slower.
    products = np.sum([block.T @ block for block in np.array_split(columns, len(columns) // 64 + 1)], axis=0)
    try:
        factor: Doubles = np.linalg.cholesky(products, upper=True)
    except np.linalg.LinAlgError:
        return None
    return factor if (factor.diagonal() ** 2 > _ROUNDING * products.diagonal()).all() else None


def unexplained(factor: Doubles) -> Doubles:
    """From `triangular`: the residual sum of squares with the constant and the first 0, 1, 2... regressors."""
    return np.cumsum(factor[:0:-1, -1] ** 2)[::-1]
