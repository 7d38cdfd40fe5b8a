"""The regions' models as one Forecaster, which reads every variable that any of them reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.forecasts import Skill
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, concat, placeholder
from airahead.models.application import OF_TRAINING_DATA
from airahead.models.forecaster import Forecaster
from airahead.models.layout import Layout
from airahead.models.regions import Region, RegionalGraph
from airahead.models.surroundings import Surroundings
from airahead.training.partitioning import Names

_V = TypeVar("_V")
_T = TypeVar("_T")
_MOST_NOTES = 12
_STANDS_IN = "The next region's model stands in"


def joined(results: Mapping[Names, Forecaster | InputError], targets: Names, at: Names | None) -> Forecaster:
    """`results` are by each region's stations. For a target that a region has no model of, the next one's stands in."""
    models = {rank: result for rank, result in enumerate(results.values()) if isinstance(result, Forecaster)}
    parts = list(models.values())
    layout = _layout([part.layout for part in parts], targets, at)
    widened = {rank: _widened(model, layout) for rank, model in models.items()}
    regions, neighbours = [], _merged(parts, lambda part: part.surroundings.neighbours)
    for rank, stations in enumerate(results):
        closest = sorted(models, key=lambda other: abs(other - rank))
        sources = [next(other for other in closest if name in models[other].layout.targets) for name in layout.targets]
        regions.append(Region(stations, _assembled(layout, [(models[s].layout, widened[s]) for s in sources])))
        if rank in models:
            # A halo's own neighbours may lie outside it.
            own = models[rank].surroundings.neighbours
            neighbours |= {name: own[name] for name in stations if name in own}
    return Forecaster(
        parts[0].name,
        layout,
        RegionalGraph.over(regions),
        _dependence(parts, layout.targets),
        Surroundings(_merged(parts, lambda part: part.surroundings.places), neighbours),
        parts[0].timezone,
        max(part.trained_until for part in parts),
        _skill(parts, layout.targets),
        _notes(results, layout.targets),
    )


def _merged(parts: Sequence[_V], table: Callable[[_V], Mapping[str, _T]]) -> dict[str, _T]:
    return {name: value for part in parts for name, value in table(part).items()}


def _layout(parts: Sequence[Layout], targets: Names, at: Names | None) -> Layout:
    """Each region's graph holds its own scales, so those here only show what readings are plausible."""
    targets = tuple(name for name in targets if any(name in part.targets for part in parts))
    outside = _merged(parts, lambda part: part.outside)
    return replace(
        parts[0],
        targets=targets,
        inputs=tuple(dict.fromkeys(name for part in parts for name in part.inputs)),
        scales=_merged(parts, lambda part: part.scales),
        statistics=_merged(parts, lambda part: part.statistics),
        days=max(part.days for part in parts),
        neighbours=max(part.neighbours for part in parts),
        weather=_merged(parts, lambda part: part.weather),
        outside={name: step for name, step in outside.items() if name not in targets},
        at=at,
    )


def _columns(layout: Layout) -> dict[str, list[object]]:
    """What each column of each input holds."""
    return {
        "window": [*layout.inputs],
        "neighbours": [*layout.targets],
        "peers": [(rank, name) for rank in range(layout.neighbours) for name in layout.targets],
        "bearings": [*range(2 * layout.neighbours)],
        "weather": [*layout.weather],
    }


def _widened(model: Forecaster, whole: Layout) -> dict[str, Tensor]:
    """Its outputs, from inputs that are laid out for the whole network."""
    own, wide, graph = _columns(model.layout), _columns(whole), model.graph
    built: list[Tensor] = []
    for position, node in enumerate(graph.nodes):
        if node.operation == "input" and (kind := node.attributes["name"].removesuffix("_mask")) != "clock":
            given = placeholder(node.attributes["name"], node.shape[0], len(wide[kind]))
            built.append(given.select(map(wide[kind].index, own[kind])))
        else:
            inputs, value = tuple(built[source] for source in node.inputs), graph.arrays.get(position)
            built.append(Tensor(node.operation, node.shape, node.batched, inputs, node.attributes, value))
    return {name: built[position] for name, position in graph.outputs.items()}


def _assembled(whole: Layout, sources: Sequence[tuple[Layout, dict[str, Tensor]]]) -> Graph:
    """Each target from its own source."""
    layout, outputs = sources[0]
    if layout.targets == whole.targets and all(tensors is outputs for _, tensors in sources):
        return Graph.of(**outputs)
    columns = [(own.targets.index(name), tensors) for name, (own, tensors) in zip(whole.targets, sources, strict=True)]
    return Graph.of(**{name: concat(tensors[name].select([at]) for at, tensors in columns) for name in outputs})


def _dependence(parts: Sequence[Forecaster], targets: Names) -> Dependence:
    """The mean over the regions that have every target, or else over all. Their components are the same."""
    parts = [part for part in parts if len(part.layout.targets) == len(targets)] or parts
    shares = np.zeros((len(parts[0].dependence.shares), len(targets)), np.float32)
    correlations = np.tile(np.eye(len(targets), dtype=np.float32), (len(parts), 1, 1))
    for part, correlation in zip(parts, correlations, strict=True):
        columns = [targets.index(name) for name in part.layout.targets]
        shares[:, columns] += part.dependence.shares
        correlation[np.ix_(columns, columns)] = part.dependence.correlation
    return replace(parts[0].dependence, shares=shares / shares.sum(axis=0), correlation=correlations.mean(axis=0))


def _skill(parts: Sequence[Forecaster], targets: Names) -> tuple[Skill, ...]:
    pooled = []
    for name in targets:
        if skills := [skill for part in parts for skill in part.skill if skill.variable == name]:
            cases = [skill.cases for skill in skills]
            errors = np.average([(skill.mae, skill.persistence_mae) for skill in skills], axis=0, weights=cases)
            pooled.append(Skill(name, sum(cases), *errors.tolist()))
    return tuple(pooled)


def _notes(results: Mapping[Names, Forecaster | InputError], targets: Names) -> tuple[str, ...]:
    """A region goes by its first station."""
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    for stations, result in results.items():
        for note in _remarks(result, targets):
            remarks[note].append(stations[0])
    notes = [
        note if len(where) == len(results) else f"{note} (In the region{'s' * (len(where) > 1)} of {listed(where, 4)}.)"
        for note, where in sorted(
            remarks.items(), key=lambda pair: (_STANDS_IN not in pair[0], OF_TRAINING_DATA in pair[0])
        )
    ]
    sizes = sorted({len(stations) for stations in results})
    plural = "s" * (sizes != [1])
    told = f"Trained in {len(results):,} regions of {' or '.join(f'{size:,}' for size in sizes)} station{plural}."
    if len(notes) > _MOST_NOTES:
        told += f" Only {_MOST_NOTES} of their {len(notes):,} notes are kept."
    return (told, *notes[:_MOST_NOTES])


def _remarks(result: Forecaster | InputError, targets: Names) -> Sequence[str]:
    if isinstance(result, InputError):
        return [f"{_STANDS_IN}. {result}"]
    if not (lacking := [name for name in targets if name not in result.layout.targets]):
        return result.notes
    rest = (note for note in result.notes if not note.startswith("Not forecast, with fewer"))
    return [f"{_STANDS_IN} for {listed(lacking)}, of which there is too little.", *rest]
