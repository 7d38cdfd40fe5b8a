"""A fitted model put to a set of readings: whether the two fit, and the forecast from their end."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.cadence import cadences, too_coarse
from airahead.data.dependence import Dependence
from airahead.data.durations import DAY, HOUR, format_duration
from airahead.data.forecasts import RECENT_DAYS, Forecast
from airahead.data.gridding import grid
from airahead.data.panel import Floats, Panel
from airahead.data.readings import Readings
from airahead.data.variables import OUTDOOR
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.coarse import without_coarse
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.models.outside import with_outside
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, issued_runs
from airahead.progress import Progress, silent


@dataclass(frozen=True)
class Application:
    model: Forecaster
    panel: Panel
    surroundings: Surroundings
    targets: tuple[str, ...]
    """With `leads`, the part of the model's output that was asked for."""
    leads: int
    at: tuple[str, ...] | None
    coarse: set[tuple[str, str]]
    """The series that were left out for their pace, by station and variable."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, model: Forecaster, readings: Readings, options: ModelOptions, judged: Readings) -> "Application":
        """`judged` is the part of the readings from which their pace and their rooms may be told."""
        layout = model.layout
        targets, leads = _asked(model, readings, options)
        way_out = f"That is the step of {model.source}: give finer readings, or train a model on these."
        series = cadences(judged)
        regular = without_coarse(readings, series, layout.step, targets, way_out)
        coarse = set(too_coarse(series, layout.step).select("station", "variable").iter_rows())
        notes = [*regular.notes, *model.notes]
        if absent := [name for name in layout.inputs if name.removeprefix(OUTDOOR) not in readings.variables]:
            notes.append(f"The model reads {listed(absent)} too, which the data lacks, so it may be less accurate.")
        surroundings = model.surroundings.including(judged).including(readings)
        panel = grid(regular, layout.step, layout.variables)
        panel = with_outside(panel, readings, judged, surroundings.places, layout.outside)
        return cls(
            model, panel, surroundings, targets, leads, options.at or layout.at, coarse, tuple(dict.fromkeys(notes))
        )

    @property
    def measured(self) -> Panel:
        return self.panel.select(self.targets).at(self.at)

    @property
    def dependence(self) -> Dependence:
        return self.model.dependence.select(self._columns)

    def issued_weather(self, table: pl.DataFrame) -> Runs:
        layout = self.model.layout
        return issued_runs(table, self.panel, tuple(layout.weather), layout.leads, self.surroundings)

    def predict(self, origins: NDArray[np.int64], weather: Runs | None, progress: Progress) -> tuple[Floats, Floats]:
        outputs = self.model.predict(self.panel, origins, self.surroundings, weather, self.at, progress)
        if self.targets == self.model.layout.targets:
            return outputs[0][:, :, : self.leads], outputs[1][:, :, : self.leads]
        mean, quantiles = (np.take(array[:, :, : self.leads], self._columns, axis=3) for array in outputs)
        return mean, quantiles

    @property
    def _columns(self) -> list[int]:
        return [self.model.layout.targets.index(name) for name in self.targets]


def forecast_latest(
    model: Forecaster,
    readings: Readings,
    options: ModelOptions,
    weather: pl.DataFrame | None = None,
    progress: Progress = silent,
) -> Forecast:
    """Forecast from the last step in which a target was measured."""
    options.check_stations(readings)
    targets, _ = _asked(model, readings, options)
    at = [name for name in options.at or model.layout.at or readings.stations if name in readings.stations]
    of_targets = readings.table.filter(pl.col("variable").is_in(targets), pl.col("station").is_in(at))
    if of_targets.is_empty():
        raise InputError(f"{readings.source}: no readings of {listed(targets)} at the stations in question. Give --at.")
    needed = model.graph.inputs.get("window", (0,))[0] * model.layout.step + 2 * RECENT_DAYS * DAY
    # A room's outside may report later than the room, and at another pace.
    indoors = of_targets.filter(pl.col("station").is_in(readings.rooms)) if model.layout.step < HOUR else of_targets
    last = (of_targets if indoors.is_empty() else indoors).select(pl.col("time").max()).item()
    recent = readings.since(last - needed).before(last + model.layout.step)
    applied = Application.of(model, recent, replace(options, targets=_present(targets, recent), at=tuple(at)), recent)
    measured = applied.measured
    if not len(steps := measured.measured_steps()):
        raise InputError(
            f"{readings.source}: no step of {format_duration(model.layout.step)} near the end is 75 % covered by "
            "readings. Give more of them."
        )
    origin = int(steps[-1])
    notes = list(applied.notes)
    runs = None
    if weather is not None:
        runs = applied.issued_weather(weather) if model.reads_weather else None
        notes += weather_notes(model, runs, np.array([origin]), applied.leads)
    (mean,), (quantiles,) = applied.predict(np.array([origin]), runs, progress)

    forecast_series = {(measured.stations[s], measured.variables[v]) for s, v in np.argwhere(~np.isnan(mean[:, 0]))}
    known = of_targets.select("station", "variable").unique().sort("station", "variable").iter_rows()
    if silent_series := [" ".join(series) for series in known if series not in forecast_series | applied.coarse]:
        notes.append(f"Not forecast, with no reading in the 24 hours up to the origin: {listed(silent_series)}.")
    timeline = measured.timeline
    # Stamps on an unknown clock can be out by most of a day.
    if (age := datetime.now(UTC) - timeline.time(origin + 1).replace(tzinfo=UTC)) > DAY:
        notes.append(
            f"The readings are old: they end at {timeline.spell(origin)}, {age.days:,} day{'s' * (age.days > 1)} "
            "before this forecast was made. It starts from there, not from now."
        )
    past = measured.between(origin + 1 - RECENT_DAYS * timeline.steps_per_day, origin + 1)
    skill = tuple(skill for skill in model.skill if skill.variable in applied.targets)
    return Forecast(past, mean, quantiles, applied.dependence, model.name, skill, tuple(notes))


def weather_notes(model: Forecaster, runs: Runs | None, origins: NDArray[np.int64], leads: int) -> list[str]:
    """Say so when a weather forecast was given and did not reach the model."""
    if runs is None:
        cause = "its training data had none" if not model.layout.weather else "it has no use for one"
        return [f"The weather forecast was not used: {model.name} reads none, as {cause}."]
    covered = runs.covers(origins, leads)
    if covered.all():
        return []
    where = "" if len(origins) == 1 else f" at {(~covered).sum():,} of {len(origins):,} origins"
    return [f"The weather forecast was not used{where}: no row issued by the origin is for the hours after it."]


def _present(targets: tuple[str, ...], readings: Readings) -> tuple[str, ...]:
    return tuple(name for name in targets if name in readings.variables)


def _asked(model: Forecaster, readings: Readings, options: ModelOptions) -> tuple[tuple[str, ...], int]:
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
        present = ",".join(_present(targets, readings))
        way_out = f"Add --targets {present} to forecast the rest, " if present else "Give readings of them, "
        raise InputError(
            f"{model.source} forecasts {listed(absent)}, which {readings.source} lacks. {way_out}{retrain}"
        )
    if readings.timezone is None and readings.zoned != (model.trained_until.tzinfo is not None):
        raise InputError(
            f"{model.source} and {readings.source} are on different clocks: only one has stamps with a zone. "
            "Give --timezone."
        )
    return targets, leads
