"""A model's measured skill, laid out for the pages' tables."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from airahead.data.forecasts import Skill
from airahead.data.variables import describe
from airahead.evaluation.results import Backtest
from airahead.records import record
from airahead.report import charts
from airahead.report.heatmaps import heat_map
from airahead.report.wording import amount, fixed, percent

Row = dict[str, Any]

_LEADS_LISTED = 168


@record
class Measure:
    heading: str
    write: Callable[[float | None], str]


_ERROR, _RATIO, _TENTHS = partial(amount, digits=3), partial(fixed, decimals=2), partial(fixed, decimals=1)
MEASURES = {
    "cases": Measure("Cases", fixed),
    "skill": Measure("Skill", percent),
    "relative_mae": Measure("Relative MAE", _RATIO),
    "mae": Measure("MAE", _ERROR),
    "persistence_mae": Measure("Persistence MAE", _ERROR),
    "rmse": Measure("RMSE", _ERROR),
    "bias": Measure("Bias", amount),
    "r2": Measure("R²", _RATIO),
    "ioa": Measure("IoA", _RATIO),
    "smape": Measure("SMAPE %", _TENTHS),
    "mape": Measure("MAPE %", _TENTHS),
    "quantile_loss": Measure("Quantile loss", _ERROR),
    **{f"coverage{width}": Measure(f"In {width}\xa0% range", percent) for width in (50, 80, 90)},
}


def held_back_skill(skill: tuple[Skill, ...]) -> list[Row]:
    """A fit's skill under the names of a backtest's scores."""
    ratios = [row.mae / row.persistence_mae if row.persistence_mae else math.nan for row in skill]
    return [vars(row) | {"relative_mae": ratio, "skill": 1 - ratio} for row, ratio in zip(skill, ratios, strict=True)]


def breakdowns(backtest: Backtest) -> dict[str, Any]:
    """The scores by lead, day and station, and the charts and the grid that sum them up."""
    by_lead, by_station = backtest.scores("lead"), backtest.scores("station").to_dicts()
    stride = -(-backtest.mean.shape[2] // _LEADS_LISTED)
    skills = {(row["station"], row["variable"]): row["skill"] for row in by_station}
    stations = sorted({station for station, _ in skills})
    variables = by_lead["variable"].unique(maintain_order=True).to_list()
    grid = heat_map(
        stations,
        [describe(name).label for name in variables],
        [[skills.get((station, name), math.nan) for name in variables] for station in stations],
        percent,
        lambda skill: min(max(skill, -0.7), 0.7),
    )
    return {
        "lead_charts": {
            variable: charts.error_by_lead(scores, backtest.measured.timeline)
            for (variable,), scores in by_lead.group_by("variable", maintain_order=True)
        },
        "by_lead": [row for row in by_lead.to_dicts() if row["lead"] == 1 or not row["lead"] % stride],
        "lead_stride": stride,
        "by_day": backtest.scores("day").to_dicts(),
        "by_station": by_station,
        "station_grid": grid,
    }
