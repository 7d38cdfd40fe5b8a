"""From readings to the grid that a model is trained on: its step, its targets and its inputs."""

from datetime import timedelta

import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import DAY, format_duration
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.quality.faults import Faults
from airahead.data.quality.revisions import Revisions
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.application import OF_TRAINING_DATA
from airahead.models.coarse import without_coarse
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.models.outside import outside_steps, with_outside
from airahead.models.surroundings import Surroundings
from airahead.records import record
from airahead.training.statistics import lowest_autocorrelation
from airahead.training.variables import choose_inputs, choose_targets, measured_at

_FEWEST_STEPS = 24


@record(eq=False)
class Grids:
    """All that training needs of the readings, in a fifth of their memory."""

    panel: Panel
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    outside: dict[str, timedelta]
    forecast: list[str]
    """The stations that are to be forecast."""
    surroundings: Surroundings
    places: dict[str, Station]
    days: float
    autocorrelation: tuple[float, ...]
    is_pretrained: bool
    source: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, readings: Readings, model: Recipe, options: ModelOptions) -> "Grids":
        options.check_stations(readings)
        targets = choose_targets(readings, options)
        series = cadences(readings)
        asked = series.filter(pl.col("station").is_in(options.at)) if options.at else series
        step = options.step or default_step(readings, asked, targets)
        leads = options.leads(step)
        regular = without_coarse(
            readings.with_notes(), series, step, targets, options.at, "Give a longer --step, or none."
        )
        notes = list(regular.notes)

        stamps = regular.stamps(targets, options.at)
        panel = grid(regular, step, [name for name in targets if options.targets or name in regular.variables], stamps)
        is_pretrained = all(member.start_for(targets, options.inputs) for member in model.members)
        needed = min(steps_needed(leads), max(2, DAY // step)) if is_pretrained else steps_needed(leads)
        targets = _with_enough_history(panel.at(options.at), leads, needed, options, readings.source, notes)
        # What was measured after the last target is the future of a forecast from there.
        steps = int(panel.at(options.at).select(targets).measured_steps()[-1]) + 1
        # A fault is no more to be learned than to be read, so in training it counts as unmeasured.
        faults = Faults.of(regular, readings.rooms)
        notes += [OF_TRAINING_DATA + note for note in (*readings.notes, *faults.notes)]
        panel = Revisions.of(panel.select(targets).between(0, steps), faults).settled
        surroundings = Surroundings.of(readings, panel, _least_correlation(model))
        target_panel = panel.at(options.at)

        forecast = [name for name, has in zip(panel.stations, target_panel.any_measured(0, 2), strict=True) if has]
        days, autocorrelation = len(target_panel.measured_steps()) / (DAY // step), lowest_autocorrelation(target_panel)
        # A large network has no room for each series twice.
        del panel, target_panel
        outside = outside_steps(readings, series, step, forecast)
        left_out = set.intersection(*(set(member.leaves_out) for member in model.members))
        inputs = choose_inputs(measured_at(regular, forecast), outside, targets, left_out, options, readings.source)
        # A target is never filled in from elsewhere.
        outside = {name: outside[name] for name in inputs if name in outside and name not in targets}
        panel = grid(regular, step, tuple(dict.fromkeys(targets + inputs)), stamps).between(0, steps)
        panel = Revisions.of(panel, faults).settled
        panel = with_outside(panel, readings, readings, surroundings.places, outside)
        measured = panel.at(forecast).any_measured(0, 1)
        inputs = tuple(name for name in inputs if measured[panel.variables.index(name)]) or targets
        panel = panel.select(tuple(dict.fromkeys(targets + inputs)))
        return cls(
            panel,
            targets,
            inputs,
            {name: outside[name] for name in inputs if name in outside},
            forecast,
            surroundings,
            readings.places,
            days,
            autocorrelation,
            is_pretrained,
            readings.source,
            tuple(notes),
        )


def steps_needed(leads: int) -> int:
    return max(round(1.5 * leads), _FEWEST_STEPS)


def _least_correlation(model: Recipe) -> float:
    return min(float(member.settings.get("neighbour_correlation", 0)) for member in model.members)


def _with_enough_history(
    panel: Panel, leads: int, needed: int, options: ModelOptions, source: str, notes: list[str]
) -> tuple[str, ...]:
    """A default target with fewer measured steps than are `needed` is left out."""
    targets = panel.variables
    counts = dict(zip(targets, panel.any_measured(1).sum(axis=0), strict=True))
    short = [name for name in targets if counts[name] < needed]
    step = panel.timeline.step
    if short and (options.targets or len(short) == len(targets)):
        longest = max(short, key=counts.__getitem__)
        shorten = (
            ", or a shorter --horizon" if counts[longest] >= _FEWEST_STEPS and needed == steps_needed(leads) else ""
        )
        raise InputError(
            f"{source}: too little history. {longest} has {counts[longest]:,} complete steps of "
            f"{format_duration(step)} to train on, and a horizon of {format_duration(leads * step)} needs "
            f"{needed:,}. Give more readings{shorten}."
        )
    if short:
        notes.append(f"Not forecast, with fewer than {needed:,} steps to train on: {listed(short)}.")
    return tuple(name for name in targets if name not in short)
