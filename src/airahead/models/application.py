"""A fitted model put to a set of readings: whether the two fit, and what the model then gets to see."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.cadence import cadences, too_coarse
from airahead.data.dependence import Dependence
from airahead.data.durations import format_duration
from airahead.data.gridding import grid
from airahead.data.panel import Floats, Panel
from airahead.data.quality.faults import Faults
from airahead.data.quality.revisions import Revisions
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.coarse import TOO_SELDOM, without_coarse
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.models.outside import with_outside
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, issued_runs
from airahead.progress import Progress
from airahead.records import record

OF_TRAINING_DATA = "Training data: "
"""Before those of a fit's notes that say nothing of a forecast from other readings."""


@record
class Application:
    model: Forecaster
    panel: Panel
    """As measured. It decides what is forecast and scored."""
    faults: Faults
    revisions: Revisions | None
    surroundings: Surroundings
    places: dict[str, Station]
    """The stations table, which may also say where a weather forecast's sites lie."""
    targets: tuple[str, ...]
    """With `leads`, the part of the model's output that was asked for."""
    leads: int
    at: tuple[str, ...] | None
    coarse: set[tuple[str, str]]
    """The series that were left out for their pace, by station and variable."""
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        model: Forecaster,
        readings: Readings,
        options: ModelOptions,
        judged: Readings,
        whole: Readings | None = None,
    ) -> "Application":
        """`judged` is the part of the readings from which their pace and their rooms may be told.

        `whole` has the older ones too, if `readings` are only the latest: a sensor may have stuck long ago.
        """
        layout = model.layout
        targets, leads = asked(model, readings, options)
        way_out = f"That is the step of {model.source}: give finer readings, or train a model on these."
        series = cadences(judged)
        at = options.at or layout.at
        regular = without_coarse(readings, series, layout.step, targets, at, way_out)
        coarse = set(too_coarse(series, layout.step).select("station", "variable").iter_rows())
        if at and not set(at) & set(readings.stations):
            raise InputError(f"{model.source}: made for {listed(at)}, which {readings.source} lacks. Give --at.")
        surroundings = model.surroundings.including(judged)
        if later := set(readings.stations).difference(judged.stations):
            # What a station that comes later is, its first readings must tell.
            is_first = pl.col("first") == pl.min("first").over("station")
            first = readings.series.filter(pl.col("station").is_in(sorted(later)), is_first)
            openings = replace(readings, table=first.select("station", "variable", time="first", value=0.0))
            surroundings = surroundings.including(openings)
        panel = grid(regular, layout.step, layout.variables, judged.stamps(targets, at))
        panel = with_outside(panel, whole or readings, judged, surroundings.places, layout.outside)
        rooms = [name for name, place in surroundings.places.items() if place.kind == "indoor"]
        faults = Faults.of(whole or readings, rooms)
        # Persistence is the yardstick of every score, so it repeats the last reading whatever that is.
        revisions = None if model.name == "persistence" else Revisions.of(panel, faults)
        fit_notes = (note for note in model.notes if not note.startswith((TOO_SELDOM, OF_TRAINING_DATA)))
        notes = (*regular.notes, *faults.notes, *fit_notes)
        return cls(model, panel, faults, revisions, surroundings, readings.places, targets, leads, at, coarse, notes)

    @property
    def measured(self) -> Panel:
        return self.panel.select(self.targets).at(self.at)

    @property
    def dependence(self) -> Dependence:
        return self.model.dependence.select(self.columns)

    def issued_weather(self, table: pl.DataFrame, latest: int | None = None, now: datetime | None = None) -> Runs:
        layout, located = self.model.layout, self.places | self.surroundings.places
        monitors = self.model.surroundings.neighbours
        return issued_runs(table, self.panel, tuple(layout.weather), layout.leads, monitors, located, latest, now)

    def weather_notes(self, runs: Runs | None, origins: NDArray[np.int64], table: pl.DataFrame | None) -> list[str]:
        """Say so when weather was given for the hours ahead and did not reach the model."""
        model, unused = self.model, "The weather forecast was not used"
        if runs is None:
            cause = "its training data had none" if not model.layout.weather else "it has no use for one"
            return [f"{unused}: {model.name} reads none, as {cause}."]
        if table is not None and not set(table["variable"].unique()) & set(model.layout.weather):
            return [
                f"{unused}: it has none of the variables that the model reads, {listed(list(model.layout.weather))}."
            ]
        alive = np.asarray(~np.isnan(self.measured.latest(origins)).all(axis=2))
        served = alive & runs.covers(origins, self.leads)
        notes = []
        if (lacking := alive.any(axis=1) & ~served.any(axis=1)).any():
            when = self.panel.timeline.spell(int(origins[lacking][0]))
            where = "" if len(origins) == 1 else f" at {lacking.sum():,} of {len(origins):,} origins"
            notes.append(
                f"{unused}{where}: an origin sees only rows issued by then, and none issued by {when} is for the hours "
                "after it. Give an earlier run too, or later readings."
            )
        if served.any() and (without := np.flatnonzero(alive.any(axis=0) & ~served.any(axis=0))).size:
            notes.append(f"{unused} for {listed([self.panel.stations[at] for at in without])}, as no site serves them.")
        return notes

    def input_notes(self, start: int, stop: int) -> list[str]:
        """Name the inputs of which no forecast station has a reading in these steps."""
        inputs = self.model.layout.inputs
        panel = self.panel.between(start, stop)
        alive = panel.select(self.targets).at(self.at).any_measured(0, 2)
        measured = np.asarray((panel.select(inputs).any_measured(0) & alive[:, None]).any(axis=0))
        absent = [name for name, has in zip(inputs, measured, strict=True) if not has]
        return [
            f"The model reads {listed(absent)} too, but has no recent readings, so it may be less accurate."
        ] * bool(absent)

    def predict(self, origins: NDArray[np.int64], weather: Runs | None, progress: Progress) -> tuple[Floats, Floats]:
        outputs = self.model.predict(self.panel, origins, self.surroundings, weather, self.at, progress, self.revisions)
        if self.targets == self.model.layout.targets:
            return outputs[0][:, :, : self.leads], outputs[1][:, :, : self.leads]
        mean, quantiles = (np.take(array[:, :, : self.leads], self.columns, axis=3) for array in outputs)
        return mean, quantiles

    @property
    def columns(self) -> list[int]:
        """Where `targets` stand among the model's."""
        return [self.model.layout.targets.index(name) for name in self.targets]


