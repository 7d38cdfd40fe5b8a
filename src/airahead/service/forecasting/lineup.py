"""Which model forecasts which station."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path

import polars as pl

from airahead.data.readings import Readings
from airahead.data.variables import OUTDOOR
from airahead.errors import InputError
from airahead.models.catalogue import find_model
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.service.core import Service
from airahead.service.forecasting.groups import Group, Members, is_for, targets_of
from airahead.service.forecasting.settings import ForecastSettings
from airahead.service.forecasting.shelf import Role, Shelf
from airahead.service.forecasting.weather import with_weather_if_it_serves
from airahead.service.interpreter import give_back
from airahead.service.store.database import Unwritable
from airahead.training.fitting import fit

log = logging.getLogger(__name__)

_STATIONS = ""
"""In an extent, beside the steps of each variable."""
_RELEASE = f" {version('airahead')}"
"""Likewise, so that an upgrade's pretrained network comes into service. No variable's name begins with a space."""
_GROWTH, _GROWTH_IF_LEFT_OUT = 1.5, 1.05


@dataclass(frozen=True)
class Duty:
    """One model and the stations that it forecasts."""

    name: str
    model: Forecaster
    number: int | None
    """On the shelf, where the user's own file is not."""
    members: Members

    @property
    def options(self) -> ModelOptions:
        targets = tuple(name for name in self.model.layout.targets if name in targets_of(self.members))
        return ModelOptions(targets=targets, at=tuple(self.members))

    @property
    def windows(self) -> dict[str, timedelta]:
        """How far back each variable is read: `pretrained` takes four weeks of its targets, one of the rest."""
        layout, nodes = self.model.layout, self.model.graph.nodes
        longest = self.model.graph.inputs.get("window", (0,))[0]
        steps = {name.removeprefix(OUTDOOR): 0 for name in layout.inputs} | dict.fromkeys(layout.targets, longest)
        for position, node in enumerate(nodes):
            if node.operation == "input" and node.attributes["name"] in ("window", "window_mask"):
                readers = [other for other in nodes if position in other.inputs]
                picks = [
                    one.attributes for one in readers if one.operation == "select" and one.attributes["axis"] == -1
                ]
                columns = {column for pick in picks for column in pick["indices"]}
                for column, name in enumerate(layout.inputs):
                    # An exported file does not show what it does with its inputs.
                    if column in columns or len(picks) < len(readers) or not readers:
                        variable = name.removeprefix(OUTDOOR)
                        steps[variable] = max(node.shape[0], steps[variable])
        return {name: count * layout.step for name, count in steps.items()}


@dataclass
class _Held:
    number: int | None
    model: Forecaster
    extent: dict[str, int]


