"""The data page, the forecast page and the backtest page."""

import re
from typing import Any

import numpy as np

from airahead.data.forecasts import Forecast
from airahead.data.gridding import grid
from airahead.data.panel import Floats
from airahead.data.variables import describe
from airahead.evaluation import associations, autoregression, stationarity, wind
from airahead.evaluation.reliability import daily_reliability
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.indices import US_AQI
from airahead.indices.outlook import daily_outlook
from airahead.report import charts, coverage, profiles
from airahead.report.frame import render
from airahead.report.headlines import backtest_headline, forecast_headline, summary_headline
from airahead.report.roses import roses
from airahead.report.skill import MEASURES, breakdowns, held_back_skill
from airahead.report.stations import day_labels, station_views
from airahead.report.survey import MOST_STATIONS, Survey


def summary_page(summary: Summary) -> str:
    """What the data holds and how it behaves: completeness, cycles, correlations, roses and stationarity."""
    readings = summary.readings
    panel = grid(readings, summary.step)
    survey = Survey.of(panel, readings.rooms)
    return render(
        "summary.html",
        summary_headline(summary, len(panel)),
        (*readings.notes, *readings.room_notes),
        readings=readings,
        timeline=panel.timeline,
        steps=len(panel),
        left_out=survey.left_out,
        coverage=coverage.coverage(summary, panel),
        profiles=profiles.profiles(survey),
        correlations=profiles.between_variables(survey),
        roses=roses(survey),
        test_needs=None if stationarity.can_test() else stationarity.NEEDS,
        completeness_classes=coverage.CLASSES,
        most_stations=MOST_STATIONS,
        least_pairs=associations.LEAST_PAIRS,
        least_steps=autoregression.LEAST_STEPS,
        strong=profiles.STRONG,
        calm=wind.CALM,
    )


def forecast_page(forecast: Forecast, backtest: Backtest | None = None) -> str:
    """The outlook for each station. The skill shown is the backtest's, or else that on the fit's held-back time."""
    outlook = _outlook(forecast)
    return render(
        "forecast.html",
        **outlook,
        headline=forecast_headline(forecast, outlook["stations"], outlook["days"]),
        backtest=backtest,
        scores=backtest.scores().to_dicts() if backtest else held_back_skill(forecast.skill),
        **_by_reader(*forecast.notes, *(backtest.notes if backtest else ())),
    )


def backtest_page(backtest: Backtest) -> str:
    """Every score, the reliability of the daily figures, and the last forecast beside what was then measured."""
    last = len(backtest.origins) - 1
    return render(
        "backtest.html",
        **_outlook(backtest.forecast_at(last), backtest.observed[last]),
        **breakdowns(backtest),
        headline=backtest_headline(backtest),
        backtest=backtest,
        scores=backtest.scores().to_dicts(),
        measures=MEASURES,
        reliability_chart=charts.reliability,
        daily=daily_reliability(backtest),
        **_by_reader(*backtest.notes),
    )


def _by_reader(*notes: str) -> dict[str, Any]:
    """A forecast gets forwarded, and a note that names a command-line option is only for whoever made it."""
    footnotes = [note for note in notes if re.search(r"(^|\s)--[a-z]", note)]
    return {"notes": [note for note in notes if note not in footnotes], "footnotes": footnotes}


def _outlook(forecast: Forecast, observed: Floats | None = None) -> dict[str, Any]:
    outlook = daily_outlook(forecast)
    stations = station_views(forecast, outlook, observed)
    shown = {station.name for station in stations}
    return {
        "forecast": forecast,
        "index": US_AQI,
        "has_pollutants": any(describe(name).role == "pollutant" for name in forecast.variables),
        "days": day_labels(forecast, outlook),
        "stations": stations,
        "silent": [name for name in forecast.stations if name not in shown],
        "basis": [
            describe(forecast.variables[column]).label for column in np.flatnonzero(outlook.rests_on.any(axis=(0, 1)))
        ],
        "fan_times": charts.fan_times(forecast),
    }
