"""Bekkar et al. (2021): seven deep networks for the next hour's PM2.5 at Aotizhongxin, Beijing."""

from collections.abc import Mapping
from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.durations import HOUR
from airahead.data.panel import Panel
from airahead.data.wording import listed
from airahead.report.findings import Figure, Findings, Matrix, Section, Table
from airahead.report.plots import Axis, bars, dots, plot
from airahead.report.wording import comparison, counted, fixed
from airahead.scores.correlations import correlation_matrix
from airahead.studies.beijing import (
    BEIJING,
    POLLUTANTS,
    STATIONS,
    WEATHER,
    compared,
    course,
    hourly,
    labels,
    next_hour,
    read_beijing,
)
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data, interpolated
from airahead.studies.recipes import Study
from airahead.studies.trials import Outcome, Trial

# After the first 28,052 hours.
_TEST_FROM = "2016-05-12T20:00"
_STATION = STATIONS[0]
_MEASURES = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_PATIENCE = 50
_NEAR = 1.05


class _Cell(NamedTuple):
    """Of the paper's table 1."""

    model: str
    days: int = 1
    batch: int = 32


class _Plan(NamedTuple):
    cells: tuple[_Cell, ...]
    epochs: int
    """For each cell, so that they can be compared."""
    headline_epochs: int


# The slowest first, so that no core is left alone with one at the end.
_MODELS = ("bilstm", "bigru", "lstm", "gru", "cnn-lstm", "cnn-gru", "cnn")
_BATCHES = (24, 32, 64, 128)
_PROPOSED = _Cell("cnn-lstm")
# What the paper's text quotes from its table 1.
_PUBLISHED = {
    _PROPOSED: {"rmse": 12.921, "mae": 6.742, "r2": 0.989},
    _Cell("cnn-lstm", days=7): {"rmse": 16.625, "mae": 9.034},
    _Cell("lstm"): {"rmse": 16.217, "mae": 9.503},
    _Cell("cnn"): {"rmse": 16.981, "mae": 9.591},
}
_QUICK = _Plan((_PROPOSED, _Cell("cnn")), 1, 2)
_STANDARD = _Plan(
    (
        *map(_Cell, _MODELS),
        *(_Cell(model, days=7) for model in ("cnn-lstm", "cnn")),
        *(_Cell("cnn-lstm", batch=batch) for batch in (24, 64, 128)),
    ),
    epochs=5,
    headline_epochs=50,
)
_PAPER = _Plan(tuple(_Cell(model, days, batch) for days, model, batch in product((7, 1), _MODELS, _BATCHES)), 200, 200)


def run(lab: Lab) -> Findings:
    plan = lab.budget.pick(quick=_QUICK, standard=_STANDARD, paper=_PAPER)
    measured = read_beijing(lab, _TEST_FROM)
    filled = interpolated(measured, HOUR)

    def trial(cell: _Cell, epochs: int, data: Data = filled) -> Trial:
        plain = next_hour(data, f"bekkar/{cell.model}", _TEST_FROM, _STATION)
        return plain.having(window=f"{cell.days}d", batch=cell.batch, epochs=epochs, patience=_PATIENCE)

    trials: dict[str | _Cell, Trial] = {
        "its protocol": trial(_PROPOSED, plan.headline_epochs),
        "leak-free": trial(_PROPOSED, plan.headline_epochs, measured),
        **{cell: trial(cell, plan.epochs) for cell in plan.cells},
        "auto": next_hour(measured, "auto", _TEST_FROM),
    }
    done = lab.run(trials)
    its, auto = done["its protocol"], done["auto"].where(pl.col("station") == _STATION)
    runs = its, done["leak-free"], auto.persistence, auto
    headline = [
        compared(f"{name}, CNN-LSTM", _PUBLISHED[_PROPOSED][measure], runs, measure, decimals=3)
        for measure, name in _MEASURES.items()
    ]
    ten_days = Figure("The first ten days of the test period (figure 16)", course(its, 10 * 24))
    sections = [
        _models({cell: done[cell] for cell in plan.cells}, plan.epochs, filled.leak),
        Section("Forecasts", "The CNN-LSTM of the headline table.", [ten_days], filled.leak),
        _correlations(hourly(filled.before(_TEST_FROM))),
    ]
    return Findings(headline, sections, _left_out(plan), _notes(its))


