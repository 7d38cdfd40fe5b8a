"""The public functions. Each takes paths, globs, pandas or Polars frames, a list of those, or Readings."""

import os
from dataclasses import replace
from datetime import date, timedelta
from typing import Unpack

from airahead.api.arguments import DataArguments, Job, ModelArguments, ModelLike, Use, given_arguments, readings_of
from airahead.api.updating import update
from airahead.data.cadence import parse_step
from airahead.data.durations import parse_duration
from airahead.data.forecasts import Forecast
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.evaluation.backtesting import replay
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.execution import executing
from airahead.indices import Index, find_index
from airahead.indices.forecasts import IndexForecast
from airahead.indices.measured import AirQuality, rate
from airahead.indices.remarks import check_rated, forecast_remarks
from airahead.io.reading import Data
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.models.latest import forecast_latest
from airahead.progress import Progress, silent
from airahead.training.regional import fit_regions


def read(data: Data | Readings, **arguments: Unpack[DataArguments]) -> Readings:
    """Every measurement as one long table, in one unit per variable."""
    return readings_of(data, given_arguments(arguments, DataArguments))


def inspect(
    data: Data | Readings, *, step: str | timedelta | None = None, **arguments: Unpack[DataArguments]
) -> Summary:
    """What the data holds, how complete it is, and what was dropped or assumed on the way in."""
    parsed = None if step is None else parse_step(step)
    return Summary.of(read(data, **arguments), parsed)


def aqi(
    data: Data | Readings, index: str = "us", *, step: str | timedelta | None = None, **arguments: Unpack[DataArguments]
) -> AirQuality:
    """An air-quality index of what was measured, for every station by hour and by day."""
    found, parsed = find_index(index), None if step is None else parse_step(step)
    return rate(without_strays(read(data, **arguments)), found, parsed)


def train(
    data: Data | Readings,
    model: ModelLike = "auto",
    *,
    until: str | date | None = None,
    resume: Forecaster | str | os.PathLike[str] | None = None,
    regions: int = 1,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
    **arguments: Unpack[ModelArguments],
) -> Forecaster:
    """Fit and calibrate a model on the readings before `until`, or on all of them. `resume` is a model to update."""
    with executing(jobs, ray) as executor:
        if resume is None:
            job = _read_job(data, model, arguments, "train", regions, progress)
            recipe, readings = job.for_training(until)
            return fit_regions(readings, recipe, job.options, job.weather, progress, executor, regions)
        if regions != 1:
            raise InputError("--regions: an update cannot split a model. Leave it out, or train anew.")
        return update(data, model, resume, until, arguments, progress, executor)


def load(path: str | os.PathLike[str]) -> Forecaster:
    """A model file or an export."""
    return load_model(path)


def forecast(
    data: Data | Readings,
    model: ModelLike = "auto",
    *,
    index: str | None = None,
    regions: int = 1,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
    **arguments: Unpack[ModelArguments],
) -> Forecast:
    """Forecast from the end of the readings. A model given by name is first trained on them.

    With an `index` the result is an IndexForecast.
    """
    found = None if index is None else find_index(index)
    with executing(jobs, ray) as executor:
        job = _read_job(data, model, arguments, "forecast", regions, progress, found)
        fitted = job.model
        if not isinstance(fitted, Forecaster):
            fitted = fit_regions(job.readings, fitted, job.options, job.weather, progress, executor, regions)
    result = forecast_latest(fitted, job.readings, job.options, job.weather, progress)
    return IndexForecast.of(result, found) if found else result


def backtest(
    data: Data | Readings,
    model: ModelLike = "auto",
    *,
    test_from: str | date,
    every: str | timedelta | None = None,
    observed_weather: bool = False,
    index: str | None = None,
    regions: int = 1,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
    **arguments: Unpack[ModelArguments],
) -> Backtest:
    """Train on what came before `test_from`, then forecast from there on, `every` so often."""
    spacing = None if every is None else parse_duration(every, "--every")
    found = None if index is None else find_index(index)
    with executing(jobs, ray) as executor:
        job = _read_job(data, model, arguments, "backtest", regions, progress, found)
        start = job.readings.moment(test_from, "--test-from")
        result = replay(
            job.readings,
            job.model,
            job.options,
            start,
            spacing,
            job.weather,
            observed_weather,
            progress,
            executor,
            regions,
        )
    if not found:
        return result
    return replace(result, index=found, notes=(*result.notes, *forecast_remarks(result.forecast_at(0), found)))


def _read_job(
    data: Data | Readings,
    model: ModelLike,
    arguments: ModelArguments,
    use: Use,
    regions: int,
    progress: Progress,
    index: Index | None = None,
) -> Job:
    if regions < 1:
        raise InputError(f"--regions {regions}: the stations have to be somewhere. Give 1 or more.")
    progress("Reading", 0)
    job = Job.of(data, model, arguments, use, progress)
    if regions > 1 and isinstance(job.model, Forecaster):
        raise InputError(f"{job.model.source}: already trained, so --regions cannot change it. Leave it out.")
    progress("Reading", 1)
    if index:
        own = job.model.layout.targets if isinstance(job.model, Forecaster) else job.readings.variables
        check_rated(index, job.options.targets or own, "The forecast would have")
    return job
