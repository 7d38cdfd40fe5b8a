"""What a Layout records of the training data's values."""

import numpy as np

from airahead.data.panel import Floats, Panel
from airahead.data.variables import is_rooted
from airahead.models.layout import Scale, Statistics
from airahead.scores.correlations import autocorrelation, correlation_matrix

_MOST_VALUES = 500_000
_MOST_ROWS = 50_000
_MOST_LAGS = 168
_MOST_SERIES = 24


def scale_of(variable: str, values: Floats) -> Scale:
    measured = _sample(values)
    return _mean_and_spread(np.sqrt(measured.clip(0)) if is_rooted(variable) else measured)


def statistics_of(panel: Panel, targets: tuple[str, ...]) -> dict[str, Statistics]:
    rows = panel.values.reshape(-1, len(panel.variables))
    rows = rows[panel.any_measured(2).ravel()]
    # At random, as every nth row could be always the same station or hour.
    chosen = np.random.default_rng(0).choice(len(rows), min(len(rows), _MOST_ROWS), replace=False)
    correlations = np.nan_to_num(np.abs(correlation_matrix(rows[chosen])))
    closest = correlations[:, [panel.variables.index(name) for name in targets]].max(axis=1).tolist()
    lows, highs = np.fmin.reduce(rows).tolist(), np.fmax.reduce(rows).tolist()
    return {
        name: Statistics(*_mean_and_spread(_sample(rows[:, rank])), lows[rank], highs[rank], closest[rank])
        for rank, name in enumerate(panel.variables)
    }


def lowest_autocorrelation(targets: Panel) -> tuple[float, ...]:
    """At each lag, over some of the series spread evenly through the network."""
    series = np.argwhere(targets.any_measured(0))
    series = series[:: -(-len(series) // _MOST_SERIES)]
    lags = min(_MOST_LAGS, len(targets) - 1)
    found = [autocorrelation(targets.values[-_MOST_VALUES:, station, column], lags) for station, column in series]
    return tuple(np.nan_to_num(np.fmin.reduce(found)).round(3).tolist())


def _sample(values: Floats) -> np.typing.NDArray[np.float64]:
    measured = values[~np.isnan(values)]
    return measured[:: 1 + len(measured) // _MOST_VALUES].astype(float)


def _mean_and_spread(values: np.typing.NDArray[np.float64]) -> Scale:
    centre = float(values.mean())
    # A constant series still needs a spread to divide by.
    return centre, max(float(values.std()), 1e-4 * abs(centre)) or 1e-2
