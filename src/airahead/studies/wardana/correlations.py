"""The paper's look at its data: tables 2 and 5, and the look-back."""

import numpy as np
import polars as pl

from airahead.data.panel import Floats, Panel
from airahead.report.findings import Figure, Matrix, Section, Table
from airahead.report.plots import Axis, band, line, plot
from airahead.scores.correlations import Doubles, autocorrelation, correlation_matrix
from airahead.studies.beijing import STATIONS, labels
from airahead.studies.wardana import published

_STRONG = 0.7
_LAGS = 24


def correlations(filled: Panel, measured: Panel, test: int) -> tuple[Section, str]:
    """With a sentence on how near the paper's they are. `test` is the first step of the test period."""
    variables, stations = _matrices(filled, test, floored=True)
    names = labels(filled.variables)
    gaps = variables - published.BETWEEN_VARIABLES, stations - published.BETWEEN_STATIONS
    three_years = test - 20 * 24
    readings = {
        "Training period, filled, north as 360°": (variables, stations),
        "Training period, filled, north as 0°": _matrices(filled, test, floored=False),
        "Training period, as measured, north as 360°": _matrices(measured, test, floored=True),
        "To February 2016, filled, north as 360°": _matrices(filled, three_years, floored=True),
        "All four years, filled, north as 360°": _matrices(filled, len(filled), floored=True),
    }
    rows = [
        (name, _largest(two - published.BETWEEN_VARIABLES), _largest(five - published.BETWEEN_STATIONS))
        for name, (two, five) in readings.items()
    ]
    finding = (
        "On the forward-filled training period, the largest difference from the paper's correlations is "
        f"{_worst(gaps[0], names)} in its table 2 and {_worst(gaps[1], list(STATIONS))} in its table 5."
    )
    items: list[Table | Matrix] = [
        Table(
            "correlation-spans",
            "Which data the paper correlated",
            pl.DataFrame(rows, ["Data", "Table 2", "Table 5"], orient="row"),
            "The largest difference from each of its tables. It names no span for table 2, and all four years for 5.",
            decimals=3,
        ),
        Matrix("table2", f"Between variables at {STATIONS[0]}: ours", names, variables),
        Matrix("table2-paper", "The paper’s table 2", names, published.BETWEEN_VARIABLES),
        Matrix("table5", "PM2.5 between stations: ours", STATIONS, stations),
        Matrix("table5-paper", "The paper’s table 5", STATIONS, published.BETWEEN_STATIONS),
    ]
    return Section("Correlations", finding, items), finding


def look_back(filled: Panel, test: int) -> Section:
    found = np.array([autocorrelation(series, _LAGS) for series in _pm25(filled)[:test].T])
    hours = np.cumprod(found > _STRONG, axis=1).sum(axis=1)
    lags = np.arange(_LAGS + 1)
    chart = plot(
        band(lags, found.min(axis=0), found.max(axis=0), "Range over the stations"),
        line(lags, np.median(found, axis=0), "Median"),
        x=Axis("Lag", " h"),
        y=Axis(rule=_STRONG),
    )
    table = pl.DataFrame({"Station": STATIONS, f"Lags above {_STRONG}": hours})
    text = (
        f"In the training period, PM2.5’s autocorrelation stays above {_STRONG} at every station for {hours.min()} "
        f"lags, counting lag 0. The paper finds {published.LOOK_BACK}, which is the window of all models here."
    )
    return Section(
        "Look-back", text, [Figure("Autocorrelation (figure 5)", chart), Table("look-back", "By station", table)]
    )


def _matrices(panel: Panel, steps: int, floored: bool) -> tuple[Doubles, Doubles]:
    first = panel.values[:steps, 0].copy()
    if floored:
        wind = panel.variables.index("wind_direction")
        first[:, wind] = np.where(first[:, wind] < 1, 360, np.floor(first[:, wind]))
    return correlation_matrix(first), correlation_matrix(_pm25(panel)[:steps])


def _pm25(panel: Panel) -> Floats:
    return panel.values[:, :, panel.variables.index("pm25")]


def _largest(gaps: Doubles) -> float:
    return float(np.nanmax(np.abs(gaps)))


def _worst(gaps: Doubles, names: list[str]) -> str:
    row, column = divmod(int(np.nanargmax(np.abs(gaps))), len(names))
    return f"{_largest(gaps):.3f} ({names[row]} with {names[column]})"
