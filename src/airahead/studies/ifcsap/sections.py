"""The study's tables and figures."""

import math
from collections.abc import Mapping

import polars as pl

from airahead.data.durations import HOUR, MICROSECOND
from airahead.report.findings import Figure, Section, Table
from airahead.report.plots import Axis, Colour, dots, line, plot
from airahead.studies.ifcsap.swarms import Swarm, daily_smape
from airahead.studies.trials import Outcome
from airahead.training.space import spell

_SMAPE = Axis("Daily SMAPE", " %")
_COLOURS: tuple[Colour, ...] = ("accent", "baseline", "ink")
LEAK = "The folds' score of the best network is the one that it was chosen by, so it flatters that network."


def searches(swarms: Mapping[str, Swarm]) -> Section:
    """`swarms` are by station."""
    trials = {station: _trials(swarm) for station, swarm in swarms.items()}
    figures = [_progress(station, trials[station], swarm, len(swarms) > 1) for station, swarm in swarms.items()]
    folds = {
        station: swarm.folds.select(Fold="fold", From="start", SMAPE="smape", Persistence="persistence")
        for station, swarm in swarms.items()
    }
    tables = [
        Table("swarm", "Every network tried", _stacked(trials), "One without a score diverged."),
        Table("folds", "The best network in each fold", _stacked(folds)),
    ]
    text = "Each network is fitted once for each fold, on all that came before it. The test period has no part here."
    return Section("The swarm", text, [*figures, *tables], LEAK)


def on_test_data(runs: Mapping[str, Outcome]) -> Section:
    """`runs` are on the same cases, and named for their columns."""
    stations = next(iter(runs.values())).cases["station"].unique().sort()
    scores = {name: [daily_smape(run.where(pl.col("station") == at)) for at in stations] for name, run in runs.items()}
    lead = ((pl.col("time") - pl.col("origin")).dt.total_microseconds() // (HOUR // MICROSECOND)).alias("lead")
    by_lead = {name: run.scores(lead) for name, run in runs.items()}
    lines = (
        line(table["lead"], table["smape"], name, colour)
        for (name, table), colour in zip(by_lead.items(), _COLOURS, strict=True)
    )
    items: list[Table | Figure] = [
        Figure("Error by lead", plot(*lines, x=Axis("Lead", " h"), y=Axis("SMAPE", " %", from_zero=True))),
        Table("stations", "Daily SMAPE by station, %", pl.DataFrame({"Station": stations, **scores})),
    ]
    return Section("The test period", "One network for each station; auto is one model for all.", items)


def _trials(swarm: Swarm) -> pl.DataFrame:
    rows = [
        {"Trial": number, "Generation": one.round, **one.point, "SMAPE": one.score if one.score < math.inf else None}
        for number, one in enumerate(swarm.tried, start=1)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _progress(station: str, trials: pl.DataFrame, swarm: Swarm, small: bool) -> Figure:
    best = trials.group_by("Generation", maintain_order=True).agg(pl.min("SMAPE"))
    generations = best["Generation"]
    persistence = [swarm.folds["persistence"].to_numpy().mean()] * len(best)
    chart = plot(
        line(generations, persistence, "Persistence", "baseline", dashed=True),
        dots(trials["Generation"], trials["SMAPE"], "Particles", "ink"),
        line(generations, best["SMAPE"].cum_min(), "Best so far"),
        x=Axis("Generation", tick=1),
        y=_SMAPE,
    )
    return Figure(f"The swarm at {station}", chart, f"It chose {spell(swarm.best)}", small)


def _stacked(by_station: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(table.select(pl.lit(name).alias("Station"), pl.all()) for name, table in by_station.items())
