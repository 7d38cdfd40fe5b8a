"""Altamirano-Astorga et al. (2024): a room's air-quality index, forecast without its own past."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import polars as pl

from airahead.data.durations import MINUTE
from airahead.data.variables import describe
from airahead.models.catalogue import find_model
from airahead.report.findings import Comparison, Figure, Findings, Section, Table
from airahead.report.plots import Axis, dots, plot
from airahead.report.wording import fixed, listed
from airahead.studies.altamirano.exploring import explored
from airahead.studies.altamirano.house import HOUSE, MERCED, TARGET, Task, as_measured, as_published
from airahead.studies.altamirano.switching import purifier
from airahead.studies.lab import Lab
from airahead.studies.needs import SIMAT
from airahead.studies.recipes import Study
from airahead.studies.trials import Outcome, Trial

SHORT, LONG, FINE = "5 months", "12 months", "5 months at 10 minutes"
"""Of training. Each is 70 % of its span, and is tested on the rest of that."""
# The end of the authors' shorter table, of whose 218 days 153 are the paper's five months.
_SHORT_UNTIL = "2021-09-18T01:30Z"
_NETWORKS = ("deep17", "lstm05", "lstm02", "dnn03", "conv02")
_TREES = ("forest", "tree")


class Cell(NamedTuple):
    """Of the paper's grid."""

    model: str
    span: str
    stride: int = 1
    sampling: int = 2
    batch: int = 128
    optimiser: str = "adam"


class Plan(NamedTuple):
    cells: tuple[Cell, ...]
    steps: int
    """The most updates for each network. The paper gives no number of epochs."""
    window: str = "7d"


# Table 1: MSE and MAE. It has a second, worse row for LSTM05 at stride 2.
_PUBLISHED = {
    Cell("lstm02", SHORT): (0.0179, 0.1038),
    Cell("lstm05", LONG, stride=2): (0.0190, 0.1162),
    Cell("deep17", LONG): (0.0193, 0.1205),
    Cell("lstm02", LONG, stride=2): (0.0197, 0.1219),
    Cell("lstm02", LONG): (0.0197, 0.1227),
    Cell("lstm05", LONG): (0.0198, 0.1218),
    Cell("deep17", LONG, stride=2): (0.0202, 0.1243),
    Cell("conv02", SHORT, stride=2): (0.0203, 0.1303),
    Cell("dnn03", SHORT, stride=2): (0.0204, 0.1268),
    Cell("tree", SHORT): (0.0293, 0.1418),
    Cell("tree", LONG): (0.0208, 0.1239),
    Cell("forest", SHORT): (0.0260, 0.1358),
    Cell("forest", LONG): (0.0177, 0.1130),
}
_HEADLINE = (Cell("lstm02", SHORT), Cell("lstm02", LONG), Cell("forest", LONG))
_TREE_CELLS = tuple(Cell(*pair) for pair in product(_TREES, (SHORT, LONG)))
_SPACE = find_model("altamirano/lstm02").space
_QUICK = Plan((Cell("conv02", SHORT, stride=2), Cell("tree", LONG)), steps=100, window="1d")
_STANDARD = Plan(
    (
        *(Cell("deep17", LONG), Cell("lstm05", LONG, stride=2)),
        *(Cell("dnn03", SHORT, stride=2), Cell("conv02", SHORT, stride=2), Cell("conv02", LONG)),
        *_TREE_CELLS,
    ),
    steps=600,
)
_GRID = product(_NETWORKS, (FINE, LONG, SHORT), *(_SPACE[name] for name in Cell._fields[2:]))
_PAPER = Plan((*(Cell(*cell) for cell in _GRID), *_TREE_CELLS), steps=5_000)


def run(lab: Lab) -> Findings:
    plan = lab.budget.pick(quick=_QUICK, standard=_STANDARD, paper=_PAPER)
    published, measured = (
        {SHORT: task.before(_SHORT_UNTIL), LONG: task} for task in (as_published(lab), as_measured(lab))
    )
    if any(cell.span == FINE for cell in plan.cells):
        published[FINE] = as_published(lab, 10 * MINUTE)
    return findings(lab, published, measured, plan)


