"""The data page, the forecast page and the backtest page."""

import re
from typing import Any

import numpy as np

from airahead.data.forecasts import Forecast
from airahead.data.gridding import grid
from airahead.data.panel import Floats
from airahead.data.variables import describe
from airahead.evaluation import associations, autoregression, wind
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.indices import US_AQI
from airahead.indices.forecasts import IndexForecast
from airahead.indices.outlook import Outlook, outlook_of
from airahead.report import charts, coverage, profiles
from airahead.report.events import event_rows, fairmode_rows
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
        completeness_classes=coverage.CLASSES,
        most_stations=MOST_STATIONS,
        least_pairs=associations.LEAST_PAIRS,
        least_steps=autoregression.LEAST_STEPS,
        strong=profiles.STRONG,
        calm=wind.CALM,
    )


def forecast_page(forecast: Forecast, backtest: Backtest | None = None) -> str:
    """The outlook for each station. The skill shown is the backtest's, or else that on the fit's held-back time."""
    outlook = _outlook(forecast, forecast.outlook if isinstance(forecast, IndexForecast) else outlook_of(forecast))
    return render(
        "forecast.html",
        **outlook,
        headline=forecast_headline(forecast, outlook["index"], outlook["stations"], outlook["days"]),
        backtest=backtest,
        scores=backtest.scores().to_dicts() if backtest else held_back_skill(forecast.skill),
        **_by_reader(*forecast.notes, *(backtest.notes if backtest else ())),
    )


def backtest_page(backtest: Backtest) -> str:
    """Every score, the reliability of the daily figures, and the last forecast beside what was then measured."""
    last = backtest.forecast_at(-1)
    outlook = outlook_of(last, backtest.index or US_AQI, hourly=backtest.index is not None)
    return render(
        "backtest.html",
        **_outlook(last, outlook, backtest.observed[-1]),
        **breakdowns(backtest),
        headline=backtest_headline(backtest),
        backtest=backtest,
        scores=backtest.scores().to_dicts(),
        measures=MEASURES,
        reliability_chart=charts.reliability,
        daily=backtest.reliability,
        events=event_rows(backtest),
        fairmode=fairmode_rows(backtest),
        **_by_reader(*backtest.notes),
    )


def _by_reader(*notes: str) -> dict[str, Any]:
    """A forecast gets forwarded, and a note that names a command-line option is only for whoever made it."""
    footnotes = [note for note in notes if re.search(r"(^|\s)--[a-z]", note)]
    return {"notes": [note for note in notes if note not in footnotes], "footnotes": footnotes}


def _outlook(forecast: Forecast, outlook: Outlook, observed: Floats | None = None) -> dict[str, Any]:
    stations = station_views(forecast, outlook, observed)
    in_index = np.any([ratings.rests_on.any(axis=(0, 1)) for ratings in outlook.ratings.values()], axis=0)
    shown = {station.name for station in stations}
    return {
        "forecast": forecast,
        "index": outlook.index,
        "has_pollutants": any(describe(name).role == "pollutant" for name in forecast.variables),
        "days": day_labels(forecast, outlook),
        "stations": stations,
        "silent": [name for name in forecast.stations if name not in shown],
        "has_days": bool((outlook.daily.category >= 0).any()),
        "has_hours": any(station.spells for station in stations),
        "basis": [describe(name).label for name, used in zip(forecast.variables, in_index, strict=True) if used],
        "fan_times": charts.fan_times(forecast) | charts.index_frame(outlook),
    }
