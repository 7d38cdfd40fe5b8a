"""What the data page says of each variable: its course, its cycles, its memory and its ties to others."""

from datetime import timedelta
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.data.panel import Floats, Panel
from airahead.data.variables import Variable
from airahead.evaluation import associations
from airahead.evaluation.autoregression import partial_autocorrelation
from airahead.evaluation.distributions import CYCLES, distributions, history
from airahead.evaluation.stationarity import DickeyFuller, dickey_fuller
from airahead.evaluation.wind import with_components
from airahead.records import record
from airahead.report import plots
from airahead.report.heatmaps import HeatMap, heat_map
from airahead.report.plots import Axis, Chart
from airahead.report.survey import Survey, period
from airahead.report.wording import fixed, span
from airahead.scores.correlations import Doubles

STRONG = 0.7

_MOST_POINTS, _MOST_LAGS, _MOST_PARTIAL_LAGS, _MOST_CROSS_LAGS = 400, 300, 30, 96


@record
class Memory:
    acf: Chart
    pacf: Chart | None
    strong_for: str
    """How long the autocorrelation stays above `STRONG`; empty if it never is."""


@record
class Tie:
    label: str
    strongest: str
    chart: Chart


@record
class Profile:
    variable: Variable
    whole: dict[str, Any]
    """Its row of `distributions`."""
    period: str
    course: Chart
    cycles: dict[str, Chart]
    memory: Memory | None
    ties: list[Tie]
    stations: HeatMap | None
    best_station: str
    """The most complete one, at which the PACF and the test are worked out."""
    test: DickeyFuller | None


def profiles(survey: Survey) -> list[Profile]:
    """For each variable but wind direction."""
    panel, step = survey.panel, survey.panel.timeline.step
    every, called = period(step, len(panel), _MOST_POINTS)
    course = history(panel, every)
    cycles = {by: distributions(panel, by) for by in CYCLES if by != "hour" or step < DAY}
    # Two days, to show the daily cycle repeat; for daily data a month.
    lags = max(min(max(2 * panel.timeline.steps_per_day, 30), _MOST_LAGS, len(panel) // 3), 1)
    ties = _ties(survey, min(lags, _MOST_CROSS_LAGS))

    def profile(whole: dict[str, Any]) -> Profile:
        name = whole["variable"]
        variable, own = survey.variables[name], pl.col("variable") == name
        level = Axis(from_zero=variable.role == "pollutant")
        fullest, best = survey.fullest(name), survey.fullest(name, 1)
        return Profile(
            variable,
            whole,
            called,
            _course(course.filter(own), level),
            {by: _cycle(table.filter(own), by, *CYCLES[by], level) for by, table in cycles.items()},
            _memory(associations.with_own_past(fullest, name, lags), best.values[:, 0, 0], step),
            ties[name],
            _between_stations(fullest, name),
            best.stations[0],
            dickey_fuller(best.values[:, 0, 0]),
        )

    return [profile(row) for row in distributions(panel).to_dicts()]


def between_variables(survey: Survey) -> HeatMap | None:
    """The median over stations; where no station has both variables, between the means over stations."""
    matrix = associations.typical(associations.between_variables(with_components(survey.fullest())))
    matrix = np.where(np.isnan(matrix), associations.between_variables(survey.mean)[0], matrix)
    return _matrix([survey.label(name) for name in survey.mean.variables], matrix)


def _between_stations(panel: Panel, name: str) -> HeatMap | None:
    # Stations mostly agree closely, so the shades are spent on the high values.
    return _matrix(list(panel.stations), associations.between_stations(panel, name), power=3)


def _matrix(names: list[str], matrix: Doubles, power: int = 1) -> HeatMap | None:
    if not np.triu(~np.isnan(matrix), 1).any():
        return None
    return heat_map(names, names, matrix, shade=lambda value: 0.75 * value**power)


def _course(table: pl.DataFrame, level: Axis) -> Chart:
    spread = plots.band(table["time"], table["q05"], table["q95"], "5 to 95\xa0% of the values")
    return plots.plot(spread, plots.line(table["time"], table["mean"], "Mean"), y=level)


def _cycle(table: pl.DataFrame, by: str, first: int, labels: list[str], level: Axis) -> Chart:
    table = table.filter(pl.col("count") > 0)
    return plots.plot(plots.boxes(table[by] - first, table), x=Axis(labels=labels), y=level)


def _memory(by_station: Doubles, fullest: Floats, step: timedelta) -> Memory | None:
    acf = associations.typical(by_station)
    if np.isnan(acf[1:]).all():
        return None
    pacf = partial_autocorrelation(fullest, _MOST_PARTIAL_LAGS)[1:]
    pacf = pacf[~np.isnan(pacf)]
    lags, axis = _lag_axis(np.arange(len(acf)), step)
    marks = [plots.line(lags, acf.round(3))]
    if len(by_station) > 1:
        marks.insert(0, plots.band(lags, np.fmin.reduce(by_station).round(3), np.fmax.reduce(by_station).round(3)))
    # A series read less often than the step has no figure at some lags, which is no sign that it has forgotten.
    known = np.flatnonzero(~np.isnan(acf))
    strong = known[np.logical_and.accumulate(acf[known] > STRONG)].max(initial=0)
    steps = plots.bars(np.arange(1, len(pacf) + 1), pacf.round(3))
    return Memory(
        plots.plot(*marks, x=axis, y=Axis(from_zero=True, rule=STRONG)),
        plots.plot(steps, x=Axis(f"Steps of {span(step)}"), y=Axis(from_zero=True)) if len(pacf) else None,
        "" if not strong else "at least " * bool(strong == known[-1]) + span(int(strong) * step),
    )


def _ties(survey: Survey, most: int) -> dict[str, list[Tie]]:
    """For each variable, the others, strongest first. At a positive lag the other comes first."""
    mean, step = survey.mean, survey.mean.timeline.step
    found: dict[str, dict[str, Doubles]] = {name: {} for name in mean.variables}
    for first, second in combinations(mean.variables, 2):
        values = associations.lagged(mean, first, second, most)[0]
        if not np.isnan(values).all():
            found[second][first], found[first][second] = values, values[::-1]
    offsets = np.arange(-most, most + 1)
    lags, axis = _lag_axis(offsets, step, rule=0)

    def tie(name: str, values: Doubles) -> Tie:
        peak = np.nanargmax(np.abs(values))
        lag = int(offsets[peak])
        when = f"{span(abs(lag) * step)} {'earlier' if lag > 0 else 'later'}" if lag else "at the same time"
        chart = plots.plot(plots.line(lags, values.round(3)), x=axis, y=Axis(range=(-1.05, 1.05), tick=0.5, rule=0))
        return Tie(survey.label(name), f"{fixed(values[peak], 2)}, {when}", chart)

    return {
        name: [tie(*other) for other in sorted(others.items(), key=lambda other: -np.nanmax(np.abs(other[1])))]
        for name, others in found.items()
        if name in survey.variables
    }


def _lag_axis(lags: np.typing.NDArray[np.intp], step: timedelta, rule: float | None = None) -> tuple[Doubles, Axis]:
    longest = int(lags[-1]) * step
    unit, suffix = (DAY, " d") if longest > 4 * DAY else (HOUR, " h") if longest > 2 * HOUR else (MINUTE, " min")
    whole = longest / unit
    # A cross-correlation's small chart has room for its two ends only.
    tick = whole if rule is not None else 12 if unit == HOUR and whole >= 24 else None
    return lags.astype(np.float64) * (step / unit), Axis(suffix=suffix, tick=tick, rule=rule)
