"""`train` with `resume`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from airahead.api.arguments import Job, ModelLike
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.execution import Executor
from airahead.io.reading import Data
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress
from airahead.training.resuming import resume


def update(
    data: Data | Readings,
    model: ModelLike,
    earlier: Forecaster | str | os.PathLike[str],
    until: str | date | None,
    arguments: Mapping[str, Any],
    progress: Progress,
    executor: Executor,
) -> Forecaster:
    earlier = earlier if isinstance(earlier, Forecaster) else Forecaster.load(earlier)
    if model not in ("auto", earlier.name):
        raise InputError(f"--resume {earlier.source}: it is {earlier.name}, and stays so. Leave out --model.")
    progress("Reading", 0)
    job = Job.of(data, earlier, {**arguments, "settings": None}, "train", progress)
    progress("Reading", 1)
    options = replace(job.options, settings=arguments.get("settings") or {})
    return resume(earlier, job.readings_before(until), options, job.weather, progress, executor)
