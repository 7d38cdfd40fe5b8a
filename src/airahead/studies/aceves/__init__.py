"""Aceves-Fernández et al.: bagged convolutional networks for the next hour's PM10 in Mexico City."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from typing import NamedTuple

import polars as pl

from airahead.data.durations import HOUR
from airahead.data.variables import describe
from airahead.models.catalogue import find_model
from airahead.models.papers.aceves import ACTIVATIONS
from airahead.report.findings import Comparison, Findings
from airahead.report.wording import counted, fixed, listed
from airahead.studies.aceves import tables
from airahead.studies.aceves.bagging import Bench, Variant, held_back_error, mean_score
from airahead.studies.aceves.station import TEST_FROM, ZONE, read_station
from airahead.studies.lab import Lab
from airahead.studies.needs import SIMAT
from airahead.studies.protocols import Data, interpolated
from airahead.studies.recipes import Study
from airahead.studies.trials import Outcome

# The paper's RMSE on Januaries: of each architecture's best network, and of its ensemble.
_PUBLISHED = {
    "mlp": (19.716, 19.7213),
    "cnn1d": (19.3736, 19.0053),
    "cnn1d-2": (19.3009, 18.9024),
    "cnn2d": (19.2497, 18.7697),
}
_PUBLISHED_FINAL = {"January": 18.6875, "all months": 14.9469}
_PUBLISHED_MAE = 10.9
_MONTH = pl.col("time").dt.convert_time_zone(ZONE).dt.month()


class Plan(NamedTuple):
    variants: tuple[Variant, ...]
    runs: int
    steps: int
    """The most updates for a network of one month. The paper gives no number of epochs."""
    year_steps: int
    months: tuple[int, ...]


def variants(architecture: str, activations: Sequence[str] = ACTIVATIONS, **sizes: Sequence[int]) -> list[Variant]:
    """Without `sizes`, the paper's whole grid."""
    space = find_model(f"aceves/{architecture}").space
    sizes = sizes or {name: values for name, values in space.items() if name != "activation"}
    shapes = [tuple(zip(sizes, shape, strict=True)) for shape in product(*sizes.values())]
    return [Variant(architecture, activation, shape) for shape in shapes for activation in activations]


_YEAR = tuple(range(1, 13))
_QUICK = Plan(
    (
        *variants("mlp", ACTIVATIONS[:2], units=(10,)),
        *variants("cnn1d", ACTIVATIONS[:2], kernel=(2,)),
        *variants("cnn1d-2", ACTIVATIONS[:1], kernel=(2,), kernel2=(2,)),
        *variants("cnn2d", ACTIVATIONS[:1], kernel=(10,), across=(2,)),
    ),
    runs=1,
    steps=1_000,
    year_steps=1_000,
    months=(1, 8),
)
# Sizes that the paper names among its best.
_STANDARD = Plan(
    (
        *variants("mlp", units=(10, 20)),
        *variants("cnn1d", kernel=(2, 6)),
        *variants("cnn1d-2", kernel=(2,), kernel2=(2, 4)),
        *variants("cnn2d", kernel=(20,), across=(3,)),
    ),
    runs=3,
    steps=4_000,
    year_steps=8_000,
    months=_YEAR,
)
_PAPER = Plan(tuple(chain(*map(variants, _PUBLISHED))), runs=3, steps=20_000, year_steps=100_000, months=_YEAR)


def run(lab: Lab) -> Findings:
    return findings(lab, read_station(lab), lab.budget.pick(quick=_QUICK, standard=_STANDARD, paper=_PAPER))


