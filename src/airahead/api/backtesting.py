"""`backtest`: a test period replayed."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Unpack

from airahead.api.arguments import ModelArguments, ModelLike
from airahead.api.jobs import read_job
from airahead.data.durations import parse_duration
from airahead.data.readings import Readings
from airahead.evaluation.backtesting import replay
from airahead.evaluation.results import Backtest
from airahead.execution import executing
from airahead.indices import find_index
from airahead.indices.remarks import forecast_remarks
from airahead.io.reading import Data
from airahead.progress import Progress, silent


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
        job = read_job(data, model, arguments, "backtest", regions, progress, found)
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
