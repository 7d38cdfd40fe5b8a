"""Readings in, a calibrated Forecaster out."""

import copyreg
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import Diverged, InputError
from airahead.execution import IN_TURN, Executor, Shared
from airahead.extras import lacking
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.calibration import Draft
from airahead.models.forecaster import Forecaster
from airahead.models.model import Ensemble, Model, Recipe
from airahead.models.networks import Network
from airahead.models.options import ModelOptions
from airahead.models.ridge import Ridge
from airahead.models.trees import Trees
from airahead.progress import Progress, silent
from airahead.records import record
from airahead.threads import one_thread
from airahead.training.grids import Grids
from airahead.training.history import History
from airahead.training.learning import learned
from airahead.training.least_squares import solve
from airahead.training.transfer import transfer
from airahead.training.trees import grow
from airahead.training.validation import Validation


@one_thread()
def fit(
    readings: Readings | Grids,
    model: Recipe,
    options: ModelOptions,
    weather: pl.DataFrame | None = None,
    progress: Progress = silent,
    executor: Executor = IN_TURN,
) -> Forecaster:
    """Fit on most of the readings; stop, choose and calibrate on the rest."""
    model = model.with_settings(options.settings)
    check_installed(model)
    progress("Preparing", 0)
    history = History.of(readings, model, options, weather)
    check_installed(model, history.layout.targets, history.layout.inputs)
    drafts, notes = fit_drafts(history, model.members, options.seed, progress, executor=executor)
    progress("Calibrating", 0)
    forecaster = combine(history, model, drafts, options.seed)
    progress("Calibrating", 1)
    return replace(forecaster, notes=(*forecaster.notes, *notes))


def combine(history: History, model: Recipe, drafts: Mapping[str, Draft], seed: int) -> Forecaster:
    """Finish a model from its members' drafts, after backward elimination if it is an ensemble that asks for that."""
    validation = Validation(history, seed)
    if not (isinstance(model, Ensemble) and model.eliminate):
        return finish(history, validation, model, drafts.values())
    kept = validation.eliminate(drafts)
    forecaster = finish(history, validation, model, (drafts[name] for name in kept))
    note = f"Backward elimination kept {len(kept)} of {len(drafts)} members: {listed(kept, 16)}."
    return replace(forecaster, notes=(*forecaster.notes, note))


def check_installed(model: Recipe, targets: Collection[str] = (), inputs: Collection[str] | None = None) -> None:
    if not all(member.is_installed or member.start_for(targets, inputs) for member in model.members):
        raise InputError(lacking(f"Training {model.name}", "train") + " Or use --model ridge.")


def fit_drafts(
    history: History,
    models: tuple[Model, ...],
    seed: int,
    progress: Progress = silent,
    earlier: Graph | None = None,
    executor: Executor = IN_TURN,
) -> tuple[dict[str, Draft], list[str]]:
    """Each model's forecast before calibration, by name, and a note of any that diverged while others did not."""
    # One that does not fit is refused before any is trained.
    for model in models[1:]:
        _ = model.build(history.layout), model.schedule
    drafting = _Drafting(history, earlier, seed)
    results = executor.map({model.name: partial(drafting.attempt, model) for model in models}, "Training", progress)
    sound = {name: result for name, result in results.items() if not isinstance(result, Diverged)}
    if not sound:
        name, error = results.popitem()
        raise Diverged(f"--model {name}: {error}. Lower --set rate, or change its activation.")
    notes = [note for _, remarks in sound.values() for note in remarks]
    if diverged := [name for name in results if name not in sound]:
        notes.append(f"Left out, as their training diverged: {listed(diverged)}.")
    return {name: draft for name, (draft, _) in sound.items()}, notes


def finish(history: History, validation: Validation, model: Recipe, drafts: Iterable[Draft]) -> Forecaster:
    """The mean of these drafts, calibrated, with the model's fallbacks standing in where it loses to persistence."""
    layout = history.layout
    fallbacks = {
        fallback.__name__: Draft.of(layout, tensor)
        for fallback in model.fallbacks
        if isinstance(tensor := fallback(layout), Tensor) and set(layout.targets) <= set(layout.inputs)
    }
    validated = validation.calibrate(Draft.mean_of(list(drafts)), fallbacks)
    return Forecaster(
        model.name,
        layout,
        validated.graph,
        validated.dependence,
        history.surroundings,
        history.targets.timeline.timezone,
        history.targets.timeline.time(len(history.targets)),
        validated.skill,
        history.notes + validated.notes,
    )


@record(eq=False)
class _Drafting(Shared):
    history: History
    earlier: Graph | None
    seed: int

    def attempt(self, model: Model, progress: Progress) -> tuple[Draft, list[str]] | Diverged:
        try:
            return _drafted(model, self.history, self.earlier, self.seed, progress)
        except Diverged as error:
            return error


def _drafted(
    model: Model, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> tuple[Draft, list[str]]:
    layout = history.layout
    plan, _ = model.build(layout), model.schedule
    if isinstance(plan, Ridge):
        forecast = solve(plan, history.fitted, history.held, np.random.default_rng(seed))
    elif isinstance(plan, Trees):
        forecast = grow(plan, history.fitted, seed)
    elif not isinstance(plan, Network):
        forecast = plan
    elif model.fitted_by == "numpy":
        forecast = plan.forecast
    elif start := model.start_for(layout.targets, layout.inputs):
        return transfer(model, start, plan, history, earlier, seed, progress)
    else:
        forecast = learned(plan, model.schedule_for(history.horizons), history, earlier, seed, progress)
    return Draft.of(layout, forecast), []


def _unflattened(graph: Graph, is_point: NDArray[np.bool_], trial: Draft | None) -> Draft:
    return Draft(**graph.tensors(), is_point=is_point, trial=trial)


# Tensors nest too deeply for pickle, so a draft comes back from another process as a graph.
copyreg.pickle(Draft, lambda d: (_unflattened, (Graph.of(median=d.median, offsets=d.offsets), d.is_point, d.trial)))
