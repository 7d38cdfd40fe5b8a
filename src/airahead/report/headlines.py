"""The sentences that open a page."""

import math
from dataclasses import dataclass

from airahead.data.forecasts import Forecast
from airahead.data.variables import describe
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.indices import US_AQI
from airahead.report.stations import DayLabel, StationView
from airahead.report.wording import amount, comparison, completeness, counted, fixed, listed, percent, rough_span, span


@dataclass(frozen=True)
class Headline:
    title: str
    detail: str


def summary_headline(summary: Summary, steps: int) -> Headline:
    readings, series = summary.readings, summary.series
    shares = series["completeness"].to_numpy()
    title = f"{rough_span(steps * summary.step)} of readings from {counted(len(readings.stations), 'station')}"
    detail = f"The data holds {listed(map(_in_sentence, readings.variables), 14)}."
    if completeness(shares.min()) != completeness(shares.max()):
        worst = series.row(int(shares.argmin()), named=True)
        where = f" at {worst['station']}" if len(readings.stations) > 1 else ""
        label = _in_sentence(worst["variable"])
        detail += f" The least complete series is {label}{where}, with {completeness(shares.min())} of the steps."
    return Headline(f"{title}, {completeness(shares.mean())} complete", detail)


def forecast_headline(forecast: Forecast, stations: list[StationView], days: list[DayLabel]) -> Headline:
    """The worst category and the day on which most stations are in it; without an AQI, the highest value."""
    if not stations:
        return Headline("No station could be forecast", "None had a reading in the last 24 hours of the data.")
    if stations[0].worst < 0:
        return _peak_headline(forecast, stations)
    rated = [(index, station, day) for station in stations for day, index in enumerate(station.days) if index]
    top, where, when = max(rated, key=lambda case: case[0].median)
    alike = [day for index, _, day in rated if index.category == top.category]
    commonest = max(sorted(set(alike)), key=alike.count)
    count = alike.count(commonest)

    title = f"Air quality is expected to be {US_AQI.categories[top.category].name.lower()}"
    title += _among(count, stations)
    unchanging = len(alike) == len(rated) == len(stations) * len(days) and len(days) > 1
    title += " throughout the forecast" if unchanging else f" {days[commonest].phrase}"
    return Headline(
        title,
        f"The highest {US_AQI.name} is about {fixed(top.median)}{_at(where, stations)} {days[when].phrase}, "
        f"set by {top.leading}; its likely range is {fixed(top.low)} to {fixed(top.high)}. {_guidelines(stations)}",
    )


def backtest_headline(backtest: Backtest) -> Headline:
    if math.isnan(backtest.coverage):
        return Headline("No forecast could be checked", "Nothing was measured at the times that were forecast.")
    skill = 1 - backtest.relative_mae
    if math.isnan(skill):
        title = "Persistence made no error, so there is no skill to measure"
    else:
        title = f"The forecasts’ error was {comparison(skill)} {'as' if abs(skill) < 0.005 else 'than'} persistence’s"
    return Headline(
        title + (": an upper bound, with the weather known" if backtest.weather == "observed" else ""),
        f"Persistence says that the last reading will hold, and is the mark that a forecast must beat. "
        f"Of the values later measured, {percent(backtest.coverage)} fell within the forecasts’ 80\xa0% range.",
    )


def _peak_headline(forecast: Forecast, stations: list[StationView]) -> Headline:
    name = next(name for name in ("co2", *forecast.variables) if any(name in view.series for view in stations))
    where = max((view for view in stations if name in view.series), key=lambda view: view.series[name].peak[1])
    series = where.series[name]
    low, median, high = (amount(value) for value in series.peak)
    unit = f"\xa0{series.variable.unit}".rstrip()
    if median == amount(series.latest) or series.peak[1] < series.latest:
        course = f"stay at or below about {median}{unit} for the next"
    else:
        course = f"reach about {median}{unit} within"
    return Headline(
        f"{series.variable.label} is expected to {course} {span(forecast.horizon)}",
        f"The forecast is highest{_at(where, stations)} on {series.peak_time}, when its likely range is "
        f"{low} to {high}{unit}. The last reading was {amount(series.latest)}{unit}.",
    )


def _guidelines(stations: list[StationView]) -> str:
    likely = [
        [row.variable.label for row in station.guidelines if any(day and day[0] > 0.5 for day in row.days)]
        for station in stations
    ]
    if not (pollutants := dict.fromkeys(label for labels in likely for label in labels)):
        return "No WHO daily guideline is more likely than not to be exceeded."
    where = _among(sum(map(bool, likely)), stations)
    return f"A WHO daily guideline will more likely than not be exceeded{where} ({listed(pollutants)})."


def _in_sentence(name: str) -> str:
    variable = describe(name)
    return variable.label.lower() if variable.role == "weather" else variable.label


def _among(count: int, stations: list[StationView]) -> str:
    if len(stations) == 1:
        return ""
    return f" at all {count:,} stations" if count == len(stations) else f" at {count:,} of {len(stations):,} stations"


def _at(station: StationView, stations: list[StationView]) -> str:
    return f" at {station.name}" if len(stations) > 1 else ""
