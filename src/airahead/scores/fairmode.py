"""FAIRMODE's forecast quality indicator, MQI_f: Vitali et al. (2023), Geoscientific Model Development 16, 6029."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airahead.data.gridding import COMPLETENESS
from airahead.indices import Figure
from airahead.records import record

Values = NDArray[np.float64]


@record
class Uncertainty:
    """Of a measurement: `relative` at the `reference` value, and a share `alpha` of that at zero."""

    figure: Figure
    """What is scored: each hour for 1, else one figure a day."""
    relative: float
    reference: float
    alpha: float

    def at(self, values: ArrayLike) -> Values:
        variance = (1 - self.alpha**2) * np.asarray(values, np.float64) ** 2 + (self.alpha * self.reference) ** 2
        return self.relative * np.sqrt(variance)


UNCERTAINTIES = {
    "pm25": Uncertainty(Figure("pm25", 24), 0.36, 25, 0.50),
    "pm10": Uncertainty(Figure("pm10", 24), 0.28, 50, 0.25),
    "no2": Uncertainty(Figure("no2", 1), 0.24, 200, 0.20),
    "o3": Uncertainty(Figure("o3", 8, first_start=-7), 0.18, 120, 0.79),
}


def station_indicators(
    uncertainty: Uncertainty, observed: ArrayLike, forecast: ArrayLike, persistence: ArrayLike
) -> dict[str, Values]:
    """`mqi`, `persistence_mqi` and `assessment_mqi` from `[time, station]`; NaN without three quarters of the times."""
    series = np.array([observed, forecast, persistence], np.float64)
    known = ~np.isnan(series).any(axis=0)
    counts = np.where(known.mean(axis=0) >= COMPLETENESS, known.sum(axis=0), np.nan)
    measured, stated, held = series

    def rms(errors: Values) -> Values:
        roots: Values = np.sqrt(np.where(known, errors**2, 0).sum(axis=0) / counts)
        return roots

    error, widened = rms(stated - measured), rms(np.abs(measured - held) + uncertainty.at(held))
    return {
        "mqi": error / widened,
        "persistence_mqi": rms(measured - held) / widened,
        "assessment_mqi": error / (2 * rms(uncertainty.at(measured))),
    }


def network_value(indicators: Values) -> float:
    """What nine stations in ten stay within, by FAIRMODE's own interpolation. The objective is 1 or less."""
    ranked = np.r_[0, np.sort(indicators)]
    return float(np.interp(0.9 * len(indicators), np.arange(len(ranked)), ranked))
