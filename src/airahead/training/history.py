"""A training history: its Layout, and its cases, split for fitting and for holding back."""

from dataclasses import replace

import numpy as np
import polars as pl

from airahead.data.panel import Panel
from airahead.data.public_holidays import calendar_for
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.cases import Cases
from airahead.models.layout import Layout
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.models.surroundings import Surroundings
from airahead.records import record
from airahead.training.grids import Grids
from airahead.training.split import Part, part, split
from airahead.training.statistics import scale_of, statistics_of
from airahead.training.weather import training_weather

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
    def of(
        cls, readings: Readings | Grids, model: Recipe, options: ModelOptions, weather: pl.DataFrame | None
    ) -> "History":
        grids = readings if isinstance(readings, Grids) else Grids.of(readings, model, options)
        panel, targets, inputs, surroundings = grids.panel, grids.targets, grids.inputs, grids.surroundings
        own, step, notes = panel.at(grids.forecast), panel.timeline.step, list(grids.notes)
        leads = options.leads(step)
        issued, hindsight, weather_scales = training_weather(own, targets, leads, surroundings, grids.places, weather)
        neighbours = max(len(surroundings.neighbours.get(name, ())) for name in grids.forecast)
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
            days=grids.days,
            neighbours=neighbours if set(targets) <= set(inputs) else 0,
            weather=weather_scales,
            outside=grids.outside,
            autocorrelation=grids.autocorrelation,
            at=options.at,
            holidays=calendar_of(model, panel.timeline.timezone),
        )
        if unread := [name for name in targets if name not in inputs]:
            notes.append(f"The past of {listed(unread)} is not among the --inputs, so the model does not see it.")
        cases = Cases.of(panel, layout, surroundings, issued)._replace(hindsight=hindsight)
        target_panel = replace(panel, values=cases.targets.swapaxes(0, 1), variables=targets).at(options.at)
        is_whole = grids.is_pretrained and not _is_tuned(model, layout)
        del grids, panel, own  # A large network has no room for each series twice.
        if is_whole:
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
