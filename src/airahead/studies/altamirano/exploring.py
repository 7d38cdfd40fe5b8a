"""The paper's look at the index: its course, its cycles, its memory and its ties to the inputs."""

from datetime import timedelta

import numpy as np
import polars as pl

from airahead.data.durations import DAY, HOUR
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.variables import describe
from airahead.evaluation.autoregression import partial_autocorrelation
from airahead.evaluation.distributions import CYCLES, distributions
from airahead.evaluation.stationarity import dickey_fuller
from airahead.report.findings import Figure, Section, Table
from airahead.report.plots import Axis, band, bars, line, plot
from airahead.report.wording import fixed
from airahead.scores.correlations import autocorrelation, cross_correlation
from airahead.studies.altamirano.house import TARGET, Task

# The paper's 120 lags of 15 minutes.
_REACH = timedelta(hours=30)


def explored(task: Task) -> list[Section]:
    panel = grid(task.data.readings, task.step, (TARGET, *task.inputs)).at([task.room])
    return [_cycles(panel.select([TARGET])), _memory(panel), _ties(panel)]


def _cycles(index: Panel) -> Section:
    fortnight = index.values[: 14 * DAY // index.timeline.step, 0, 0]
    times = index.timeline.local(index.timeline.at(np.arange(len(fortnight))))
    items = [Figure("The first two weeks (figure 2)", plot(line(times, fortnight), y=Axis("IAQ", from_zero=True)))]
    for by, (first, labels) in CYCLES.items():
        table = distributions(index, by)
        at, mean, spread = table[by] - first, table["mean"], table["std"]
        chart = plot(band(at, mean - spread, mean + spread), line(at, mean), x=Axis(labels=labels), y=Axis("IAQ"))
        items.append(Figure(f"By {by} (figure 3)", chart, "Mean and standard deviation", small=True))
    return Section("The index over time", "Over the whole span, on the local clock.", items)


def _memory(panel: Panel) -> Section:
    index, step = panel.values[:, 0, 0], panel.timeline.step
    acf, pacf = autocorrelation(index, _REACH // step), partial_autocorrelation(index, _REACH // step)
    hours, axis = np.arange(len(acf)) * (step / HOUR), Axis("Lag", " h")
    items = [
        Figure("Autocorrelation (figure 4)", plot(bars(hours, acf), x=axis), small=True),
        Figure("Partial autocorrelation (figure 4)", plot(bars(hours, pacf), x=axis), small=True),
    ]
    text = f"One step apart, the index correlates with itself by {fixed(acf[1], 2)}."
    if test := dickey_fuller(index):
        text += (
            f" The augmented Dickey-Fuller statistic is {fixed(test.statistic, 1)}, with p = {test.p_value:.1g}; "
            "the paper finds p < 0.01, and so a stationary series."
        )
    return Section("Its memory", text, items)


def _ties(panel: Panel) -> Section:
    step, values = panel.timeline.step, panel.values[:, 0]
    lags = _REACH // step
    hours = np.arange(lags + 1) * (step / HOUR)
    found = {
        describe(name).label: cross_correlation(values[:, column], values[:, 0], lags)[lags:]
        for column, name in enumerate(panel.variables[1:], start=1)
    }
    peaks = {name: int(np.nan_to_num(np.abs(ties)).argmax()) for name, ties in found.items()}
    rows = [(name, ties[0], ties[peaks[name]], hours[peaks[name]]) for name, ties in found.items()]
    table = pl.DataFrame(rows, ["Input", "At the same time", "Strongest", "Hours earlier"], orient="row")
    axes = {"x": Axis(suffix=" h"), "y": Axis(range=(-0.5, 0.5), rule=0)}
    figures = [Figure(name, plot(line(hours, ties), **axes), small=True) for name, ties in found.items()]
    text = "Each input against the index up to 30 hours later. The paper finds less than 0.1 for every pollutant."
    return Section("Cross-correlation", text, [Table("figure5", "With the index (figure 5)", table), *figures])
