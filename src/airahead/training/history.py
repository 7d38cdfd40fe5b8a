"""From readings to a training history: its step, its Layout, and its cases, split for fitting and for holding back."""

from dataclasses import replace

import numpy as np
import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import DAY, format_duration
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.public_holidays import calendar_for
from airahead.data.quality.faults import Faults
from airahead.data.quality.revisions import Revisions
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.application import OF_TRAINING_DATA
from airahead.models.cases import Cases
from airahead.models.coarse import without_coarse
from airahead.models.layout import Layout
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.models.outside import outside_steps, with_outside
from airahead.models.surroundings import Surroundings
from airahead.records import record
from airahead.training.split import Part, part, split
from airahead.training.statistics import lowest_autocorrelation, scale_of, statistics_of
from airahead.training.variables import choose_inputs, choose_targets, measured_at
from airahead.training.weather import training_weather

_FEWEST_STEPS = 24
_TUNED_AFTER_DAYS, _TUNED_AFTER_STEPS, _TUNED_AFTER_HORIZONS = 28, 200, 4


@record
class History:
    targets: Panel
    layout: Layout
    surroundings: Surroundings
    fitted: Part
    held: Part
    notes: tuple[str, ...]
    expects_weather: bool = True

    @property
    def is_split(self) -> bool:
        """If not, nothing is to be fitted, and the whole history calibrates the pretrained weights."""
        return self.fitted is not self.held

    @property
    def whole(self) -> Part:
        """The fitted and the held-back cases together."""
        cases = self.fitted.cases._replace(observed=np.fmax(self.fitted.cases.observed, self.held.cases.observed))
        return part(self.targets, cases, self.layout, np.ones(len(self.targets), bool))

    @property
    def horizons(self) -> float:
        """How many fitted cases there are whose targets do not overlap."""
        return len(self.fitted.origins) / self.layout.leads

    @classmethod
    def of(cls, readings: Readings, model: Recipe, options: ModelOptions, weather: pl.DataFrame | None) -> "History":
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
        # A large network has no room for each series twice, here or once the cases are made.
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
        own = panel.at(forecast)

        issued, hindsight, weather_scales = training_weather(
            own, targets, leads, surroundings, readings.places, weather
        )
        neighbours = max(len(surroundings.neighbours.get(name, ())) for name in forecast)
        scales = {
            name: scale_of(name, values)
            for name, values in zip(own.variables, np.moveaxis(own.values, 2, 0), strict=True)
        }
        layout = Layout(
            step,
            leads,
            targets,
            inputs,
            scales,
            statistics_of(own, targets),
            days=days,
            neighbours=neighbours if set(targets) <= set(inputs) else 0,
            weather=weather_scales,
            outside={name: outside[name] for name in inputs if name in outside},
            autocorrelation=autocorrelation,
            at=options.at,
            holidays=calendar_of(model, panel.timeline.timezone),
        )
        if unread := [name for name in targets if name not in inputs]:
            notes.append(f"The past of {listed(unread)} is not among the --inputs, so the model does not see it.")
        cases = Cases.of(panel, layout, surroundings, issued)._replace(hindsight=hindsight)
        target_panel = replace(panel, values=cases.targets.swapaxes(0, 1), variables=targets).at(options.at)
        del panel, own
        if is_pretrained and not _is_tuned(model, layout):
            fitted = held = part(target_panel, cases, layout, np.ones(len(target_panel), bool))
        else:
            fitted, held = split(target_panel, cases, layout)
        history = cls(target_panel, layout, surroundings, fitted, held, tuple(notes), options.expects_weather)
        return history.checked(readings.source)

    def checked(self, source: str) -> "History":
        if not len(self.fitted.origins) or not len(self.held.origins):
            raise InputError(
                f"{source}: the readings are too far apart to learn what follows from what. "
                "Give more of them, or a longer --step."
            )
        return self


def steps_needed(leads: int) -> int:
    return max(round(1.5 * leads), _FEWEST_STEPS)


def calendar_of(model: Recipe, timezone: str | None) -> str:
    """An ensemble's members share one clock, so a calendar that one of them names is that of all."""
    settings = {member.settings["holidays"] for member in model.members if member.start}
    named = settings - {"auto"} or settings
    if len(calendars := {calendar_for(setting, timezone) for setting in named}) > 1:
        raise InputError(f"--model {model.name}: its members share one calendar. Give them the same holidays.")
    return calendars.pop() if calendars else ""


def _is_tuned(model: Recipe, layout: Layout) -> bool:
    steps = max(_TUNED_AFTER_DAYS * layout.steps_per_day, _TUNED_AFTER_STEPS, _TUNED_AFTER_HORIZONS * layout.leads)
    can = any(member.fitted_by == "jax" and member.is_installed for member in model.members)
    return can and round(layout.days * layout.steps_per_day) >= steps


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
