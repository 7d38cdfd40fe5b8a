"""IFCsAP: six pollutants 48 hours ahead, from an LSTM for each station that a particle swarm shapes."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import polars as pl

from airahead.data.durations import HOUR
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.errors import Diverged
from airahead.models.catalogue import CATALOGUE
from airahead.models.options import ModelOptions
from airahead.report.findings import Comparison, Findings
from airahead.report.wording import counted, fixed
from airahead.studies.ifcsap import sections
from airahead.studies.ifcsap.kdd import KDD, TEST_FROM, read_kdd, usable_stations
from airahead.studies.ifcsap.swarms import Swarm, daily_smape, fly
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data
from airahead.studies.recipes import Study
from airahead.studies.trials import CASE, Outcome, Trial
from airahead.training.search import Search
from airahead.training.space import Space, spell

_MODEL = CATALOGUE["ifcsap/pso-lstm"]
_OPTIONS = ModelOptions(horizon=48 * HOUR, step=HOUR)


class Plan(NamedTuple):
    stations: int | None
    """How many are forecast; None is all."""
    searched: int | None
    """How many of those get a swarm. The others take the settings of the first."""
    particles: int
    generations: int
    folds: int
    narrowed: Mapping[str, tuple[Any, ...]]
    """In place of the model's own values to try."""
    schedule: Mapping[str, int]
    auto: Mapping[str, int]
    """Its settings, where not the defaults."""

    @property
    def space(self) -> Space:
        return Space({**_MODEL.space, **self.narrowed})


_QUICK = Plan(
    3, 1, 3, 2, 3, {"layers": (1,), "units": (8, 16)}, {"steps": 300, "batch": 32}, {"steps": 200, "members": 1}
)
_STANDARD = Plan(None, 1, 5, 5, 10, {"layers": (1, 2), "units": (8, 16, 24, 32, 48)}, {"steps": 1000, "batch": 32}, {})
_PAPER = Plan(None, None, 10, 10, 10, {}, {"steps": 3000, "batch": 64}, {})


def run(lab: Lab) -> Findings:
    return findings(lab, read_kdd(lab), lab.budget.pick(quick=_QUICK, standard=_STANDARD, paper=_PAPER))


def findings(lab: Lab, data: Data, plan: Plan) -> Findings:
    search = Search("pso", plan.particles * plan.generations, plan.particles)
    usable = usable_stations(data)
    stations = usable[: plan.stations]
    own = {at: _alone(data, at).having(**plan.schedule) for at in stations}
    swarms = {at: fly(lab, own[at], plan.space, search, plan.folds, at) for at in stations[: plan.searched]}

    chosen = {at: trial.having(**swarms.get(at, swarms[stations[0]]).best) for at, trial in own.items()}
    network = data if stations == usable else data.where(pl.col("station").is_in(stations))
    done = lab.run({"auto": Trial(network, "auto", TEST_FROM, _OPTIONS).having(**plan.auto), **chosen}, "Testing")
    lstm, auto = _on_the_same_cases(Outcome.pooled(done[at] for at in stations), done["auto"])
    runs = {"LSTM": lstm, "Persistence": lstm.persistence, "auto": auto}

    def compared(name: str, cases: pl.Expr, in_folds: float | None = None) -> Comparison:
        leak_free, persistence, default = (daily_smape(outcome.where(cases)) for outcome in runs.values())
        return Comparison(f"Daily SMAPE %, {name}", None, in_folds, leak_free, persistence, default, 1)

    station, variable = pl.col("station"), pl.col("variable")
    headline = [
        compared(f"{counted(len(swarms), 'station')} with a swarm", station.is_in(swarms), _mean(swarms, "smape"))
    ]
    if len(swarms) < len(stations):
        headline.append(compared(counted(len(stations), "station"), station.is_in(stations)))
    headline += (compared(describe(name).label, variable == name) for name in data.readings.variables)
    silent = [name for name in data.readings.stations if name not in usable]
    return Findings(
        headline,
        [sections.searches(swarms), sections.on_test_data(runs)],
        _left_out(plan, len(usable), swarms),
        _notes(swarms, lstm, silent),
    )


def _alone(data: Data, station: str) -> Trial:
    return Trial(data.where(pl.col("station") == station), _MODEL.name, TEST_FROM, replace(_OPTIONS, at=(station,)))


def _on_the_same_cases(first: Outcome, second: Outcome) -> tuple[Outcome, Outcome]:
    if failure := first.failure or second.failure:
        raise Diverged(f"Nothing is left to compare on the test period. {failure}")
    one, other = (
        replace(own, cases=own.cases.join(beside.cases, list(CASE), "semi", maintain_order="left"))
        for own, beside in ((first, second), (second, first))
    )
    return one, other


def _mean(swarms: Mapping[str, Swarm], column: str) -> float:
    return fmean(value for swarm in swarms.values() for value in swarm.folds[column])


def _left_out(plan: Plan, usable: int, swarms: Mapping[str, Swarm]) -> list[str]:
    stations = min(plan.stations or usable, usable)
    first, swarm = next(iter(swarms.items()))
    dropped = (
        f"{name}={','.join(str(value) for value in _MODEL.space[name] if value not in kept)}"
        for name, kept in plan.narrowed.items()
    )
    lines = {
        f"{usable - stations} of the {usable} stations.": stations < usable,
        f"A swarm of their own at {counted(stations - len(swarms), 'station')}. They take what it chose at {first}, "
        f"the most complete before the test: {spell(swarm.best)}.": len(swarms) < stations,
        f"{_PAPER.folds - plan.folds} of the {_PAPER.folds} folds.": plan.folds < _PAPER.folds,
        f"Networks with {' or '.join(dropped)}.": bool(plan.narrowed),
        f"A swarm of {_PAPER.particles} particles over {_PAPER.generations} generations; this one has "
        f"{plan.particles} over {plan.generations}.": plan.particles < _PAPER.particles,
        f"Training with {spell(dict(_PAPER.schedule))}; here it is {spell(dict(plan.schedule))}.": plan != _PAPER,
        f"The full training of auto; here it has {spell(dict(plan.auto))}.": bool(plan.auto),
    }
    return [line for line, applies in lines.items() if applies]


def _notes(swarms: Mapping[str, Swarm], tested: Outcome, silent: list[str]) -> list[str]:
    days, cases = tested.cases["origin"].n_unique(), tested.score("cases")
    return [
        "No published figure could be confirmed: only the paper's abstract and appendix were at hand. The protocol is "
        "that of its authors' related papers; the window, the training and the swarm's size and ranges are ours.",
        "Its protocol is the best network's mean over the folds, where persistence has "
        f"{fixed(_mean(swarms, 'persistence'), 1)} %. The folds chain forwards, as shuffled ones would leak. They lie "
        "before the test period, so that column does not compare with the other three.",
        f"Those three are on the same {fixed(cases)} measured values, of {counted(days, 'daily forecast')} from "
        f"{TEST_FROM} on, which no swarm and no fit saw.",
        *([f"Not forecast, without readings on both sides of {TEST_FROM}: {listed(silent)}."] if silent else []),
    ]


STUDY = Study("An LSTM shaped by a particle swarm, for six pollutants over 48 hours", "IFCsAP", (KDD,), run)