class Lineup:
    """A group's retrained model serves its stations. Its first model serves any that measure something more."""

    def __init__(self, service: Service) -> None:
        self._service, self._settings = service, service.config.forecast
        self.shelf = Shelf(service.database)
        self.own, self._recipe = chosen_model(self._settings)
        named = f"{self.own.name} {self.own.trained_until}" if self.own else self._settings.model
        self.key = f"{named}, {self._settings.horizon}, {self._settings.targets}, {service.config.timezone}"
        """Of the settings that a model depends on. Those made under others stay on the shelf."""
        self._held: dict[tuple[str, Role], _Held] = {}
        self._unreadable: set[int] = set()

    def refresh(self) -> set[str]:
        """Take up what the shelf holds, and name the groups whose models changed."""
        entries = self.shelf.in_service(self.key)
        changed = {key for key, held in self._held.items() if held.number is not None and key not in entries}
        for key in changed:
            del self._held[key]
        for key, entry in entries.items():
            is_held = key in self._held and self._held[key].number in (entry.id, None)
            if is_held or entry.id in self._unreadable:
                continue
            try:
                self._held[key] = _Held(entry.id, self.shelf.load(entry.id), entry.extent)
                changed.add(key)
            except (InputError, OSError) as error:
                self._unreadable.add(entry.id)
                log.warning("The model of %s cannot be loaded, so another stands in: %s", entry.group, error)
        return {group for group, _ in changed}

    def duties(self, group: Group, members: Members, history: Callable[[], Readings]) -> list[Duty]:
        """Raises InputError while there is too little history for any model."""
        main = self._held.get((group.name, "retrained"))
        if main is None and self.own and self.own.layout.step == group.step and is_for(self.own, group.kind):
            main = _Held(None, self.own, {})
        known = set(main.model.layout.targets if main else ())
        first = None
        if not known.issuperset(targets_of(members)):
            try:
                first = self._first(group, members, history)
            except InputError:
                if main is None:
                    raise
        offered = set(first.model.layout.targets if first else ())
        moved = {name: own for name, own in members.items() if len(offered & set(own)) > len(known & set(own))}
        stayed = {name: own for name, own in members.items() if name not in moved and known & set(own)}
        parts = ((group.name, main, stayed), (group.name + "-new" * bool(stayed), first, moved))
        return [
            Duty(name, replace(held.model, source=name), held.number, served)
            for name, held, served in parts
            if held and served
        ]

    def _first(self, group: Group, members: Members, history: Callable[[], Readings]) -> _Held:
        """Fitted again whenever its history, its stations or its variables have grown enough, and after an upgrade.

        It learns nothing from past weather forecasts, and so is given none.
        """
        extent = _most_steps(members) | {_STATIONS: len(members), _RELEASE: 1}
        held = self._held.get((group.name, "first"))
        if held and not _has_grown(extent, held):
            return held
        give_back()
        try:
            model = fit_available(self._recipe, history(), None, members, self._settings.horizon, group.step)
        except InputError:
            if held is None:
                raise
            held.extent = extent
            return held
        give_back()
        try:
            number = self.shelf.add(group.name, "first", self.key, self._service.clock.now(), model, extent)
        except Unwritable as error:
            log.warning("%s It serves from memory.", error)
            number = None
        held = self._held[group.name, "first"] = _Held(number, model, extent)
        return held


def _most_steps(members: Members) -> dict[str, int]:
    return {name: max(own.get(name, 0) for own in members.values()) for name in targets_of(members)}


def _has_grown(extent: dict[str, int], held: _Held) -> bool:
    covered = (*held.model.layout.targets, _STATIONS)
    return any(
        count >= held.extent.get(name, 0) * (_GROWTH if name in covered else _GROWTH_IF_LEFT_OUT)
        for name, count in extent.items()
    )


def fit_available(
    recipe: Recipe,
    readings: Readings,
    weather: pl.DataFrame | None,
    members: Members,
    horizon: timedelta,
    step: timedelta,
) -> Forecaster:
    """For those of the members' targets that have enough history, as a new variable must not stop the others."""
    steps = _most_steps(members)
    at = tuple(name for name in members if name in readings.stations)
    while True:
        try:
            options = ModelOptions(tuple(steps), None, at, horizon, step)
            return with_weather_if_it_serves(partial(fit, readings, recipe, options), weather)
        except InputError:
            fewest = min(steps.values())
            if not (steps := {name: count for name, count in steps.items() if count > fewest}):
                raise


def cause_of(error: InputError) -> str:
    """Without its source, and the advice on command-line options."""
    cause = str(error).split(": ", 1)[-1].partition(" Give ")[0]
    return cause[0].upper() + cause[1:]


def chosen_model(settings: ForecastSettings) -> tuple[Forecaster | None, Recipe]:
    """The user's model file if there is one, and the model for the stations that it does not fit."""
    if isinstance(settings.model, Path):
        return load_model(settings.model), find_model(str(ForecastSettings().model))
    try:
        recipe = find_model(settings.model)
    except InputError as error:
        raise InputError(str(error).replace("--model", "forecast.model", 1)) from None
    if any(member.fitted_by != "numpy" for member in recipe.members):
        raise InputError(
            f"forecast.model: {settings.model} needs a training run. Name it as retraining.model, or give a file made "
            "by `airahead train`."
        )
    return None, recipe
