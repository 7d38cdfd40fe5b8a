"""Searching for a model's settings."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Unpack

from airahead.api.arguments import Job, ModelArguments, ModelLike
from airahead.atomic import check_writable
from airahead.data.durations import parse_duration
from airahead.data.readings import Readings
from airahead.evaluation.tuning import Plan, Tuning, search_settings
from airahead.execution import executing
from airahead.io.reading import Data
from airahead.io.writing import write_table
from airahead.progress import Progress, silent
from airahead.training.search import Search
from airahead.training.space import Space


def tune(
    data: Data | Readings,
    model: ModelLike = "auto",
    *,
    search: str = "tpe",
    output: str | os.PathLike[str] | None = None,
    vary: Mapping[str, str | Sequence[object]] | None = None,
    trials: int | None = None,
    particles: int = Search.particles,
    folds: int = 3,
    measure: str = "mae",
    every: str | timedelta | None = None,
    until: str | date | None = None,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
    **arguments: Unpack[ModelArguments],
) -> Tuning:
    """Score settings on forward-chaining folds of the readings before `until`, and fit the best on all of those.

    The model is saved as `output`, with a table of the trials beside it and a journal from which the same call resumes.
    """
    spacing = None if every is None else parse_duration(every, "--every")
    searching = Search(search, trials, particles, arguments.get("seed") or 0)
    plan = Plan(searching, folds, measure, spacing)
    journal, table = (None, None) if output is None else files_beside(Path(output))
    if output is not None:
        check_writable(Path(output))
    with executing(jobs, ray) as executor:
        progress("Reading", 0)
        job = Job.of(data, model, arguments)
        recipe, readings = job.for_training(until)
        space = Space.of(recipe, job.options.settings, vary or {})
        tuning = search_settings(readings, recipe, job.options, job.weather, space, plan, journal, progress, executor)
    if output is not None and table is not None:
        tuning.model.save(output)
        write_table(tuning.trials, table)
    return tuning


def files_beside(output: Path) -> tuple[Path, Path]:
    """The journal and the table of trials that belong to a model file."""
    return output.parent / f"{output.stem}.trials.journal", output.parent / f"{output.stem}.trials.csv"
