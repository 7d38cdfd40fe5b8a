"""The augmented Dickey-Fuller test, for series with gaps.

statsmodels' `adfuller` takes no gaps, and refits for every lag, which takes seconds for a few years of hours. So the
same regression is solved here, on the steps whose lags were all measured. Without gaps the result is
`adfuller`'s with its defaults.
"""

from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike, NDArray

from airahead.evaluation.autoregression import reach, triangular, unbroken, unexplained
from airahead.records import record

# MacKinnon's response surfaces for one series with a constant, as statsmodels has them: importing it takes a second.
# The p-value's are of 1994, on either side of a bend and within the range that they were fitted on.
_LOWEST, _BEND, _HIGHEST = -18.83, -1.61, 2.74
_BELOW_BEND, _ABOVE_BEND = (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)
# That of the critical value at 5 % is of 2010.
_CRITICAL = (-2.86154, -2.8903, -4.234, -40.040)


@record
class DickeyFuller:
    """A small `p_value` rejects a unit root: the series returns to its mean."""

    statistic: float
    p_value: float
    critical: float
    """The statistic below which the test rejects at 5 %."""
    lags: int
    steps: int
    """Those that the regression used."""


def dickey_fuller(series: ArrayLike) -> DickeyFuller | None:
    """With a constant, and lags chosen by AIC. None for a series that is too short, too broken or free of noise."""
    values = np.asarray(series, np.float64)
    run = unbroken(values)
    # Schwert's rule, cut back where gaps would cost more than half of the steps.
    most = min(int(np.ceil(12 * ((np.count_nonzero(run > 0) + 1) / 100) ** 0.25)), reach(run) - 1)
    if most < 0:
        return None
    factor, steps = _factor(values, run, most)
    if factor is None:
        return None
    lags = int(np.argmin(steps * np.log(unexplained(factor)[1:]) + 2 * np.arange(most + 1)))
    factor, steps = _factor(values, run, lags)
    if factor is None:
        return None
    inverse = np.linalg.inv(factor[:-1, :-1])[1]
    error = np.linalg.norm(inverse) * factor[-1, -1] / np.sqrt(steps - lags - 2)
    statistic = float(inverse @ factor[:-1, -1] / error)
    return DickeyFuller(statistic, p_value(statistic), float(polyval(1 / steps, _CRITICAL)), lags, steps)


def p_value(statistic: float) -> float:
    if not _LOWEST <= statistic <= _HIGHEST:
        return float(statistic > 0)
    return NormalDist().cdf(float(polyval(statistic, _BELOW_BEND if statistic <= _BEND else _ABOVE_BEND)))


def _factor(values: NDArray[np.float64], run: NDArray[np.intp], lags: int) -> tuple[NDArray[np.float64] | None, int]:
    """The regression of the change on the level and earlier changes, and how many steps it has."""
    ends = np.flatnonzero(run > lags)
    changes = sliding_window_view(np.diff(values), lags + 1)[ends - lags - 1]
    level = values[ends - 1]
    return triangular(np.column_stack([level - level.mean(), changes[:, -2::-1]]), changes[:, -1]), len(ends)
