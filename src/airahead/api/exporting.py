"""Files for devices, and how they do on this one."""

import os
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Unpack

from airahead.api.arguments import Job
from airahead.api.outputs import check_outputs
from airahead.api.reading import DataArguments, given_arguments
from airahead.atomic import check_writable
from airahead.data.durations import parse_duration
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.exporting.benching import Benchmark, measure
from airahead.exporting.exports import Export, Plan
from airahead.exporting.formats import CALIBRATED, chosen_format
from airahead.io.reading import Data
from airahead.models.application import asked
from airahead.models.catalogue import CATALOGUE
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress, silent
from airahead.training.fitting import fit

PathLike = str | os.PathLike[str]

_PRETRAINED = "pretrained"


def export(
    model: Forecaster | PathLike,
    output: PathLike,
    *,
    format: str | None = None,
    precision: str = "float32",
    station: str | None = None,
    data: Data | Readings | None = None,
    targets: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] | None = None,
    horizon: str | timedelta | None = None,
    step: str | timedelta | None = None,
    progress: Progress = silent,
    **arguments: Unpack[DataArguments],
) -> Export:
    """Write a trained model, or `pretrained`, as ONNX, LiteRT or C, kept only if it agrees with the model.

    `data` calibrates the integer precisions, and measures what an export costs in accuracy. `pretrained` is first
    fitted to it, with these `targets`, `inputs` and `horizon`.
    """
    given = given_arguments(arguments, DataArguments) | {"step": step}
    shape = {"targets": targets, "inputs": inputs, "horizon": horizon}
    path = Path(output)
    kind = chosen_format(format, precision, path)
    if data is None and precision in CALIBRATED:
        raise InputError(f"--precision {precision} takes its ranges from readings. Give --data.")
    if path.is_dir():
        path /= "model" if isinstance(model, Forecaster) else Path(model).stem
    if path.suffix.lower() != kind.suffix:
        path = path.with_name(path.name + kind.suffix)

    def check_paths(paths: list[Path]) -> None:
        sources = data if isinstance(data, list | tuple) else [data]
        if named := [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]:
            check_outputs(paths, None, named, {})

    check_writable(path)
    check_paths([path])
    readings = None
    if model == _PRETRAINED:
        if data is None:
            raise InputError(f"{_PRETRAINED} takes its step and its variables from readings. Give --data.")
        job = Job.of(data, _PRETRAINED, given | shape)
        recipe, readings = job.for_training(None)
        model = fit(readings, recipe, job.options, progress=progress)
    elif isinstance(model, str) and model in CATALOGUE and not Path(model).is_file():
        raise InputError(
            f"{model}: not trained yet. Make a file with `airahead train --model {model}`, and export that."
        )
    elif name := next((name for name, value in shape.items() if value is not None), None):
        raise InputError(f"--{name}: a trained model is exported whole. Give it to `airahead train`, and export that.")
    plan = Plan.of(model if isinstance(model, Forecaster) else load_model(model), kind, precision, station)
    if data is not None and readings is None:
        progress("Reading", 0)
        job = Job.of(data, plan.model, given)
        readings = job.readings
        asked(plan.model, readings, job.options)
    return plan.carry_out(readings, path, check_paths, progress)


def bench(
    paths: PathLike | Sequence[PathLike],
    data: Data | Readings,
    *,
    test_from: str | date | None = None,
    every: str | timedelta | None = None,
    at: str | Sequence[str] | None = None,
    targets: str | Sequence[str] | None = None,
    weather: Data | None = None,
    step: str | timedelta | None = None,
    progress: Progress = silent,
    **arguments: Unpack[DataArguments],
) -> list[Benchmark]:
    """Time exports and model files on this device, and score them beside persistence on one period of `data`."""
    given = given_arguments(arguments, DataArguments) | {"at": at, "targets": targets, "weather": weather, "step": step}
    spacing = None if every is None else parse_duration(every, "--every")
    models = [load_model(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not models:
        raise InputError("There is nothing to time. Give the path of an export or a model file.")
    progress("Reading", 0)
    job = Job.of(data, models[0], given)
    start = None if test_from is None else job.readings.moment(test_from, "--test-from")
    return measure(models, job.readings, job.options, start, spacing, job.weather, progress)
