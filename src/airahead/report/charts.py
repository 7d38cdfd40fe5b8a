"""The numbers behind each chart, which `templates/charts.js` draws.

Plotly reads its labels as markup, so no name from the data is ever put in a chart: names stand in the HTML around it.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from airahead.data.durations import DAY, HOUR
from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.quantiles import COLUMNS
from airahead.data.timeline import Timeline
from airahead.data.variables import describe

Chart = dict[str, Any]

_DIGITS = 4


def fan_times(forecast: Forecast) -> Chart:
    """What all fan charts share: the local clock at each step, past and future."""
    timeline = forecast.timeline
    times = timeline.local(timeline.at(np.arange(1 - _past_steps(forecast), forecast.leads + 1)))
    return {"times": times.dt.strftime("%Y-%m-%d %H:%M").to_list(), "daily": timeline.step == DAY}


def fan(forecast: Forecast, station: int, column: int, observed: Floats | None) -> Chart:
    variable = describe(forecast.variables[column])
    quantiles = dict(zip(COLUMNS, forecast.quantiles[station, :, column].T, strict=True))
    return {
        "kind": "fan",
        "unit": variable.unit,
        "fromZero": variable.role == "pollutant",
        "past": _numbers(forecast.recent.values[-_past_steps(forecast) :, station, column]),
        "observed": [] if observed is None else _numbers(observed[station, :, column]),
        **{name: _numbers(quantiles[name]) for name in ("q10", "q25", "q50", "q75", "q90")},
    }


def error_by_lead(scores: pl.DataFrame, timeline: Timeline) -> Chart:
    """From one variable's scores by lead."""
    return {
        "kind": "lead",
        "hours": _numbers(scores["lead"] * (timeline.step / HOUR)),
        **{name: _numbers(scores[name]) for name in ("mae", "persistence_mae")},
    }


def reliability(bins: pl.DataFrame) -> Chart:
    return {"kind": "reliability", **{name: _numbers(bins[name]) for name in ("stated", "observed", "cases")}}


def _past_steps(forecast: Forecast) -> int:
    """As long as the horizon, but a quarter of a day and a dozen steps at least."""
    return min(max(forecast.leads, forecast.timeline.steps_per_day // 4, 12), len(forecast.recent))


def _numbers(values: ArrayLike) -> list[float | None]:
    """Short enough to keep a large network's page small, with null for a gap."""
    exact = np.asarray(values, np.float64)
    largest = np.nanmax(np.abs(exact), initial=1e-9)
    rounded = exact.round(max(_DIGITS - int(np.ceil(np.log10(largest))), 0))
    return [None if value != value else value for value in rounded.tolist()]
