"""Training, loading and forecasting."""

import os
from datetime import date
from typing import Unpack

from airahead.api.arguments import Job, ModelArguments, ModelLike, Use
from airahead.api.updating import update
from airahead.data.forecasts import Forecast
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.execution import executing
from airahead.indices import Index, find_index
from airahead.indices.forecasts import IndexForecast
from airahead.indices.remarks import check_rated
from airahead.io.reading import Data
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.models.latest import forecast_latest
from airahead.progress import Progress, silent
from airahead.threads import one_thread
from airahead.training.fitting import fit
from airahead.training.grids import Grids
from airahead.training.regional import fit_regions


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
            job = read_job(data, model, arguments, "train", regions, progress)
            recipe, readings = job.for_training(until)
            options, weather = job.options, job.weather
            if regions > 1:
                return fit_regions(readings, recipe, options, weather, progress, executor, regions)
            progress("Preparing", 0)
            with one_thread():
                grids = Grids.of(readings, recipe.with_settings(options.settings), options)
            del job, readings  # They take more memory than all of training.
            return fit(grids, recipe, options, weather, progress, executor)
        if regions != 1:
            raise InputError("--regions: an update cannot split a model. Leave it out, or train anew.")
        return update(data, model, resume, until, arguments, progress, executor)


def load(path: str | os.PathLike[str]) -> Forecaster:
    """A model file or an export, ready to forecast."""
    model = load_model(path)
    model.prepare()
    return model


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
        job = read_job(data, model, arguments, "forecast", regions, progress, found)
        fitted = job.model
        if not isinstance(fitted, Forecaster):
            fitted = fit_regions(job.readings, fitted, job.options, job.weather, progress, executor, regions)
    result = forecast_latest(fitted, job.readings, job.options, job.weather, progress)
    return IndexForecast.of(result, found) if found else result


def read_job(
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
