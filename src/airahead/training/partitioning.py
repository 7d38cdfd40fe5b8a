"""Cutting a network into compact regions, and finding the halo of stations that inform each."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import describe
from airahead.models.outside import informants_of
from airahead.models.surroundings import nearest

Names = tuple[str, ...]


def partition(stations: Sequence[str], places: Mapping[str, Station], count: int) -> list[Names]:
    """Regions of equal size, by cutting across the longer side again and again. Those next in the list lie close.

    A room without coordinates stands at its outdoor station. Other such stations come last, in order of name.
    """

    def position(name: str) -> tuple[float | None, float | None]:
        place = places.get(name, Station(name))
        if place.latitude is None and place.outdoor_station is not None:
            place = places.get(place.outdoor_station, place)
        return place.latitude, place.longitude

    names = sorted(stations)
    degrees = np.array([position(name) for name in names], float)

    def cut(members: np.typing.NDArray[np.int64], parts: int) -> list[Names]:
        if parts == 1:
            return [tuple(names[member] for member in sorted(members))]
        own = degrees[members]
        sides = (np.fmax.reduce(own) - np.fmin.reduce(own)) * [1, np.cos(np.radians(np.fmin.reduce(own[:, 0])))]
        members = members[np.argsort(own[:, int(sides[1] > sides[0])], kind="stable")]
        first, rest = np.split(members, [len(members) * (parts // 2) // parts])
        return cut(first, parts // 2) + cut(rest, parts - parts // 2)

    return cut(np.arange(len(names)), count)


def informing(readings: Readings, series: pl.DataFrame, targets: Names, stations: Names) -> dict[str, set[str]]:
    """For each of these stations, its neighbours and those from which it takes its outside or weather that it lacks.

    `series` has a row for each `station` and `variable` that was measured.
    """
    rooms, found = set(readings.rooms), {name: set[str]() for name in stations}
    outdoors = series.filter(~pl.col("station").is_in(readings.rooms))

    def located(names: Sequence[str] | pl.Series) -> list[Station]:
        return [readings.places.get(name, Station(name)) for name in names]

    monitors = outdoors.filter(pl.col("variable").is_in(targets))["station"].unique(maintain_order=True)
    links = [nearest(located([name for name in stations if name not in rooms]), located(monitors))]
    for (variable,), measured in outdoors.group_by("variable", maintain_order=True):
        sources, is_weather = set(measured["station"]), describe(str(variable)).role == "weather"
        takers = [name for name in stations if name in rooms or (is_weather and name not in sources)]
        links.append(informants_of(located(takers), located(measured["station"])))
    for link in links:
        for name, others in link.items():
            found[name].update(others)
    return found
