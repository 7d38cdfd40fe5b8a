"""Correlations within a panel: between variables, between stations and over time.

These are linear, so a panel with wind direction goes through `wind.with_components` first.
"""

import numpy as np

from airahead.data.panel import Floats, Panel
from airahead.scores.correlations import Doubles, autocorrelation, correlation_matrix, cross_correlation

LEAST_PAIRS = 10


def between_variables(panel: Panel) -> Doubles:
    """`[station, variable, variable]`"""
    for name in panel.variables:
        _linear(panel, name)
    return np.stack([correlation_matrix(values, LEAST_PAIRS) for values in panel.values.swapaxes(0, 1)])


def between_stations(panel: Panel, variable: str) -> Doubles:
    """`[station, station]`"""
    return correlation_matrix(_linear(panel, variable), LEAST_PAIRS)


def with_own_past(panel: Panel, variable: str, lags: int) -> Doubles:
    """`[station, lags + 1]`: the autocorrelation."""
    return np.stack([autocorrelation(series, lags, LEAST_PAIRS) for series in _linear(panel, variable).T])


def lagged(panel: Panel, first: str, second: str, lags: int) -> Doubles:
    """`[station, 2 * lags + 1]`, from `-lags` to `lags`. At a positive lag, `first` comes first."""
    pairs = zip(_linear(panel, first).T, _linear(panel, second).T, strict=True)
    return np.stack([cross_correlation(a, b, lags, LEAST_PAIRS) for a, b in pairs])


def typical(by_station: Doubles) -> Doubles:
    """The median over the first axis of the figures that are known; NaN where none is."""
    unknown = np.isnan(by_station).all(axis=0)
    return np.where(unknown, np.nan, np.nanmedian(np.where(unknown, 0, by_station), axis=0))


def _linear(panel: Panel, variable: str) -> Floats:
    if variable == "wind_direction":
        raise ValueError("Pearson's r means nothing for an angle: use the components from wind.with_components.")
    return panel.values[:, :, panel.variables.index(variable)]
