"""The augmented Dickey-Fuller test, for series with gaps.

statsmodels' `adfuller` takes no gaps, and refits for every lag, which takes seconds for a few years of hours. So the
same regression is solved here, on the steps whose lags were all measured, and statsmodels gives its distribution.
Without gaps the result is `adfuller`'s with its defaults.
"""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from airahead.errors import InputError
from airahead.evaluation.autoregression import reach, triangular, unbroken, unexplained
from airahead.extras import install_command

NEEDS = f"The Dickey-Fuller test needs statsmodels: {install_command('train')}."


@dataclass(frozen=True)
class DickeyFuller:
    """A small `p_value` rejects a unit root: the series returns to its mean."""

    statistic: float
    p_value: float
    critical: float
    """The statistic below which the test rejects at 5 %."""
    lags: int
    steps: int
    """Those that the regression used."""


def can_test() -> bool:
    return find_spec("statsmodels") is not None


def dickey_fuller(series: ArrayLike) -> DickeyFuller | None:
    """With a constant, and lags chosen by AIC. None for a series that is too short, too broken or free of noise."""
    if not can_test():
        raise InputError(NEEDS)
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

    from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp  # Slow to import, and may not be installed.

    return DickeyFuller(statistic, float(mackinnonp(statistic)), float(mackinnoncrit(nobs=steps)[1]), lags, steps)


def _factor(values: NDArray[np.float64], run: NDArray[np.intp], lags: int) -> tuple[NDArray[np.float64] | None, int]:
    """The regression of the change on the level and earlier changes, and how many steps it has."""
    ends = np.flatnonzero(run > lags)
    changes = sliding_window_view(np.diff(values), lags + 1)[ends - lags - 1]
    level = values[ends - 1]
    return triangular(np.column_stack([level - level.mean(), changes[:, -2::-1]]), changes[:, -1]), len(ends)
