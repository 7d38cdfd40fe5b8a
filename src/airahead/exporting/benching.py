"""The size, latency and error of a model or an export, on this device."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl

from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.evaluation.backtesting import replay
from airahead.exporting.windows import plausible
from airahead.models.exported.loading import ExportedGraph
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.progress import Progress
from airahead.threads import one_thread

_ROUNDS = 15
_ROUND_SECONDS = 0.01
_MEASURES = ("variable", "cases", "mae", "persistence_mae", "relative_mae", "rmse", "coverage80")


@dataclass(frozen=True, eq=False)
class Benchmark:
    """One file on this device."""

    path: str
    model: str
    format: str
    precision: str
    size_bytes: int
    latency_us: float
    """For one window on one thread."""
    first_origin: datetime
    last_origin: datetime
    overlaps_training: bool
    """Whether the model has seen some of the period that it was scored on."""
    relative_mae: float
    """Over persistence's, averaged over the targets."""
    scores: pl.DataFrame
    notes: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        relative_mae = None if np.isnan(self.relative_mae) else self.relative_mae
        return asdict(self) | {"relative_mae": relative_mae, "scores": self.scores.to_dicts()}


def measure(
    models: Sequence[Forecaster],
    readings: Readings,
    options: ModelOptions,
    test_from: datetime | None,
    every: timedelta | None,
    weather: pl.DataFrame | None,
    progress: Progress,
) -> list[Benchmark]:
    """All are scored on one period: by default, the one that none of them was trained on."""
    start = test_from or _fair_start(models, readings)
    progress("Timing", 0)
    benchmarks = []
    for number, (model, latency) in enumerate(zip(models, _latencies(models), strict=True)):
        progress("Scoring", number / len(models))
        seen_until = _seen_until(model, readings)
        overlaps = seen_until - model.layout.step >= start
        # A backtest would refuse a period that the model has seen. Here it is scored, and marked.
        scored = replace(model, trained_until=model.trained_until - (seen_until - start)) if overlaps else model
        backtest = replay(readings, scored, replace(options, fixed_intervals=True), start, every, weather)
        first, last = (backtest.measured.timeline.time(int(origin)) for origin in backtest.origins[[0, -1]])
        path = Path(model.source)
        benchmarks.append(
            Benchmark(
                model.source,
                model.name,
                path.suffix.lower().removeprefix(".") if isinstance(model.graph, ExportedGraph) else "safetensors",
                model.graph.precision if isinstance(model.graph, ExportedGraph) else "float32",
                path.stat().st_size,
                1e6 * latency,
                first,
                last,
                overlaps,
                backtest.relative_mae,
                backtest.scores().select(_MEASURES),
                (*(note for note in backtest.notes if note not in model.notes), *_lone_notes(model, models, options)),
            )
        )
    return benchmarks


def _lone_notes(model: Forecaster, models: Sequence[Forecaster], options: ModelOptions) -> list[str]:
    at = model.layout.at
    if options.at or not at or all(other.layout.at == at for other in models):
        return []
    return [f"{model.source} is scored at {listed(at)} alone. Give --at to score the other files there too."]


def _seen_until(model: Forecaster, readings: Readings) -> datetime:
    return readings.moment(model.trained_until, model.source)


def _fair_start(models: Sequence[Forecaster], readings: Readings) -> datetime:
    """Where training ended or, if less than a horizon follows that, as soon as the windows are full."""
    first, last = readings.span
    step = max(model.layout.step for model in models)
    longest = max(model.graph.inputs.get("window", (1,))[0] * model.layout.step for model in models)
    earliest = first + max(1, min(longest, (last - first) / 2) // step) * step
    unseen = max(_seen_until(model, readings) for model in models)
    return max(earliest, unseen) if unseen + max(model.horizon for model in models) <= last + step else earliest


@one_thread()
def _latencies(models: Sequence[Forecaster]) -> list[float]:
    """In seconds. The models take turns, so that a busy spell slows them all alike."""
    repeaters = [_repeater(model) for model in models]
    counts = [_runs_per_round(repeat) for repeat in repeaters]
    rounds = [[_seconds(*pair) / pair[1] for pair in zip(repeaters, counts, strict=True)] for _ in range(_ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def _repeater(model: Forecaster) -> Callable[[int], None]:
    case = plausible(model.layout, model.graph.inputs, 1, np.random.default_rng(0))
    if isinstance(model.graph, ExportedGraph):
        return model.graph.runner.repeater(case)

    def repeat(times: int) -> None:
        for _ in range(times):
            model.graph.evaluate(case)

    return repeat


def _runs_per_round(repeat: Callable[[int], None]) -> int:
    times = 1
    repeat(times)
    while _seconds(repeat, times) < _ROUND_SECONDS / 2:
        times *= 2
    return times


def _seconds(repeat: Callable[[int], None], times: int) -> float:
    start = perf_counter()
    repeat(times)
    return perf_counter() - start
