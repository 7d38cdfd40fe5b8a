"""What a page says of each station: its days, its chances of passing the guidelines, and its series."""

from dataclasses import dataclass

import numpy as np

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.quantiles import LEVELS
from airahead.data.variables import Variable, describe
from airahead.indices import WHO_GUIDELINES, Figure
from airahead.indices.averaging import Day
from airahead.indices.outlook import DailyOutlook
from airahead.report import charts, wording
from airahead.report.plots import Chart

_RANGE = [LEVELS.index(level) for level in (0.1, 0.5, 0.9)]


@dataclass(frozen=True)
class DayLabel:
    title: str
    detail: str
    phrase: str
    """For the end of a sentence."""


@dataclass(frozen=True)
class DayIndex:
    low: float
    median: float
    high: float
    category: int
    chance: float
    worse_chance: float
    leading: str
    lacks: list[str]
    """The pollutants that the AQI takes in elsewhere on the page, but not here."""


@dataclass(frozen=True)
class Guideline:
    variable: Variable
    figure: Figure
    level: float
    days: list[tuple[float, float, float, float] | None]
    """The chance of passing, then the figure's low, median and high."""


@dataclass(frozen=True)
class Series:
    variable: Variable
    latest: float
    peak: list[float]
    """Low, median and high at the step whose median is highest."""
    peak_time: str
    chart: Chart


@dataclass(frozen=True)
class StationView:
    name: str
    days: list[DayIndex | None]
    guidelines: list[Guideline]
    series: dict[str, Series]

    @property
    def worst(self) -> float:
        """The highest median AQI of its days; -1 without one."""
        return max((day.median for day in self.days if day), default=-1)

    @property
    def first_shown(self) -> int:
        """The position in `series` of the pollutant that sets its worst day."""
        leading = [day.leading for day in self.days if day and day.median == self.worst]
        return [series.variable.label for series in self.series.values()].index(leading[0]) if leading else 0


def day_labels(forecast: Forecast, outlook: DailyOutlook) -> list[DayLabel]:
    def label(number: int, day: Day) -> DayLabel:
        start = day.start
        cut = f", first {day.reached_hours:.0f} h" if day.reached_hours < day.hours else ""
        if forecast.timeline.has_calendar:
            return DayLabel(f"{start:%A}", f"{start.day} {start:%b}{cut}", f"on {start:%A} {start.day} {start:%B}")
        hours = f"{24 * number + 1}–{24 * number + day.reached_hours:.0f}"
        since = wording.moment(start, forecast.timeline.step)
        return DayLabel(f"Hours {hours}", f"from {since} UTC", f"in hours {hours} of the forecast")

    return [label(number, day) for number, day in enumerate(outlook.days)]


def station_views(forecast: Forecast, outlook: DailyOutlook, observed: Floats | None) -> list[StationView]:
    """The stations that were forecast, worst air first. `observed` is shaped like the forecast's mean."""
    variables = [describe(name) for name in forecast.variables]
    latest = forecast.latest
    times = forecast.timeline.local(forecast.timeline.at(np.arange(1, forecast.leads + 1))).to_list()
    used = outlook.rests_on.any(axis=(0, 1))

    def index(station: int, day: int) -> DayIndex | None:
        at = station, day
        if outlook.category[at] < 0:
            return None
        low, median, high = outlook.aqi[at].tolist()
        lacks = [variables[column].label for column in np.flatnonzero(used & ~outlook.rests_on[at])]
        leading = variables[outlook.leading[at]].label
        chances = outlook.category_chance[at], outlook.worse_chance[at]
        return DayIndex(low, median, high, int(outlook.category[at]), *chances, leading, lacks)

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
            [index(station, day) for day in range(len(outlook.days))],
            [row for figure in outlook.chances if any((row := guideline(station, figure)).days)],
            {variables[column].name: series(station, column) for column in columns},
        )
        for station, name in enumerate(forecast.stations)
        if (columns := np.flatnonzero(np.isfinite(forecast.mean[station, 0])).tolist())
    ]
    return sorted(views, key=lambda view: -view.worst)
