"""The numbers behind the charts of forecasts and their skill, which `templates/charts.js` draws.

Plotly reads its labels as markup, so no name from the data is ever put in these: names stand in the HTML around them.
"""

import math

import numpy as np
import polars as pl

from airahead.data.durations import DAY, HOUR
from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.quantiles import COLUMNS
from airahead.data.timeline import Timeline
from airahead.data.variables import describe
from airahead.indices.outlook import Outlook, Ratings
from airahead.report.plots import Axis, Chart, decimals, line, numbers, plot

_FAN = ("q10", "q25", "q50", "q75", "q90")
_FAN_POSITIONS = [COLUMNS.index(name) for name in _FAN]
_FAN_DIGITS = 3


def fan_times(forecast: Forecast) -> Chart:
    """What all fan charts share: the local clock at each step, past and future."""
    timeline = forecast.timeline
    times = timeline.local(timeline.at(np.arange(1 - _past_steps(forecast), forecast.leads + 1)))
    return {"times": times.dt.strftime("%Y-%m-%d %H:%M").to_list(), "daily": timeline.step == DAY}


def fan(forecast: Forecast, station: int, column: int, observed: Floats | None) -> Chart:
    """In whole units of the last decimal, which are shorter and quicker to write: fans fill a large page."""
    variable = describe(forecast.variables[column])
    past = forecast.recent.values[-_past_steps(forecast) :, station, column]
    quantiles = forecast.quantiles[station, :, column].T[_FAN_POSITIONS]
    scale = 10 ** decimals(np.concatenate([past, quantiles[0], quantiles[-1]]), _FAN_DIGITS)
    return {
        "kind": "fan",
        "unit": variable.unit,
        "fromZero": variable.role == "pollutant",
        "scale": scale,
        "lines": {
            "past": _whole(past, scale),
            "observed": [] if observed is None else _whole(observed[station, :, column], scale),
            **{name: _whole(values, scale) for name, values in zip(_FAN, quantiles, strict=True)},
        },
    }


def index_frame(outlook: Outlook) -> Chart:
    """What all charts of the hourly index share."""
    return {
        "hours": np.datetime_as_string(outlook.calendar.clocks["hour"], "m").tolist(),
        "categories": [[each.short, each.low, each.high, each.tone] for each in outlook.index.categories],
    }


def index_by_hour(ratings: Ratings, station: int) -> Chart:
    low, median, high = map(_whole, ratings.aqi[station].T)
    percents = np.rint(100 * np.nan_to_num(ratings.chances[station])).astype(int).tolist()
    return {"kind": "index", "low": low, "median": median, "high": high, "percents": percents}


def error_by_lead(scores: pl.DataFrame, timeline: Timeline) -> Chart:
    """From one variable's scores by lead."""
    unit, suffix = (DAY, " d") if timeline.step == DAY else (HOUR, " h")
    leads = scores["lead"] * (timeline.step / unit)
    return plot(
        line(leads, scores["persistence_mae"], "Persistence", "baseline", dashed=True),
        line(leads, scores["mae"], "Forecast"),
        x=Axis(suffix=suffix, from_zero=True),
        y=Axis(from_zero=True),
    )


def reliability(bins: pl.DataFrame) -> Chart:
    return {"kind": "reliability", **{name: numbers(bins[name]) for name in ("stated", "observed", "cases")}}


def _whole(values: Floats, scale: int = 1) -> list[int | None]:
    return [round(value * scale) if math.isfinite(value) else None for value in values.tolist()]


def _past_steps(forecast: Forecast) -> int:
    """As long as the horizon, but a quarter of a day and a dozen steps at least."""
    return min(max(forecast.leads, forecast.timeline.steps_per_day // 4, 12), len(forecast.recent))
