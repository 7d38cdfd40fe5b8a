"""The forecast page and the backtest page, each one HTML file that asks nothing of any host."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.variables import describe
from airahead.evaluation.reliability import daily_reliability
from airahead.evaluation.results import Backtest
from airahead.indices import US_AQI
from airahead.indices.outlook import daily_outlook
from airahead.report import charts, wording
from airahead.report.headlines import backtest_headline, forecast_headline
from airahead.report.skill import MEASURES, breakdowns, held_back_skill
from airahead.report.stations import day_labels, station_views


def forecast_page(forecast: Forecast, backtest: Backtest | None = None) -> str:
    """The outlook for each station. The skill shown is the backtest's, or else that on the fit's held-back time."""
    outlook = _outlook(forecast)
    return _render(
        "forecast.html",
        **outlook,
        headline=forecast_headline(forecast, outlook["stations"], outlook["days"]),
        backtest=backtest,
        scores=backtest.scores().to_dicts() if backtest else held_back_skill(forecast.skill),
        notes=dict.fromkeys((*forecast.notes, *(backtest.notes if backtest else ()))),
    )


def backtest_page(backtest: Backtest) -> str:
    """Every score, the reliability of the daily figures, and the last forecast beside what was then measured."""
    last = len(backtest.origins) - 1
    return _render(
        "backtest.html",
        **_outlook(backtest.forecast_at(last), backtest.observed[last]),
        **breakdowns(backtest),
        headline=backtest_headline(backtest),
        backtest=backtest,
        scores=backtest.scores().to_dicts(),
        daily=daily_reliability(backtest),
        notes=backtest.notes,
    )


def _outlook(forecast: Forecast, observed: Floats | None = None) -> dict[str, Any]:
    outlook = daily_outlook(forecast)
    stations = station_views(forecast, outlook, observed)
    shown = {station.name for station in stations}
    return {
        "forecast": forecast,
        "days": day_labels(forecast, outlook),
        "stations": stations,
        "silent": [name for name in forecast.stations if name not in shown],
        "basis": [
            describe(forecast.variables[column]).label for column in np.flatnonzero(outlook.rests_on.any(axis=(0, 1)))
        ],
        "fan_times": charts.fan_times(forecast),
    }


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    own = (files(__package__) / "templates" / name for name in ("charts.js", "page.js"))
    scripts = [get_plotlyjs(), *(script.read_text(encoding="utf-8") for script in own)]
    # The page's policy lets only these very scripts run.
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    environment.globals.update(
        scripts=scripts,
        script_hashes=hashes,
        say=wording,
        describe=describe,
        index=US_AQI,
        measures=MEASURES,
        reliability_chart=charts.reliability,
    )
    return environment
