"""Replaying a test period, origin by origin, with only what each origin could have known."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import polars as pl

from airahead.data.durations import DAY, format_duration
from airahead.data.panel import Floats
from airahead.data.readings import Readings
from airahead.data.timeline import Timeline
from airahead.errors import InputError
from airahead.evaluation.predicting import STATIONS_A_TASK, Indices, predict_regions
from airahead.evaluation.results import Backtest, WeatherSource
from airahead.execution import IN_TURN, Executor
from airahead.models.application import Application
from airahead.models.cases import weather_that_came
from airahead.models.exported.loading import ExportedForecaster
from airahead.models.forecaster import Forecaster
from airahead.models.model import Recipe
from airahead.models.options import DEFAULT_HORIZON, ModelOptions
from airahead.models.rehearsal import Rehearsals
from airahead.models.saturation import saturation_notes
from airahead.models.weather import Runs
from airahead.progress import Progress, silent
from airahead.training.alongside import alongside
from airahead.training.regional import fit_regions

MAX_ROWS = 200_000_000


def replay(
    readings: Readings,
    model: Recipe | Forecaster,
    options: ModelOptions,
    test_from: datetime,
    every: timedelta | None = None,
    weather: pl.DataFrame | None = None,
    observed_weather: bool = False,
    progress: Progress = silent,
    executor: Executor = IN_TURN,
    regions: int = 1,
) -> Backtest:
    """Fit on what came before `test_from`, unless the model is fitted already, and forecast from there on."""
    if observed_weather and weather is not None:
        raise InputError("--observed-weather stands in for a weather forecast. Give either it or --weather.")
    before = readings.before(test_from)
    if before.table.height in (0, readings.table.height):
        first, last = (readings.spell(time) for time in readings.span)
        raise InputError(f"{readings.source}: runs from {first} to {last}. Give a --test-from between the two.")
    if isinstance(model, Forecaster):
        options.check_stations(readings)
        _check_unseen(model, readings, test_from)
    else:
        _check_test_period(readings, options, test_from)
        model = fit_regions(before, model, options, weather, progress, executor, regions)
    applied = Application.of(model, readings, options, before)
    measured = applied.measured
    timeline = measured.timeline
    origins = _origins(timeline, int(measured.measured_steps().max(initial=0)), test_from, every, applied.leads)
    if not len(origins):
        raise _too_short(readings, applied.leads * timeline.step)
    if len(origins) * model.layout.leads * measured.values[0].size > MAX_ROWS:
        raise InputError(
            f"{readings.source}: {len(origins):,} origins make more than {MAX_ROWS:,} forecast rows. "
            "Give a longer --every or a later --test-from."
        )

    notes = [*applied.notes, *applied.input_notes(int(origins[0]), len(measured))]
    source: WeatherSource = "none"
    runs = None
    if model.reads_weather and observed_weather:
        source, runs = "observed", weather_that_came(applied.panel, model.layout, applied.surroundings)
        notes.append("The weather that really came stood in for its forecast, so these scores are an upper bound.")
    elif model.reads_weather and weather is not None:
        source, runs = "forecast", applied.issued_weather(weather)
    if observed_weather or weather is not None:
        notes += applied.weather_notes(runs, origins, weather)
    predict = partial(predict_regions, applied, origins, runs, progress, executor)
    mean, quantiles = predict() if options.fixed_intervals else _adapted(predict, applied, origins, runs, progress)
    notes += saturation_notes(applied, origins, runs)
    result = Backtest(measured, origins, mean, quantiles, applied.dependence, model.name, source, tuple(notes))
    if np.isnan(mean + result.observed).all():
        raise InputError(
            f"{readings.source}: nothing that was forecast after --test-from was then measured. "
            "Give another --test-from, or a shorter --every."
        )
    return result


def _adapted(
    predict: Callable[[], tuple[Floats, Floats]],
    applied: Application,
    origins: Indices,
    runs: Runs | None,
    progress: Progress,
) -> tuple[Floats, Floats]:
    rehearsals = Rehearsals(applied, runs)
    # A large network's forecasts keep the cores busy already, and an export's runtime serves one thread.
    if len(applied.panel.stations) > STATIONS_A_TASK or isinstance(applied.model, ExportedForecaster):
        forecasts, drift = predict(), rehearsals.drift(origins, progress=progress)
    else:
        with alongside(partial(rehearsals.drift, origins, None)) as rehearsing:
            forecasts, drift = predict(), rehearsing.result()
    rehearsals.adapt(drift, origins, *forecasts)
    return forecasts


def _too_short(readings: Readings, horizon: timedelta) -> InputError:
    return InputError(
        f"{readings.source}: less than one horizon ({format_duration(horizon)}) of readings follows --test-from. "
        "Give an earlier one, or a shorter --horizon."
    )


def _check_test_period(readings: Readings, options: ModelOptions, test_from: datetime) -> None:
    """So that a test which is plainly too short is refused before the fit, and not after it."""
    horizon = options.horizon or DEFAULT_HORIZON
    if readings.span[1] + min(horizon, DAY) < test_from + horizon:
        raise _too_short(readings, horizon)


def _check_unseen(model: Forecaster, readings: Readings, test_from: datetime) -> None:
    until = readings.moment(model.trained_until, model.source)
    if Timeline(until, model.layout.step, readings.timezone).time(-1) >= test_from:
        raise InputError(
            f"{model.source}: trained on readings up to {readings.spell(until)}, so it has seen the test period. "
            "Give a --test-from at or after that, or train it again with --until."
        )


def _origins(timeline: Timeline, last: int, test_from: datetime, every: timedelta | None, leads: int) -> Indices:
    """From the step before `test_from`, for as long as the whole horizon fits."""
    if every is not None and every % timeline.step:
        raise InputError(
            f"--every {format_duration(every)}: not a whole number of steps. "
            f"Give a multiple of {format_duration(timeline.step)}."
        )
    # A step that straddles `test_from` was partly fitted on, so the test begins with the next.
    first = timeline.index(test_from - timedelta.resolution)
    # Daily origins would score a short horizon at one time of day only.
    spacing = min(timeline.steps_per_day, leads) if every is None else every // timeline.step
    return np.arange(first, last - leads + 1, spacing)
