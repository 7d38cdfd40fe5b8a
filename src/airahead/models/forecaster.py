"""Forecaster: a fitted, calibrated model that speaks physical units."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airahead.data.dependence import Dependence
from airahead.data.durations import DAY, format_duration
from airahead.data.forecasts import Skill
from airahead.data.panel import Floats, Panel
from airahead.data.public_holidays import holidays_in
from airahead.data.quality.revisions import Revisions
from airahead.data.quantiles import LEVELS
from airahead.data.stations import Station
from airahead.errors import InputError
from airahead.graph.graphs import Graph, Node
from airahead.models.batches import evaluator, run
from airahead.models.cases import Cases
from airahead.models.layout import Layout
from airahead.models.modelfile import read_model, write_model
from airahead.models.regions import Region, RegionalGraph
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs
from airahead.progress import Progress, silent
from airahead.threads import one_thread


@dataclass(frozen=True, eq=False, repr=False)
class Forecaster:
    """Made by `airahead.train` or `airahead.load`, and used by `airahead.forecast` and `airahead.backtest`."""

    name: str
    layout: Layout
    graph: Graph
    """From raw readings and their masks to the calibrated `mean` and `quantiles`."""
    dependence: Dependence
    surroundings: Surroundings
    timezone: str | None
    trained_until: datetime
    """The end of the last interval that the fit saw; without a zone if the training data had none."""
    skill: tuple[Skill, ...]
    notes: tuple[str, ...]
    """What the fit assumed or decided."""
    source: str = "the model"
    """What messages call this model: its file, if it came from one."""

    def __repr__(self) -> str:
        targets, step = ", ".join(self.layout.targets), format_duration(self.layout.step)
        return f"<Forecaster {self.name}: {targets}, every {step} for {format_duration(self.horizon)}>"

    @property
    def horizon(self) -> timedelta:
        return self.layout.leads * self.layout.step

    @property
    def reads_weather(self) -> bool:
        return "weather" in self.graph.inputs

    def prepare(self) -> None:
        """Do now what only the first forecast would have to, and leave any refusal to that."""
        with suppress(InputError):
            holidays_in(self.layout.holidays, [self.trained_until.year] if self.layout.holidays else [])
        with one_thread():
            evaluator(self.graph)

    def predict(
        self,
        past: Panel,
        origins: NDArray[np.int64],
        surroundings: Surroundings,
        weather: Runs | None = None,
        at: Collection[str] | None = None,
        progress: Progress = silent,
        revisions: Revisions | None = None,
    ) -> tuple[Floats, Floats]:
        """The mean `[origin, station, lead, target]`, and the quantiles with one axis more.

        Each origin reads `past` up to itself; only the calendar and `weather` reach beyond it. A series with no
        reading in the 24 hours up to an origin is NaN there. `revisions` of `past` change what is read, never what is
        forecast.
        """
        layout = self.layout
        alive = ~np.isnan(past.select(layout.targets).at(at).latest(origins))
        origin, station = np.nonzero(alive.any(axis=2))
        cases = self.cases(past, origins, surroundings, weather, revisions)
        outputs = run(self.graph, cases, origins[origin], station, progress=partial(progress, "Forecasting"))
        mean = np.full((*alive.shape[:2], layout.leads, len(layout.targets)), np.nan, np.float32)
        quantiles = np.full((*mean.shape, len(LEVELS)), np.nan, np.float32)
        mean[origin, station], quantiles[origin, station] = outputs["mean"], outputs["quantiles"].swapaxes(2, 3)
        for array in (mean, quantiles):
            array.swapaxes(2, 3)[~alive] = np.nan
        return mean, quantiles

    def cases(
        self,
        past: Panel,
        origins: NDArray[np.int64],
        surroundings: Surroundings,
        weather: Runs | None,
        revisions: Revisions | None,
    ) -> Cases:
        """What the graph reads from any of these origins."""
        past, editions = (past, None) if revisions is None else revisions.seen_from(origins)
        if self.timezone is None and self.trained_until.tzinfo is not None and self.layout.step < DAY:
            # The daily cycle was learned on the UTC clock.
            past = replace(past, timeline=replace(past.timeline, timezone=None))
        graph = self.graph
        regions = graph.ranks(past.stations, surroundings.places) if isinstance(graph, RegionalGraph) else None
        return Cases.of(past, self.layout, surroundings, weather)._replace(editions=editions, regions=regions)

    @property
    def parameters(self) -> int:
        return self.graph.parameters

    @property
    def description(self) -> dict[str, Any]:
        """All but the graph and the dependence, as JSON. A model file and an exported file both hold it."""
        return {
            "name": self.name,
            "layout": self.layout.as_json(),
            "places": [asdict(place) for place in self.surroundings.places.values()],
            "neighbours": self.surroundings.neighbours,
            "timezone": self.timezone,
            "trained_until": self.trained_until.isoformat(),
            "skill": [asdict(skill) for skill in self.skill],
            "notes": self.notes,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        graph, arrays = _stored(self.graph)
        write_model(Path(path), self.description | graph, arrays | asdict(self.dependence))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Forecaster":
        description, arrays = read_model(Path(path))
        graph = _restored(description, arrays)
        return cls.described(description, graph, Dependence(**arrays), str(path))

    @classmethod
    def described(cls, description: dict[str, Any], graph: Graph, dependence: Dependence, source: str) -> "Forecaster":
        places = {place["name"]: Station(**place) for place in description["places"]}
        return cls(
            description["name"],
            Layout.from_json(description["layout"]),
            graph,
            dependence,
            Surroundings(places, _with_tuples(description["neighbours"])),
            description["timezone"],
            datetime.fromisoformat(description["trained_until"]),
            tuple(Skill(**skill) for skill in description["skill"]),
            tuple(description["notes"]),
            source,
        )


def _stored(graph: Graph, prefix: str = "") -> tuple[dict[str, Any], dict[str, Floats]]:
    if not isinstance(graph, RegionalGraph):
        arrays = {f"{prefix}node.{position}": array for position, array in graph.arrays.items()}
        return {"nodes": [asdict(node) for node in graph.nodes], "outputs": graph.outputs}, arrays
    regions, arrays = [], {}
    for rank, region in enumerate(graph.regions):
        fields, own = _stored(region.graph, f"region.{rank}.")
        regions.append({"stations": region.stations, **fields})
        arrays |= own
    return {"regions": regions}, arrays


def _restored(fields: dict[str, Any], arrays: dict[str, Floats], prefix: str = "") -> Graph:
    """It takes its own out of `arrays`."""
    if "regions" in fields:
        parts = enumerate(fields["regions"])
        return RegionalGraph.over(
            [Region(tuple(part["stations"]), _restored(part, arrays, f"region.{rank}.")) for rank, part in parts]
        )
    nodes = tuple(Node(**_with_tuples(node)) for node in fields["nodes"])
    values = {at: arrays.pop(name) for at in range(len(nodes)) if (name := f"{prefix}node.{at}") in arrays}
    return Graph(nodes, values, fields["outputs"])


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
