"""What held-back time says of a fitted model: where it falls back, how wide its intervals are, and its skill."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.forecasts import Skill
from airahead.data.panel import Floats, Panel
from airahead.data.quantiles import scores_of, to_roots
from airahead.graph.graphs import Graph
from airahead.models import series
from airahead.models.batches import run
from airahead.models.calibration import Draft, fit_stretch
from airahead.models.cases import Batch
from airahead.models.copula import fit_dependence
from airahead.models.layout import Layout
from airahead.training.perturbing import forecast_weather
from airahead.training.split import Part

_MOST_CASES = 3000
_MOST_VALUES = 1_500_000


@dataclass(frozen=True)
class Validated:
    graph: Graph
    dependence: Dependence
    skill: tuple[Skill, ...]
    notes: tuple[str, ...]


def validate(
    draft: Draft, fallbacks: Mapping[str, Draft], layout: Layout, targets: Panel, held: Part, seed: int
) -> Validated:
    random = np.random.default_rng(seed)
    held = held.sample(min(_MOST_CASES, _MOST_VALUES // (layout.leads * len(layout.targets)) + 100), random)
    origins, position = np.unique(held.origins, return_inverse=True)
    persistence = targets.latest(origins)[position, held.stations][:, None]
    future = series.observed(layout)
    truth = run(Graph.of(values=future.values, mask=future.mask), held.cases, held.origins, held.stations)
    observed = np.where((truth["mask"] > 0) & ~np.isnan(persistence), truth["values"], np.nan)
    counts = (~np.isnan(observed)).sum(axis=(0, 1))

    def mae(forecast: Floats) -> Floats:
        errors: Floats = np.nansum(np.abs(forecast - observed), axis=(0, 1), dtype=float) / counts.clip(1)
        return errors

    def predict(model: Draft, with_weather: bool = False) -> Batch:
        graph = Graph.of(median=model.median, offsets=model.offsets)
        if not with_weather:
            return run(graph, held.cases._replace(weather=None, hindsight=None), held.origins, held.stations)
        return run(graph, held.cases, held.origins, held.stations, lambda b: forecast_weather(b, layout, random))

    def errors_of(outputs: Batch) -> Floats:
        return to_roots(observed, layout.targets) - to_roots(outputs["median"], layout.targets)

    notes: list[str] = []
    outputs = predict(draft)
    lost = mae(outputs["median"]) > mae(persistence)
    if fallbacks and lost.any():
        draft = _fall_back(draft, fallbacks, lost, lambda model: mae(predict(model)["median"]), layout, notes)
        outputs = predict(draft)

    errors = errors_of(outputs)
    stretch, with_weather = fit_stretch(errors, outputs["offsets"], held.days), None
    if "weather" in Graph.of(median=draft.median).inputs:
        informed = predict(draft, with_weather=True)
        with_weather = fit_stretch(errors_of(informed), informed["offsets"], held.days)
    offsets = np.sort((outputs["offsets"] * stretch).swapaxes(2, 3))
    skill = zip(layout.targets, counts.tolist(), mae(outputs["median"]).tolist(), mae(persistence).tolist(), strict=True)
    return Validated(
        Graph.of(**draft.calibrated(layout, stretch, with_weather)),
        fit_dependence(scores_of(errors, offsets)),
        tuple(Skill(*row) for row in skill if row[1]),
        tuple(notes),
    )


def _fall_back(
    draft: Draft,
    fallbacks: Mapping[str, Draft],
    lost: np.typing.NDArray[np.bool_],
    mae: Callable[[Draft], Floats],
    layout: Layout,
    notes: list[str],
) -> Draft:
    best = np.argmin([mae(model) for model in (draft, *fallbacks.values())], axis=0)
    for rank, (name, fallback) in enumerate(fallbacks.items(), start=1):
        chosen = lost & (best == rank)
        if chosen.any():
            draft = draft.unless(chosen, fallback)
            names = ", ".join(np.array(layout.targets)[chosen])
            notes.append(f"For {names} the network lost to persistence on held-back time, so {name} stands in.")
    return draft
