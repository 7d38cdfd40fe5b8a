"""A model trained in regions has a graph for each, behind the same inputs and outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from airahead.data.stations import Station
from airahead.graph.backends import NUMPY, Array, Backend
from airahead.graph.graphs import Graph, Node, Weights
from airahead.models.surroundings import nearest
from airahead.records import record


@record
class Region:
    stations: tuple[str, ...]
    graph: Graph


@dataclass(frozen=True, eq=False)
class RegionalGraph(Graph):
    """Its own nodes are the inputs and outputs alone. `batches.run` hands each case to its station's region."""

    regions: tuple[Region, ...]

    @classmethod
    def over(cls, regions: Sequence[Region]) -> "RegionalGraph":
        first = regions[0].graph
        ends = [
            replace(first.nodes[at], operation="regional", inputs=(), attributes={}) for at in first.outputs.values()
        ]
        shapes = sorted({pair for region in regions for pair in region.graph.inputs.items()})
        inputs = (Node("input", shape, True, (), {"name": name}) for name, shape in shapes)
        return cls((*ends, *inputs), {}, {name: at for at, name in enumerate(first.outputs)}, tuple(regions))

    @property
    def parameters(self) -> int:
        return sum(region.graph.parameters for region in self.regions)

    def evaluate(
        self, inputs: Mapping[str, Array], backend: Backend = NUMPY, weights: Weights | None = None
    ) -> dict[str, Array]:
        """For windows of no station in particular, which the first region takes."""
        return self.regions[0].graph.evaluate(inputs, backend, weights)

    def ranks(self, stations: Sequence[str], places: Mapping[str, Station]) -> NDArray[np.int64]:
        """Each station's region. A new one joins its outdoor station, else the nearest, else the first region."""
        known = {name: rank for rank, region in enumerate(self.regions) for name in region.stations}
        new = [places.get(name, Station(name)) for name in stations if name not in known]
        closest = nearest(new, [places[name] for name in known if name in places])
        joined = {
            place.name: next(
                (known[to] for to in (place.outdoor_station, *closest.get(place.name, ())) if to in known), 0
            )
            for place in new
        }
        return np.array([known[name] if name in known else joined[name] for name in stations], np.int64)