def present(targets: tuple[str, ...], readings: Readings) -> tuple[str, ...]:
    return tuple(name for name in targets if name in readings.variables)


def asked(model: Forecaster, readings: Readings, options: ModelOptions) -> tuple[tuple[str, ...], int]:
    """The targets and leads to give, if the model has them and the data fits."""
    layout = model.layout
    targets, leads = options.targets or layout.targets, options.leads(layout.step, model.horizon)
    retrain = "or train another model."
    if options.step not in (None, layout.step):
        raise InputError(f"{model.source}: its step is {format_duration(layout.step)}. Leave out --step, {retrain}")
    if leads > layout.leads:
        horizon = format_duration(model.horizon)
        raise InputError(f"{model.source}: it forecasts {horizon} ahead. Give a --horizon within that, {retrain}")
    if not set(targets) <= set(layout.targets):
        raise InputError(
            f"{model.source}: it forecasts {listed(layout.targets)}. Choose --targets from those, {retrain}"
        )
    if absent := [name for name in targets if name not in readings.variables]:
        rest = ",".join(present(targets, readings))
        way_out = f"Add --targets {rest} to forecast the rest, " if rest else "Give readings of them, "
        raise InputError(
            f"{model.source} forecasts {listed(absent)}, which {readings.source} lacks. {way_out}{retrain}"
        )
    if readings.timezone is None and readings.zoned != (model.trained_until.tzinfo is not None):
        raise InputError(
            f"{model.source} and {readings.source} are on different clocks: only one has stamps with a zone. "
            "Give --timezone."
        )
    return targets, leads
