"""A large backtest's forecasts, made region by region. Each gets only its own stations' series, and its halo's."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Floats, Panel
from airahead.data.quality.revisions import Revisions
from airahead.data.quantiles import LEVELS
from airahead.execution import Executor, Task
from airahead.graph.graphs import Graph
from airahead.models.application import Application
from airahead.models.exported.loading import ExportedForecaster
from airahead.models.forecaster import Forecaster
from airahead.models.regions import RegionalGraph
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs
from airahead.progress import Progress
from airahead.training.partitioning import Names, partition

Indices = NDArray[np.int64]

STATIONS_A_TASK = 100


def predict_regions(
    applied: Application, origins: Indices, weather: Runs | None, progress: Progress, executor: Executor
) -> tuple[Floats, Floats]:
    """As `Application.predict`. The cuts depend on the stations alone, so no result depends on the workers."""
    regions = _regions(applied)
    # An export's runtime cannot be sent to another process.
    if len(regions) < 2 or isinstance(applied.model, ExportedForecaster):
        return applied.predict(origins, weather, progress)
    positions = {name: rank for rank, name in enumerate(applied.panel.stations)}
    mean = np.full((len(origins), len(positions), applied.leads, len(applied.targets)), np.nan, np.float32)
    quantiles = np.full((*mean.shape, len(LEVELS)), np.nan, np.float32)

    def keep(own: Names, forecasts: tuple[Floats, Floats]) -> None:
        for whole, part in zip((mean, quantiles), forecasts, strict=True):
            whole[:, [positions[name] for name in own]] = part[:, :, : applied.leads].take(applied.columns, axis=3)

    tasks = {own: _task(applied, graph, own, positions, origins, weather) for own, graph in regions.items()}
    executor.each(tasks, keep, "Forecasting", progress)
    return mean, quantiles


def _regions(applied: Application) -> dict[Names, Graph]:
    """The model's own, or the whole network as one, cut further where they are large."""
    graph, places, wanted = applied.model.graph, applied.surroundings.places, set(applied.at or applied.panel.stations)
    stations = [name for name in applied.panel.stations if name in wanted]
    served: defaultdict[Graph, list[str]] = defaultdict(list)
    if isinstance(graph, RegionalGraph):
        for name, rank in zip(stations, graph.ranks(stations, places), strict=True):
            served[graph.regions[rank].graph].append(name)
    else:
        served[graph] = stations
    return {
        own: graph
        for graph, names in served.items()
        for own in partition(names, places, -(-len(names) // STATIONS_A_TASK))
    }


def _task(
    applied: Application, graph: Graph, own: Names, positions: dict[str, int], origins: Indices, weather: Runs | None
) -> Task[tuple[Floats, Floats]]:
    neighbours = {name: applied.surroundings.neighbours.get(name, ()) for name in own}
    halo = sorted(set().union(*neighbours.values()).difference(own))
    stations = (*own, *(name for name in halo if name in positions))
    rows = np.array([positions[name] for name in stations])
    surroundings = Surroundings({name: applied.surroundings.places[name] for name in (*own, *halo)}, neighbours)
    model = replace(applied.model, graph=graph, surroundings=surroundings)
    panel = replace(applied.panel, values=applied.panel.values.take(rows, axis=1), stations=stations)
    revisions = applied.revisions and _revisions_at(applied.revisions, rows, panel)
    return partial(_predicted, model, panel, own, origins, weather and _runs_at(weather, rows), revisions)


def _predicted(
    model: Forecaster,
    panel: Panel,
    own: Names,
    origins: Indices,
    weather: Runs | None,
    revisions: Revisions | None,
    progress: Progress,
) -> tuple[Floats, Floats]:
    mean, quantiles = model.predict(panel, origins, model.surroundings, weather, own, progress, revisions)
    return mean[:, : len(own)], quantiles[:, : len(own)]


def _revisions_at(whole: Revisions, rows: Indices, panel: Panel) -> Revisions:
    moved = np.full(len(whole.panel.stations), -1)
    moved[rows] = np.arange(len(rows))
    kept = moved[whole.stations] >= 0
    stations = moved[whole.stations[kept]]
    return Revisions(panel, whole.steps[kept], stations, whole.variables[kept], whole.since[kept], whole.values[kept])


def _runs_at(whole: Runs, stations: Indices) -> Runs:
    rows = whole.rows[:, stations]
    used = np.unique(rows.clip(0))
    return whole._replace(values=whole.values[used], rows=np.where(rows < 0, -1, np.searchsorted(used, rows)))
