"""The data page's maps of what was measured."""

from datetime import datetime

import numpy as np
import polars as pl

from airahead.data.panel import Panel
from airahead.data.variables import describe
from airahead.evaluation.distributions import completeness_history
from airahead.evaluation.summary import Summary
from airahead.records import record
from airahead.report.heatmaps import HeatMap, heat_map
from airahead.report.survey import MOST_VARIABLES, period
from airahead.report.wording import completeness

_MOST_STATIONS, _MOST_PERIODS, _MOST_FAULTS = 60, 64, 200

CLASSES = (
    (0.99, "99\xa0% or more", 0.5),
    (0.9, "90 to 99\xa0%", 0.22),
    (0.75, "75 to 90\xa0%", -0.25),
    (1e-12, "under 75\xa0%", -0.6),
    (0, "nothing", -1.0),
)
"""The least share, the name and the shade of each."""


@record
class Coverage:
    by_variable: HeatMap
    by_period: HeatMap
    period: str
    faults: pl.DataFrame
    """The first of `Summary.faults_by_series`."""
    more_faults: int


def coverage(summary: Summary, panel: Panel) -> Coverage:
    """In a large network, of the least complete stations."""
    stations = summary.stations
    if stations.height > _MOST_STATIONS:
        stations = stations.sort("completeness", "station").head(_MOST_STATIONS)
    names, variables = stations["station"].to_list(), panel.variables[:MOST_VARIABLES]
    series = summary.series.select("station", "variable", "completeness").iter_rows()
    known = {(station, variable): share for station, variable, share in series}
    table = [[known.get((station, variable), np.nan) for variable in variables] for station in names]
    labels = ["All", *(describe(name).label for name in variables)]

    every, called = period(panel.timeline.step, len(panel), _MOST_PERIODS)
    starts, shares = completeness_history(panel, every)
    rows = [panel.stations.index(name) for name in names]
    faults = summary.faults_by_series
    return Coverage(
        heat_map(names, labels, np.column_stack([stations["completeness"], table]), completeness, _shade),
        heat_map(names, [_heading(start, every) for start in starts], shares[rows], completeness, _shade),
        called,
        faults.head(_MOST_FAULTS),
        max(faults.height - _MOST_FAULTS, 0),
    )


def _shade(share: float) -> float:
    return next(shade for least, _, shade in CLASSES if (round(share, 3) or share) >= least)


def _heading(start: datetime, every: str) -> str:
    if every in ("1mo", "1q", "1y"):
        return f"{start:%Y}" if every == "1y" else f"{start:%b %Y}"
    return f"{start.day} {start:%b}" + ("" if every in ("1d", "1w") else f" {start:%H:%M}")
