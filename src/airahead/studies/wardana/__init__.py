"""Wardana et al. (2021): twenty small networks for the next hour's PM2.5 at Beijing's twelve stations."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, TypeVar

import polars as pl

from airahead.data.durations import HOUR
from airahead.data.wording import listed
from airahead.exporting.formats import FORMATS
from airahead.extras import install_command, is_installed
from airahead.report.findings import Findings
from airahead.report.wording import fixed
from airahead.studies.beijing import BEIJING, POLLUTANTS, STATIONS, WEATHER, compared, hourly, next_hour, read_beijing
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data, forward_filled
from airahead.studies.recipes import Study
from airahead.studies.trials import Outcome, Trial
from airahead.studies.wardana import errors, published
from airahead.studies.wardana.correlations import correlations, look_back
from airahead.studies.wardana.quantisation import quantised

_K = TypeVar("_K")

_TEST_FROM = "2016-03-21"
_PROPOSED = "cnn-lstm-spatial"


class _Plan(NamedTuple):
    steps: int
    """The most updates for each network. The paper gives no number of epochs."""
    models: tuple[str, ...]
    stations: int
    """How many of them all the models are compared at."""
    quantised: int
    """How many of them the proposed model is exported at."""


_ALL = tuple(published.ARCHITECTURES)
_QUICK = _Plan(3_000, ("lstm", "cnn-lstm", _PROPOSED), 1, 1)
_STANDARD = _Plan(30_000, _ALL, 4, len(STATIONS))
_PAPER = _Plan(70_000, _ALL, len(STATIONS), len(STATIONS))


def run(lab: Lab) -> Findings:
    plan = lab.budget.pick(quick=_QUICK, standard=_STANDARD, paper=_PAPER)
    measured = read_beijing(lab, _TEST_FROM)
    filled = forward_filled(measured, HOUR)
    nodes = STATIONS[: plan.stations]

    def trial(model: str, station: str, data: Data = filled) -> Trial:
        return next_hour(data, f"wardana/{model}", _TEST_FROM, station).having(steps=plan.steps)

    own = {station: trial(_PROPOSED, station, measured) for station in STATIONS}
    honest = lab.run({"auto": next_hour(measured, "auto", _TEST_FROM), **own}, "Leak-free")
    pairs = [(_PROPOSED, at) for at in STATIONS] + [(model, at) for at in nodes for model in plan.models]
    grid = _as_the_paper(lab, {pair: trial(*pair) for pair in pairs}, "Its protocol")
    lstm = trial("lstm", STATIONS[0])
    ablation = _as_the_paper(lab, {names: _without(names, lstm) for names in published.ABLATION}, "Inputs")

    proposed = {station: grid[_PROPOSED, station] for station in STATIONS}
    runs = {
        "Its protocol": Outcome.pooled(proposed.values()),
        "Leak-free": Outcome.pooled(honest[station] for station in STATIONS),
        "Persistence": honest["auto"].persistence,
        "auto": honest["auto"],
    }
    panel = hourly(filled)
    test = panel.timeline.index(lstm.start)
    correlated, nearness = correlations(panel, hourly(measured), test)
    exported = {at: trial(_PROPOSED, at) for at in STATIONS[: plan.quantised] if not proposed[at].failure}
    sections = [
        errors.by_station(runs, filled.leak),
        errors.architectures({model: {at: grid[model, at] for at in nodes} for model in plan.models}, filled.leak),
        errors.ablation(ablation, filled.leak),
        errors.forecasts(proposed, filled.leak),
        *([quantised(lab, exported, proposed)] if exported and _has_litert() else []),
        correlated,
        look_back(panel, test),
    ]
    headline = [
        compared(f"{measure.upper()}, mean of the stations", fmean(theirs), runs.values(), measure)
        for measure, theirs in published.BY_STATION.items()
    ]
    return Findings(headline, sections, _left_out(plan), [nearness, *_notes(runs["Its protocol"])])


def _as_the_paper(lab: Lab, trials: Mapping[_K, Trial], stage: str) -> dict[_K, Outcome]:
    """It cuts its test windows from the test period alone, whose first hours are thus never targets."""
    return {
        key: done if done.failure else done.where(pl.col("time") >= trials[key].start + published.LOOK_BACK * HOUR)
        for key, done in lab.run(trials, stage).items()
    }


def _without(names: tuple[str, ...], trial: Trial) -> Trial:
    inputs = tuple(name for name in POLLUTANTS + WEATHER if name not in names)
    return replace(trial, options=replace(trial.options, inputs=inputs))


def _left_out(plan: _Plan) -> list[str]:
    lines = {
        f"{len(_ALL) - len(plan.models)} of the {len(_ALL)} architectures.": plan.models != _ALL,
        f"The other architectures at {listed(STATIONS[plan.stations :], 12)}.": plan.stations < len(STATIONS),
        f"Quantisation at {len(STATIONS) - plan.quantised} of the stations.": plan.quantised < len(STATIONS),
        f"Training beyond {plan.steps:,} updates; the paper budget allows {_PAPER.steps:,}.": plan.steps < _PAPER.steps,
    }
    return [line for line, applies in lines.items() if applies]


def _notes(its_protocol: Outcome) -> list[str]:
    rmse, mae = (fixed(its_protocol.persistence.score(measure, "station"), 2) for measure in errors.MEASURES)
    windows = fixed(its_protocol.score("cases", "station"))
    return [
        f"Its protocol scores {windows} windows at each station, on which persistence has RMSE {rmse} and MAE {mae}.",
        "The paper gives no epochs, batch size or learning rate. Here Adam runs at 0.001 on batches of 32, and stops "
        "on 15 % of the training period, which is held back from the fit.",
        *[f"Its quantisation tables need an extra: {install_command('export')}."] * (not _has_litert()),
    ]


def _has_litert() -> bool:
    return is_installed(*FORMATS["tflite"].needs)


STUDY = Study("A CNN-LSTM for the next hour’s PM2.5 on edge devices", "Wardana et al. (2021)", (BEIJING,), run)
