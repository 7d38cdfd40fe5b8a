"""A room's outside: outdoor pollutants and weather as further inputs, each known only once its interval has ended."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl

from airahead.data.cadence import own_step
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import OUTDOOR
from airahead.models.surroundings import measured_mean, nearest


def outside_steps(readings: Readings, cadences: pl.DataFrame, step: timedelta) -> dict[str, timedelta]:
    """Each input that outdoor stations could give these readings' rooms, and the step at which it comes."""
    if not readings.rooms:
        return {}
    outdoors = cadences.filter(~pl.col("station").is_in(readings.rooms)).sort("variable")
    by_variable = outdoors.group_by("variable", maintain_order=True)
    return {f"{OUTDOOR}{name}": max(own_step(series), step) for (name,), series in by_variable}


def with_outside(
    panel: Panel, readings: Readings, judged: Readings, places: Mapping[str, Station], steps: Mapping[str, timedelta]
) -> Panel:
    """Fill the rooms' columns of these inputs. Who measures what is told from `judged` alone."""
    rooms = [places[name] for name in panel.stations if places[name].kind == "indoor"]
    outdoors = pl.col("station").is_in([name for name in readings.stations if places[name].kind == "outdoor"])
    if not steps or not rooms or (table := readings.table.filter(outdoors)).is_empty():
        return panel
    measures = judged.table.filter(outdoors).select(pl.col("station", "variable").cast(pl.String)).unique()
    ends = panel.timeline.at(np.arange(len(panel)) + 1)
    values = panel.values.copy()
    for step in sorted(set(steps.values())):
        names = [name.removeprefix(OUTDOOR) for name in steps if steps[name] == step]
        outer = grid(replace(readings, table=table), step, names)
        finished = outer.timeline.indices(ends) - 1
        known = np.flatnonzero((finished >= 0) & (finished < len(outer)))
        for column, name in enumerate(names):
            candidates = [places[station] for station in sorted(measures.filter(variable=name)["station"])]
            for room in rooms:
                rows = [outer.stations.index(station) for station in _informants(room, candidates, name)]
                mean = measured_mean(outer.values[:, rows, column].T)
                at = known, panel.stations.index(room.name), panel.variables.index(f"{OUTDOOR}{name}")
                values[at] = mean[finished[known]]
    return replace(panel, values=values)


def _informants(room: Station, candidates: list[Station], variable: str) -> list[str]:
    """The room's own outdoor station if it measures this, else the nearest that does, else all that are unplaced."""
    if any(place.name == room.outdoor_station for place in candidates):
        return [str(room.outdoor_station)]
    if closest := nearest([room], candidates).get(room.name):
        return [closest[0]]
    names = [place.name for place in candidates if room.latitude is None or place.latitude is None]
    return names[:1] if variable == "wind_direction" else names  # Angles have no plain mean.
