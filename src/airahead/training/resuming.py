"""A trained model brought up to date: training goes on from its weights, on readings that include newer ones."""

from dataclasses import replace

import polars as pl

from airahead.data.durations import format_duration
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.execution import Executor
from airahead.extras import lacking
from airahead.graph.graphs import Graph
from airahead.models.application import Application
from airahead.models.cases import Cases, weather_that_came
from airahead.models.catalogue import find_model
from airahead.models.forecaster import Forecaster
from airahead.models.model import Recipe
from airahead.models.networks import Network
from airahead.models.options import ModelOptions
from airahead.models.regions import RegionalGraph
from airahead.progress import Progress
from airahead.threads import one_thread
from airahead.training.fitting import combine, fit, fit_drafts
from airahead.training.grids import steps_needed
from airahead.training.history import History, calendar_of
from airahead.training.learning import copies
from airahead.training.split import split


@one_thread()
def resume(
    earlier: Forecaster,
    readings: Readings,
    options: ModelOptions,
    weather: pl.DataFrame | None,
    progress: Progress,
    executor: Executor,
) -> Forecaster:
    """It keeps its step, horizon, variables and neighbours. `options.settings` are those that it was trained with."""
    if isinstance(earlier.graph, RegionalGraph):
        raise InputError(f"--resume {earlier.source}: a model in regions cannot be updated. Train it anew.")
    layout, model = earlier.layout, find_model(earlier.name).with_settings(options.settings)
    for name, given in (("targets", options.targets), ("at", options.at), ("step", options.step)):
        if given not in (None, getattr(layout, name)):
            raise InputError(
                f"--resume {earlier.source}: an update cannot change --{name}. Leave it out, or train anew."
            )
    if options.leads(layout.step, earlier.horizon) != layout.leads:
        raise InputError(f"--resume {earlier.source}: an update cannot change --horizon. Leave it out, or train anew.")
    if not _has_learned(earlier, model):
        kept = replace(options, targets=layout.targets, at=layout.at, step=layout.step, horizon=earlier.horizon)
        return fit(readings, model, kept, weather, progress, executor)
    if "holidays" in options.settings and calendar_of(model, earlier.timezone) != layout.holidays:
        raise InputError(
            f"--resume {earlier.source}: an update cannot change --set holidays. Leave it out, or train anew."
        )
    if not all(member.is_installed for member in model.members):
        raise InputError(lacking(f"Updating {earlier.source}", "train"))
    progress("Preparing", 0)
    history = _continued(earlier, readings, options, weather)
    drafts, notes = fit_drafts(history, model.members, options.seed, progress, earlier.graph, executor)
    progress("Calibrating", 0)
    updated = combine(history, model, drafts, options.seed)
    progress("Calibrating", 1)
    return replace(updated, notes=(*updated.notes, *notes))


def _has_learned(earlier: Forecaster, model: Recipe) -> bool:
    """Whether the file holds more than the shipped weights. All of them must have a place in the model."""
    layout, shipped, trained = earlier.layout, 0, 0

    def weights_of(network: Network) -> int:
        return sum(map(len, copies(Graph.of(forecast=network.forecast), earlier.graph)))

    for member in model.members:
        built = member.build(layout)
        if not isinstance(built, Network):
            raise InputError(
                f"--resume {earlier.source}: {member.name} is not a network, so it has nothing to go on from. "
                "Train it anew on all the readings."
            )
        if start := member.start_for(layout.targets, layout.inputs):
            shipped += weights_of(start.as_shipped(layout))
            trained += weights_of(start.adaptable(layout))
        trained += weights_of(built) * (member.fitted_by == "jax")
    if shipped + trained < len(earlier.graph.weights):
        raise InputError(
            f"--resume {earlier.source}: its weights do not fit {model.name} as it is now. Give the --set values that "
            "it was trained with; if it comes from an older release, train anew."
        )
    return trained > 0


def _continued(earlier: Forecaster, readings: Readings, options: ModelOptions, weather: pl.DataFrame | None) -> History:
    layout = earlier.layout
    applied = Application.of(earlier, readings, options, readings)
    panel = applied.revisions.settled if applied.revisions else applied.panel
    panel = panel.between(0, int(applied.measured.measured_steps().max(initial=0)) + 1)
    targets = panel.select(layout.targets).at(layout.at)
    last_seen = pl.Series([earlier.trained_until - layout.step]).cast(readings.table.schema["time"])
    unseen = int(panel.timeline.indices(last_seen)[0]) + 1
    new, needed = int((targets.measured_steps() >= unseen).sum()), steps_needed(layout.leads)
    if new < needed:
        raise InputError(
            f"{readings.source}: {new:,} complete steps of {format_duration(layout.step)} come after "
            f"{readings.spell(earlier.trained_until)}, where the training of {earlier.source} ended, and an update "
            f"needs {needed:,}. Give more readings."
        )
    issued = applied.issued_weather(weather) if weather is not None and layout.weather else None
    hindsight = weather_that_came(panel, layout, applied.surroundings) if layout.weather else None
    cases = Cases.of(panel, layout, applied.surroundings, issued)._replace(hindsight=hindsight)
    return History(targets, layout, applied.surroundings, *split(targets, cases, layout, unseen), ()).checked(
        readings.source
    )
