"""What a station takes from others: a room its outdoor air and weather, an outdoor station the weather it lacks.

Each such value is known only once its own interval has ended, and is held until the next. The quality rules
judge it once, at that moment.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl

from airahead.data.cadence import own_step
from airahead.data.gridding import grid
from airahead.data.panel import Floats, Panel
from airahead.data.quality.faults import Faults
from airahead.data.quality.revisions import Revisions
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import OUTDOOR, describe
from airahead.models.surroundings import measured_mean, nearest


def outside_steps(
    readings: Readings, cadences: pl.DataFrame, step: timedelta, forecast: Collection[str]
) -> dict[str, timedelta]:
    """Each input that the `forecast` stations could take from others, and the step at which it comes."""
    outdoors = cadences.filter(~pl.col("station").is_in(readings.rooms)).sort("variable")
    in_the_open, steps = set(forecast).difference(readings.rooms), {}
    for (name,), series in outdoors.group_by("variable", maintain_order=True):
        if len(in_the_open) < len(forecast):
            steps[f"{OUTDOOR}{name}"] = max(own_step(series), step)
        if describe(str(name)).role == "weather" and in_the_open.difference(series["station"]):
            steps[str(name)] = max(own_step(series), step)
    return steps


def with_outside(
    panel: Panel, readings: Readings, judged: Readings, places: Mapping[str, Station], steps: Mapping[str, timedelta]
) -> Panel:
    """Fill these inputs' columns. Who measures what, and when, is told from `judged` alone."""
    if not steps:
        return panel
    measures = judged.series.select("station", "variable").cast(pl.String).sort("station")
    ends = panel.timeline.at(np.arange(len(panel)) + 1)
    by_station = readings.table.partition_by("station", as_dict=True)

    @cache
    def known(stations: tuple[str, ...], variable: str, step: timedelta) -> Floats:
        if len(stations) > 1:
            return measured_mean(np.stack([known((station,), variable, step) for station in stations]))
        # A direction is weighted by the speed.
        table = by_station[stations].filter(pl.col("variable").cast(pl.String).is_in([variable, "wind_speed"]))
        source = replace(readings, table=table)
        outer = grid(source, step, [variable], judged.stamps([variable], stations))
        outer = Revisions.of(outer, Faults.of(source, rooms=())).first_known
        finished = outer.timeline.indices(ends) - 1
        held: Floats = np.pad(outer.values.ravel(), 1, constant_values=np.nan)[finished.clip(-1, len(outer)) + 1]
        return held

    values = panel.values.copy()
    for name, step in steps.items():
        variable, kind = name.removeprefix(OUTDOOR), "indoor" if name.startswith(OUTDOOR) else "outdoor"
        sources = [places[at] for at in measures.filter(variable=variable)["station"] if places[at].kind == "outdoor"]
        takers = [places[at] for at in panel.stations if places[at].kind == kind and places[at] not in sources]
        for station, informants in informants_of(takers, sources).items():
            column = values[:, panel.stations.index(station), panel.variables.index(name)]
            # Angles have no plain mean.
            taken = known(informants[:1] if variable == "wind_direction" else informants, variable, step)
            np.copyto(column, taken, where=np.isnan(column))
    return replace(panel, values=values)


def informants_of(takers: list[Station], sources: list[Station]) -> dict[str, tuple[str, ...]]:
    """A room's own outdoor station, else the nearest source, else all whose distance is unknown."""
    closest, names = nearest(takers, sources), tuple(place.name for place in sources)
    unplaced = tuple(place.name for place in sources if place.latitude is None)

    def informants(taker: Station) -> tuple[str, ...]:
        if taker.outdoor_station is not None and taker.outdoor_station in names:
            return (taker.outdoor_station,)
        return closest.get(taker.name, ())[:1] or (names if taker.latitude is None else unplaced)

    return {taker.name: found for taker in takers if (found := informants(taker))}