def findings(lab: Lab, published: Mapping[str, Task], measured: Mapping[str, Task], plan: Plan) -> Findings:
    def trial(cell: Cell, tasks: Mapping[str, Task]) -> Trial:
        plain = tasks[cell.span].trial(f"altamirano/{cell.model}").having(window=plan.window, sampling=cell.sampling)
        schedule = {"stride": cell.stride, "batch": cell.batch, "optimiser": cell.optimiser, "steps": plan.steps}
        return plain if cell.model in _TREES else plain.having(**schedule)

    cells = sorted(dict.fromkeys((*_HEADLINE, *plan.cells)), key=lambda c: (*_NETWORKS, *_TREES).index(c.model))
    its = lab.run({cell: trial(cell, published) for cell in cells}, "Its protocol")
    free = lab.run({cell: trial(cell, measured) for cell in _HEADLINE}, "Leak-free")
    cases = product(measured, (False, True))
    names = {LONG: "auto", SHORT: "auto[pretrained=false]"}  # The pretrained weights have seen the first half.
    autos = lab.run({(span, past): measured[span].trial(names[span], past) for span, past in cases}, "auto")

    headline = []
    for cell, (rank, measure) in product(_HEADLINE, enumerate(("MSE", "MAE"))):
        auto, task = autos[cell.span, False], measured[cell.span]
        honest, last, own = (task.errors(done)[measure] for done in (free[cell], auto.persistence, auto))
        figures = _PUBLISHED[cell][rank], published[cell.span].errors(its[cell])[measure], honest, last, own
        headline.append(Comparison(f"{measure}, {cell.model}, {cell.span}", *figures, decimals=4))
    for (span, task), measure in product(measured.items(), ("MSE", "MAE")):
        last, informed = (task.errors(done)[measure] for done in (autos[span, True].persistence, autos[span, True]))
        headline.append(Comparison(f"{measure}, with the past index, {span}", None, None, None, last, informed, 4))

    switches = {
        "The last reading": autos[LONG, True].persistence,
        "lstm02": free[Cell("lstm02", LONG)],
        "auto": autos[LONG, False],
        "auto with the past index": autos[LONG, True],
    }
    sections = [_models(its, published), purifier(switches), *explored(published[LONG])]
    constant = {span: _training_mean(task, autos[span, True]) for span, task in measured.items()}
    return Findings(headline, sections, _left_out(plan, cells), _notes(constant, measured[SHORT].scale))


def _models(outcomes: Mapping[Cell, Outcome], tasks: Mapping[str, Task]) -> Section:
    rows = [
        {
            **{"Model": cell.model, "Parameters": None if cell.model in _TREES else done.parameters},
            **{"Training": cell.span, "Stride": cell.stride, "Sampling": cell.sampling},
            **({} if cell.model in _TREES else {"Batch": cell.batch, "Optimiser": cell.optimiser}),
            **tasks[cell.span].errors(done),
            **dict(zip(("Paper’s MSE", "Paper’s MAE"), _PUBLISHED.get(cell, (None, None)), strict=True)),
        }
        for cell, done in outcomes.items()
    ]
    table = pl.DataFrame(rows, infer_schema_length=None).sort("Training", "MSE", nulls_last=True)
    networks = table.drop_nulls(["Parameters", "MSE"])
    long, short = (networks.filter((pl.col("Training") == LONG) == is_long) for is_long in (True, False))
    chart = plot(
        dots(short["Parameters"], short["MSE"], SHORT),
        dots(long["Parameters"], long["MSE"], LONG, "later"),
        x=Axis("Parameters", log=True),
        y=Axis("MSE", from_zero=True),
    )
    items: list[Table | Figure] = [
        Table("table1", "Error on the scaled index (table 1)", table, decimals=4),
        Figure("Error against size (figure 8)", chart),
    ]
    text = "Each is one run. The two spans have different test periods, so only figures of one span compare."
    return Section("Models", text, items, tasks[LONG].data.leak)


def _training_mean(task: Task, outcome: Outcome) -> float | None:
    """The MSE of a constant forecast, on the cases of `outcome`."""
    cases = outcome.cases.with_columns(mean=pl.lit(task.training.mean()))
    return task.errors(replace(outcome, cases=cases))["MSE"]


def _left_out(plan: Plan, cells: list[Cell]) -> list[str]:
    absent = [model for model in (*_NETWORKS, *_TREES) if all(cell.model != model for cell in cells)]
    lines = [f"The models {listed(absent)}."] if absent else []
    if missing := len(set(_PAPER.cells) - set(cells)):
        lines.append(
            f"{missing} of the grid's {len(_PAPER.cells)} fits: other strides, sampling rates and batch sizes, SGD, "
            "and the table at 10 minutes."
        )
    if plan.window != _PAPER.window:
        lines.append(f"The paper's window of {_PAPER.window}; it is {plan.window} here.")
    if plan.steps < _PAPER.steps:
        lines.append(f"Training beyond {plan.steps:,} updates; the paper budget allows {_PAPER.steps:,}.")
    return lines


def _notes(constant: Mapping[str, float | None], short_range: float) -> list[str]:
    means = listed(f"{fixed(error, 4)} after {span}" for span, error in constant.items())
    widest, short = describe(TARGET).high, constant[SHORT]
    rescaled = short and short * (short_range / widest) ** 2
    return [
        "Errors are of the index divided by its range. Persistence needs the past index, which the paper's models do "
        f"not read; always forecasting the training mean has MSE {means}.",
        "The paper averages to 2, 5, 10 or 15 minutes, and does not say which gave each figure. The whole span is "
        "published at 30 minutes only, so here the step and the horizon are 30 minutes.",
        f"Finer means have higher peaks, and a wider range makes the same error look smaller. After {SHORT} the range "
        f"is {fixed(short_range)} here; on the index's full {fixed(widest)}, the training mean would have MSE "
        f"{fixed(rescaled, 4)}.",
        "The paper's figures are the best of 133 models on the test period. The authors' code for an earlier paper "
        "labels each window with the index at its start, so they may not be those of forecasts.",
        f"The leak-free inputs are the room's temperature, pressure and humidity, and SIMAT's pollutants at {MERCED} "
        "once each hour has ended. The past index comes with the gas resistance. The authors filled the sensor's own "
        "outages with a line plus noise and flagged none, so those rows are in every column.",
    ]


STUDY = Study("Forecasting indoor air quality in Mexico City", "Altamirano-Astorga et al. (2024)", (HOUSE, SIMAT), run)
