"""What a page says of each station: its days, its chances of passing the guidelines, and its series."""

from itertools import groupby

import numpy as np

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.quantiles import LEVELS
from airahead.data.variables import Variable, describe
from airahead.indices import WHO_GUIDELINES, Figure
from airahead.indices.averaging import Day
from airahead.indices.outlook import Outlook, Ratings
from airahead.records import record
from airahead.report import charts, wording
from airahead.report.plots import Chart

_RANGE = [LEVELS.index(level) for level in (0.1, 0.5, 0.9)]


@record
class DayLabel:
    title: str
    detail: str
    phrase: str
    """For the end of a sentence."""


@record
class Rating:
    low: float
    median: float
    high: float
    category: int
    chance: float
    worse_chance: float
    chances: list[float]
    """Of each category."""
    leading: str
    """Empty where the index names none."""
    lacks: list[str]
    """The pollutants that the index takes in elsewhere on the page, but not here."""


@record
class Spell:
    """Hours on end in one category."""

    start: str
    length: str
    peak: Rating
    peak_time: str


@record
class Guideline:
    variable: Variable
    figure: Figure
    level: float
    days: list[tuple[float, float, float, float] | None]
    """The chance of passing, then the figure's low, median and high."""


@record
class Series:
    variable: Variable
    latest: float
    peak: list[float]
    """Low, median and high at the step whose median is highest."""
    peak_time: str
    chart: Chart


@record
class StationView:
    name: str
    days: list[Rating | None]
    guidelines: list[Guideline]
    series: dict[str, Series]
    spells: list[Spell]
    chart: Chart | None
    """Of the hourly index."""

    @property
    def worst_spell(self) -> Spell | None:
        return max(self.spells, key=lambda spell: spell.peak.median, default=None)

    @property
    def worst(self) -> float:
        """The highest median index of its days; -1 without one."""
        return max((day.median for day in self.days if day), default=-1)

    @property
    def first_shown(self) -> int:
        """The position in `series` of the pollutant that sets its worst day."""
        leading = [day.leading for day in self.days if day and day.median == self.worst and day.leading]
        return [series.variable.label for series in self.series.values()].index(leading[0]) if leading else 0


def day_labels(forecast: Forecast, outlook: Outlook) -> list[DayLabel]:
    def label(number: int, day: Day) -> DayLabel:
        start = day.start
        cut = f", first {day.reached_hours:.0f} h" if day.reached_hours < day.hours else ""
        if forecast.timeline.has_calendar:
            return DayLabel(f"{start:%A}", f"{start.day} {start:%b}{cut}", f"on {start:%A} {start.day} {start:%B}")
        hours = f"{24 * number + 1}–{24 * number + day.reached_hours:.0f}"
        since = wording.moment(start, forecast.timeline.step)
        return DayLabel(f"Hours {hours}", f"from {since} UTC", f"in hours {hours} of the forecast")

    return [label(number, day) for number, day in enumerate(outlook.calendar.days)]


def station_views(forecast: Forecast, outlook: Outlook, observed: Floats | None) -> list[StationView]:
    """The stations that were forecast, worst air first. `observed` is shaped like the forecast's mean."""
    variables = [describe(name) for name in forecast.variables]
    latest = forecast.latest
    times = forecast.timeline.local(forecast.timeline.at(np.arange(1, forecast.leads + 1))).to_list()
    calendar, hourly = outlook.calendar, outlook.ratings.get("hour")
    used = {ratings: ratings.rests_on.any(axis=(0, 1)) for ratings in outlook.ratings.values()}
    hours = [wording.moment(start, forecast.timeline.step) for start in calendar.clocks["hour"].tolist()]

    def rating(ratings: Ratings, *at: int) -> Rating:
        low, median, high = ratings.aqi[at].tolist()
        lacks = [variables[column].label for column in np.flatnonzero(used[ratings] & ~ratings.rests_on[at])]
        leading = variables[ratings.leading[at]].label if ratings.leading[at] >= 0 else ""
        chances = ratings.category_chance[at], ratings.worse_chance[at], ratings.chances[at].tolist()
        return Rating(low, median, high, int(ratings.category[at]), *chances, leading, lacks)

    def spells(ratings: Ratings, station: int) -> list[Spell]:
        found, medians = [], ratings.aqi[station, :, 1].tolist()
        for category, group in groupby(range(len(hours)), ratings.category[station].tolist().__getitem__):
            if category >= 0:
                run = list(group)
                peak = max(run, key=medians.__getitem__)
                steps = int(calendar.stops["hour"][run[-1]] - calendar.starts["hour"][run[0]])
                length = wording.span(steps * forecast.timeline.step)
                found.append(Spell(hours[run[0]], length, rating(ratings, station, peak), hours[peak]))
        return found

    def guideline(station: int, figure: Figure) -> Guideline:
        rows = np.column_stack([outlook.chances[figure][station], outlook.levels[figure][station]])
        days = [None if np.isnan(row[0]) else tuple(row.tolist()) for row in rows]
        return Guideline(describe(figure.variable), figure, WHO_GUIDELINES[figure], days)

    def series(station: int, column: int) -> Series:
        ranges = forecast.quantiles[station, :, column][:, _RANGE]
        peak = int(ranges[:, 1].argmax())
        when = wording.moment(times[peak], forecast.timeline.step)
        chart = charts.fan(forecast, station, column, observed)
        return Series(variables[column], latest[station, column], ranges[peak].tolist(), when, chart)

    views = [
        StationView(
            name,
            [
                rating(outlook.daily, station, day) if category >= 0 else None
                for day, category in enumerate(outlook.daily.category[station])
            ],
            [row for figure in outlook.chances if any((row := guideline(station, figure)).days)],
            {variables[column].name: series(station, column) for column in columns},
            runs := spells(hourly, station) if hourly else [],
            charts.index_by_hour(hourly, station) if hourly and runs else None,
        )
        for station, name in enumerate(forecast.stations)
        if (columns := np.flatnonzero(np.isfinite(forecast.mean[station, 0])).tolist())
    ]
    return sorted(views, key=lambda view: (-view.worst, -view.worst_spell.peak.median if view.worst_spell else 1))