def _models(outcomes: Mapping[_Cell, Outcome], epochs: int, leak: str) -> Section:
    rows = [
        {
            **{"Model": cell.model, "Days": cell.days, "Batch": cell.batch, "Parameters": outcome.parameters},
            **{name: outcome.score(measure) for measure, name in _MEASURES.items()},
            **{f"Paper’s {name}": _PUBLISHED.get(cell, {}).get(measure) for measure, name in _MEASURES.items()},
        }
        for cell, outcome in outcomes.items()
    ]
    table = pl.DataFrame(rows, infer_schema_length=None).sort("Days", "Batch", maintain_order=True)
    items: list[Table | Figure] = [Table("table1", "By look-back and batch size (table 1)", table, decimals=3)]
    usual = table.filter(pl.col("Batch") == _PROPOSED.batch)
    models = usual["Model"].unique(maintain_order=True).to_list()
    day, week = (usual.filter(pl.col("Days") == days) for days in (1, 7))
    for name in _MEASURES.values():
        chart = plot(
            bars([models.index(model) for model in day["Model"]], day[name], "1 day"),
            dots([models.index(model) for model in week["Model"]], week[name], "7 days", "later"),
            x=Axis(labels=models),
        )
        items.append(Figure(name, chart, f"Batch {_PROPOSED.batch}", small=True))
    text = f"Each is one run of at most {counted(epochs, 'epoch')}. The paper’s figures are those that its text quotes."
    return Section("Models", text, items, leak)


def _correlations(training: Panel) -> Section:
    here, pm25 = training.values[:, 0], training.select(["pm25"]).values[:, :, 0]
    variables = correlation_matrix(here)
    kept = [0, *range(len(POLLUTANTS), len(training.variables))]
    pollutants = variables[: len(POLLUTANTS), : len(POLLUTANTS)]
    items = [
        Matrix("figure8", "Between pollutants (figure 8)", labels(POLLUTANTS), pollutants),
        Matrix(
            "figure9", "PM2.5 and the weather (figure 9)", labels(("pm25", *WEATHER)), variables[np.ix_(kept, kept)]
        ),
        Matrix("figure10", "PM2.5 between stations (figure 10)", STATIONS, stations := correlation_matrix(pm25)),
    ]
    text = (
        f"At {_STATION}, over the interpolated training period. The least correlation of its PM2.5 with another "
        f"station’s is {fixed(stations[0].min(), 2)}; the paper finds all above 0.80."
    )
    return Section("Correlations", text, items)


def _left_out(plan: _Plan) -> list[str]:
    missing = [cell for cell in _PAPER.cells if cell not in plan.cells]
    lines = []
    for days in (1, 7):
        if models := [model for model in _MODELS if _Cell(model, days) in missing]:
            lines.append(f"With {counted(days, 'day')} of look-back: {listed(models, 7)}.")
    if batches := [cell for cell in missing if cell.batch != _PROPOSED.batch]:
        lines.append(f"{len(batches)} runs at batch sizes other than {_PROPOSED.batch}.")
    if plan.epochs < _PAPER.epochs:
        lines.append(
            f"Most of the paper's {_PAPER.epochs} epochs: the headline has {plan.headline_epochs}, "
            f"and the comparison of models {plan.epochs}."
        )
    return lines


def _notes(its: Outcome) -> list[str]:
    notes = [
        "The paper does not give its plain CNN, nor its threshold for inputs. Here the CNN is the hybrid's "
        "convolutions, and inputs correlate with PM2.5 by 0.1 or more. Training stops on 15 % of its period, held back."
    ]
    if (rmse := its.score("rmse")) is None:
        return notes
    theirs = _PUBLISHED[_PROPOSED]
    implied = 1 - theirs["rmse"] ** 2 / float(np.nanvar(its.cases["observed"].to_numpy()))
    verdict = "does not reproduce" if rmse > _NEAR * theirs["rmse"] else "reproduces"
    return [
        f"The paper's RMSE {verdict}: ours under its protocol is {comparison(1 - rmse / theirs['rmse'])}. Its figure "
        f"is the best of {len(_PAPER.cells)} single runs, chosen on the test period, and lies well below the others "
        "that it quotes.",
        f"Its protocol scores {fixed(its.score('cases'))} hours, on which persistence has RMSE "
        f"{fixed(its.persistence.score('rmse'), 2)}.",
        f"On those hours the paper's RMSE of {theirs['rmse']} means an R² of {implied:.3f}, where it prints "
        f"{theirs['r2']}. The root of that R², as a correlation would be, is {sqrt(max(implied, 0)):.3f}.",
        *notes,
    ]


STUDY = Study("A CNN-LSTM for the next hour’s PM2.5 in a smart city", "Bekkar et al. (2021)", (BEIJING,), run)
