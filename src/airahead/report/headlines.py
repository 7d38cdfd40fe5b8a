"""The sentences that open a page."""

import math

from airahead.data.forecasts import Forecast
from airahead.data.variables import describe
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.indices import Index
from airahead.records import record
from airahead.report.stations import DayLabel, Rating, StationView
from airahead.report.wording import amount, comparison, completeness, counted, fixed, listed, percent, rough_span, span


@record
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


def forecast_headline(forecast: Forecast, index: Index, stations: list[StationView], days: list[DayLabel]) -> Headline:
    """The worst category and the day on which most stations are in it; without days, the worst hour or value."""
    if not stations:
        return Headline("No station could be forecast", "None had a reading in the last 24 hours of the data.")
    spells = [(spell, station) for station in stations if (spell := station.worst_spell)]
    spell, where = max(spells, key=lambda case: case[0].peak.median, default=(None, stations[0]))
    peak_time = f"{_at(where, stations)} on {spell.peak_time}" if spell else ""
    # A room's daily mean would hide the hour in which to air it.
    if spell and (index.by_step or stations[0].worst < 0):
        title = f"{_expected(index, spell.peak)} at its peak in the next {span(forecast.horizon)}"
        return Headline(title, _highest(index, index.name, spell.peak, peak_time))
    if stations[0].worst < 0:
        return _peak_headline(forecast, stations)
    rated = [(rating, station, day) for station in stations for day, rating in enumerate(station.days) if rating]
    top, where, when = max(rated, key=lambda case: case[0].median)
    alike = [day for rating, _, day in rated if rating.category == top.category]
    commonest = max(sorted(set(alike)), key=alike.count)
    count = alike.count(commonest)

    title = _expected(index, top) + _among(count, stations)
    unchanging = len(alike) == len(rated) == len(stations) * len(days) and len(days) > 1
    title += " throughout the forecast" if unchanging else f" {days[commonest].phrase}"
    name = f"daily {index.name}" if spell else index.name
    highest = _highest(index, name, top, f"{_at(where, stations)} {days[when].phrase}")
    if spell and spell.peak.category > top.category:
        highest += f" The worst hour is {index.categories[spell.peak.category].wording}{peak_time}."
    return Headline(title, f"{highest} {_guidelines(stations)}".rstrip())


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


def _expected(index: Index, rating: Rating) -> str:
    return f"{index.subject} is expected to be {index.categories[rating.category].wording}"


def _highest(index: Index, name: str, top: Rating, where_and_when: str) -> str:
    about = "" if index.bands == "flat" else "about "
    set_by = f", set by {top.leading}" if top.leading and len(index.variables) > 1 else ""
    return (
        f"The highest {name} is {about}{fixed(top.median)}{where_and_when}{set_by}; "
        f"its likely range is {fixed(top.low)} to {fixed(top.high)}."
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
    if not any(station.guidelines for station in stations):
        return ""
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
