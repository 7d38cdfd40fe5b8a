"""The forecast from the end of the readings."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl

from airahead.data.drift import Drift
from airahead.data.durations import DAY, HOUR, format_duration
from airahead.data.forecasts import RECENT_DAYS, Forecast
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.application import Application, asked, present
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.models.rehearsal import Rehearsals, lookback
from airahead.models.saturation import saturation_notes
from airahead.progress import Progress, silent


def forecast_latest(
    model: Forecaster,
    readings: Readings,
    options: ModelOptions,
    weather: pl.DataFrame | None = None,
    progress: Progress = silent,
    *,
    drift: Drift | None = None,
    now: datetime | None = None,
) -> Forecast:
    """Forecast from the last step in which a target was measured. `drift` is the previous forecast's, if at hand."""
    now = now or datetime.now(UTC)
    options.check_stations(readings)
    targets, _ = asked(model, readings, options)
    stations = set(readings.stations)
    at = [name for name in options.at or model.layout.at or readings.stations if name in stations]
    of_targets = readings.series.filter(pl.col("variable").is_in(targets), pl.col("station").is_in(at))
    if of_targets.is_empty():
        raise InputError(f"{readings.source}: no readings of {listed(targets)} at the stations in question. Give --at.")
    needed = model.graph.inputs.get("window", (0,))[0] * model.layout.step + 2 * RECENT_DAYS * DAY
    # A room's outside may report later than the room, and at another pace.
    indoors = of_targets.filter(pl.col("station").is_in(readings.rooms)) if model.layout.step < HOUR else of_targets
    last = (of_targets if indoors.is_empty() else indoors).select(pl.max("last")).item()
    whole = readings.before(last + model.layout.step)
    if not options.fixed_intervals:
        # No rehearsal starts before the fit's end.
        unseen = last - readings.moment(model.trained_until, model.source)
        needed = max(needed, min(lookback(model), needed + unseen))
    recent = whole.since(last - needed)
    options = replace(options, targets=present(targets, recent), at=tuple(at))
    applied = Application.of(model, recent, options, recent, whole)
    measured = applied.measured
    if not len(steps := measured.measured_steps()):
        raise InputError(
            f"{readings.source}: no step of {format_duration(model.layout.step)} near the end is 75 % covered by "
            "readings. Give more of them."
        )
    origin, origins = int(steps[-1]), steps[-1:]
    notes = [*applied.notes, *applied.input_notes(origin + 1 - measured.timeline.steps_per_day, origin + 1)]
    runs = None
    if weather is not None:
        runs = applied.issued_weather(weather, origin, now) if model.reads_weather else None
        notes += applied.weather_notes(runs, origins, weather)
    means, all_quantiles = applied.predict(origins, runs, progress)
    notes += saturation_notes(applied, origins, runs)
    if options.fixed_intervals:
        drift = None
    else:
        rehearsals = Rehearsals(applied, runs)
        drift = rehearsals.drift(origins, drift, progress)
        rehearsals.adapt(drift, origins, means, all_quantiles)
        notes += rehearsals.notes(drift)
    mean, quantiles = means[0], all_quantiles[0]

    forecast_series = {(measured.stations[s], measured.variables[v]) for s, v in np.argwhere(~np.isnan(mean[:, 0]))}
    known = of_targets.select("station", "variable").iter_rows()
    accounted = forecast_series | applied.coarse
    if silent_series := [" ".join(series) for series in known if series not in accounted]:
        notes.append(f"Not forecast, with no reading in the 24 hours up to the origin: {listed(silent_series)}.")
    ongoing = applied.faults.episodes.filter("ongoing").select("station", "variable", "value", "first").iter_rows()
    if stuck := [f"{s} {v} at {x:g} since {readings.spell(t)}" for s, v, x, t in ongoing if (s, v) in forecast_series]:
        notes.append(f"Stuck, so these forecasts are less sure and the sensors need a look: {listed(stuck, 4)}.")
    timeline = measured.timeline
    # Stamps on an unknown clock can be out by most of a day.
    if (age := now - timeline.time(origin + 1).replace(tzinfo=UTC)) > DAY:
        notes.append(
            f"The readings are old: they end at {timeline.spell(origin)}, {age.days:,} day{'s' * (age.days > 1)} "
            "before this forecast was made. It starts from there, not from now."
        )
    past = measured.between(origin + 1 - RECENT_DAYS * timeline.steps_per_day, origin + 1)
    skill = tuple(skill for skill in model.skill if skill.variable in applied.targets)
    return Forecast(past, mean, quantiles, applied.dependence, model.name, skill, tuple(notes), drift)