def findings(lab: Lab, measured: Data, plan: Plan) -> Findings:
    filled = interpolated(measured, HOUR)
    january, real_january = (Bench(lab, data.where(_MONTH == 1), plan.steps, plan.runs) for data in (filled, measured))
    year, real_year = (Bench(lab, data, plan.year_steps, plan.runs) for data in (filled, measured))

    singles = january.singles(plan.variants, "Januaries")
    families = {v.architecture: [w for w in singles if w.architecture == v.architecture] for v in singles}
    best = {name: min(family, key=lambda v: held_back_error(singles[v])) for name, family in families.items()}
    teams = {name: january.eliminated([family] * plan.runs) for name, family in families.items()}
    bagged = {name: january.ensembles(team) for name, team in teams.items()}
    finalists = [list(chain(*run)) for run in zip(*teams.values(), strict=True)]
    chosen = january.eliminated(finalists)
    final = {"January": january.ensembles(chosen), "all months": year.ensembles(chosen, "All months")}

    honest = {"January": real_january, "all months": real_year}
    scratch = "auto[pretrained=false]"  # The pretrained weights have seen this test period.
    autos = lab.run({span: bench.trial(plan.variants[0]).baseline(scratch) for span, bench in honest.items()}, "auto")
    real_best = real_january.singles(best.values(), "Leak-free")
    real_final = {span: bench.ensembles(chosen, "Leak-free") for span, bench in honest.items()}
    headline = [
        *(
            _compared(f"RMSE, best {name}, January", _PUBLISHED[name][0], singles[v], real_best[v], autos["January"])
            for name, v in best.items()
        ),
        *(
            _compared(f"RMSE, final ensemble, {span}", theirs, final[span], real_final[span], autos[span])
            for span, theirs in _PUBLISHED_FINAL.items()
        ),
        _compared(
            "MAE, final ensemble, all months",
            _PUBLISHED_MAE,
            final["all months"],
            real_final["all months"],
            autos["all months"],
            measure="mae",
        ),
    ]

    plain = plan.variants[0]
    monthly = {month: replace(january, data=filled.where(_MONTH.eq(month))) for month in plan.months} | {0: year}
    by_month = lab.run({month: bench.trial(plain) for month, bench in monthly.items()}, "Months")
    year_in_january = [done if done.failure else done.where(_MONTH == 1) for done in final["all months"]]
    across = {
        "Mean of the architectures’ members, January": [singles[v][n] for n, run in enumerate(finalists) for v in run],
        "Ensemble of them all, January": january.ensembles(finalists),
        "Final ensemble, January": final["January"],
        "Final ensemble, fitted on all months, tested on January": year_in_january,
        "Final ensemble, all months": final["all months"],
    }
    boxed = bagged | {f"Final, {span}": runs for span, runs in final.items()}
    sections = [
        tables.final(across, chosen, boxed, filled.leak),
        *(
            tables.architecture(name, {v: singles[v] for v in family}, teams[name], bagged[name], filled.leak)
            for name, family in families.items()
        ),
        tables.months(by_month, plain, filled.leak),
        tables.readings(measured),
    ]
    gains = {f"the {name} ensemble": (runs, _PUBLISHED[name][1]) for name, runs in bagged.items()}
    gains["the final one"] = final["January"], _PUBLISHED_FINAL["January"]
    notes = [_gains(singles[best["mlp"]], gains), _seasons(final["all months"], year_in_january), *_choices(measured)]
    return Findings(headline, sections, _left_out(plan), notes)


def _compared(
    name: str, theirs: float, its: Sequence[Outcome], free: Sequence[Outcome], auto: Outcome, measure: str = "rmse"
) -> Comparison:
    ours = mean_score(its, measure), mean_score(free, measure)
    return Comparison(name, theirs, *ours, auto.persistence.score(measure), auto.score(measure))


def _gains(mlp: Sequence[Outcome], ensembles: Mapping[str, tuple[Sequence[Outcome], float]]) -> str:
    def gain(rmse: float | None, base: float | None) -> str:
        return fixed(100 * (1 - rmse / base) if rmse and base else None, 1)

    gains = (
        f"{gain(mean_score(runs, 'rmse'), mean_score(mlp, 'rmse'))} % for {name} "
        f"(the paper: {gain(theirs, _PUBLISHED['mlp'][0])})"
        for name, (runs, theirs) in ensembles.items()
    )
    return f"On Januaries, the gain in RMSE over the best MLP is {listed(gains)}."


def _seasons(year: Sequence[Outcome], in_january: Sequence[Outcome]) -> str:
    whole, part = (fixed(mean_score(runs, "rmse"), 2) for runs in (year, in_january))
    return (
        "The paper's gain of 24.2 % sets all months against Januaries. Here one and the same ensemble has RMSE "
        f"{whole} on all months and {part} on their Januaries."
    )


def _choices(measured: Data) -> list[str]:
    readings = measured.readings
    return [
        "The paper names no station, variables, window or test period, and errors differ widely between stations, so "
        f"compare gains and not levels. Here the most complete are {readings.stations[0]} and "
        f"{listed(describe(name).label for name in readings.variables)}. The window is 50 hours, the readings start "
        f"in {readings.span[0].year} and the test on {TEST_FROM}.",
        "The paper does not say how it fills gaps; its protocol here interpolates them. It seems to choose networks "
        "and members on its test data; here held-back training time chooses, and the leak-free column refits those.",
    ]


def _left_out(plan: Plan) -> list[str]:
    lines = {
        f"{len(_PAPER.variants) - len(plan.variants)} of the grid's {len(_PAPER.variants)} networks.": (
            plan.variants != _PAPER.variants
        ),
        f"{counted(_PAPER.runs - plan.runs, 'run')} of each network's {_PAPER.runs}.": plan.runs < _PAPER.runs,
        f"The networks for {12 - len(plan.months)} of the months.": plan.months != _YEAR,
        f"Training beyond {plan.steps:,} updates on one month and {plan.year_steps:,} on all.": plan != _PAPER,
    }
    return [line for line, applies in lines.items() if applies]


STUDY = Study("Bagged convolutional networks for PM10 in Mexico City", "Aceves-Fernández et al.", (SIMAT,), run)
