"""The paper's tables and figures."""

from calendar import month_abbr, month_name
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
import polars as pl

from airahead.data.durations import HOUR
from airahead.data.gridding import grid
from airahead.data.variables import describe
from airahead.evaluation.distributions import history, statistics
from airahead.report.findings import Figure, Section, Table
from airahead.report.plots import Axis, band, boxes, line, plot
from airahead.studies.aceves.bagging import Teams, Variant, held_back_error, mean_score
from airahead.studies.aceves.station import TARGET, TEST_FROM
from airahead.studies.protocols import Data
from airahead.studies.trials import Outcome

_MEASURES = {"rmse": "RMSE", "mape": "MAPE", "ioa": "IOA", "r2": "R²"}
_DECIMALS = {"IOA": 3, "R²": 3}
_UNIT = describe(TARGET).unit
_BEST_SHOWN = 3


def readings(measured: Data) -> Section:
    panel = grid(measured.readings, HOUR)
    test = panel.timeline.index(measured.readings.moment(TEST_FROM, "test"))
    shares = 100 * (~np.isnan(panel.values[:, 0]))
    table = pl.DataFrame(
        {
            "Variable": [describe(name).label for name in panel.variables],
            "Measured in training, %": shares[:test].mean(axis=0),
            "Measured in the test, %": shares[test:].mean(axis=0),
        }
    )
    monthly = history(panel.select([TARGET]), "1mo").filter(pl.col("count") > 0)
    spread = band(monthly["time"], monthly["q05"], monthly["q95"], "5 to 95 % of the hours")
    course = plot(spread, line(monthly["time"], monthly["mean"], "Monthly mean"), y=Axis(_UNIT, from_zero=True))
    items: list[Table | Figure] = [
        Table("table1", "The variables (table 1)", table, decimals=1),
        Figure("PM10 over the years (figure 2)", course),
    ]
    for number, month in enumerate((1, 8, 12), start=3):
        years = monthly.filter(pl.col("time").dt.month() == month)
        chart = plot(boxes(years["time"].dt.year(), years), y=Axis(_UNIT, from_zero=True))
        items.append(Figure(f"PM10 in {month_name[month]} (figure {number})", chart, small=True))
    text = f"Station {panel.stations[0]}, whose {len(panel.variables)} fullest variables are the most complete."
    return Section("The data", text, items)


def months(outcomes: Mapping[int, Outcome], model: Variant, leak: str) -> Section:
    """`outcomes` are by month, with 0 for the whole year."""
    rows = [
        {"Data": month_abbr[month] or "All", **_scores([done]), "Persistence’s RMSE": done.persistence.score("rmse")}
        for month, done in outcomes.items()
    ]
    table = Table("months", "A network for each month, and one for all", _frame(rows), decimals=_DECIMALS)
    return Section("Is January typical?", f"One run each of {model.name}.", [table], leak)


def architecture(
    name: str, singles: Mapping[Variant, Sequence[Outcome]], teams: Teams, bagged: Sequence[Outcome], leak: str
) -> Section:
    groups = {
        f"Mean of {activation}": [run for v, runs in singles.items() if v.activation == activation for run in runs]
        for activation in dict.fromkeys(variant.activation for variant in singles)
    }
    everyone = [Outcome.mean_of(run) for run in zip(*singles.values(), strict=True)]
    groups |= {"Mean of all": list(chain(*singles.values())), "Ensemble of all": everyone}
    best = sorted(singles, key=lambda variant: held_back_error(singles[variant]))[:_BEST_SHOWN]
    items = [
        _scored(f"{name}-summary", "By activation", groups | {"Ensemble after elimination": list(bagged)}),
        _scored(f"{name}-best", "The best on held-back time", {variant.name: singles[variant] for variant in best}),
        _members(f"{name}-members", teams),
    ]
    return Section(f"aceves/{name}", f"Januaries only; {len(singles)} variants.", items, leak)


def final(
    scored: Mapping[str, Sequence[Outcome]], teams: Teams, boxed: Mapping[str, Sequence[Outcome]], leak: str
) -> Section:
    errors = [Outcome.pooled(runs).cases.select((pl.col("mean") - pl.col("observed")).abs()) for runs in boxed.values()]
    summary = pl.DataFrame([statistics(error.to_series().to_numpy()) for error in errors])
    chart = plot(boxes(np.arange(len(boxed)), summary), x=Axis(labels=list(boxed)), y=Axis(_UNIT, from_zero=True))
    items: list[Table | Figure] = [
        _scored("final", "Across the architectures (tables 15 and 16)", scored),
        _members("final-members", teams),
        Figure("The ensembles’ absolute errors (figures 16 and 17)", chart, "Whiskers at 5 and 95 %"),
    ]
    return Section("The final ensemble", "Its members are those kept from each architecture’s ensemble.", items, leak)


def _scored(name: str, title: str, groups: Mapping[str, Sequence[Outcome]]) -> Table:
    rows = [{"Model": label, **_scores(runs)} for label, runs in groups.items()]
    return Table(name, title, _frame(rows), decimals=_DECIMALS)


def _members(name: str, teams: Teams) -> Table:
    rows = Counter(variant.name for variant in chain(*teams)).most_common()
    return Table(name, "Members after elimination", pl.DataFrame(rows, ["Member", "Runs that kept it"], orient="row"))


def _scores(runs: Sequence[Outcome]) -> dict[str, float | None]:
    return {name: mean_score(runs, measure) for measure, name in _MEASURES.items()}


def _frame(rows: Iterable[Mapping[str, object]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None)
