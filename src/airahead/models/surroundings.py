"""Which stations inform one another: each outdoor station's neighbours."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Floats, Panel
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.records import record
from airahead.scores.correlations import correlation_matrix

NEIGHBOURS = 12
_FARTHEST_KM = 150
_EARTH_RADIUS_KM = 6371
_LEAST_CORRELATION = 0.3
_CORRELATION_STEPS = 4000
_PLACES_AT_ONCE = 128
_CELLS_AT_ONCE = 200_000


@record
class Surroundings:
    """The stations that a model was trained on. Only they are neighbours, so a newcomer changes no other forecast."""

    places: dict[str, Station]
    """Each with its `kind` settled."""
    neighbours: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, readings: Readings, targets: Panel, correlation: float = 0.0) -> "Surroundings":
        """Neighbours are the nearest stations.

        Without coordinates, or given a least `correlation`, they are those whose readings move most alike.
        """
        places = _settled(readings, readings.stations)
        measures_target = targets.any_measured(0, 2)
        outdoors = measures_target & [places[name].kind == "outdoor" for name in targets.stations]
        candidates = [places[targets.stations[station]] for station in np.flatnonzero(outdoors)]
        neighbours = {} if correlation else nearest(candidates, candidates)
        if len(neighbours) < len(candidates):
            alike = _correlations(targets.values[:: 1 + len(targets) // _CORRELATION_STEPS, outdoors])
            for place, row in zip(candidates, alike, strict=True):
                neighbours.setdefault(
                    place.name, _closest(place, candidates, -row, -(correlation or _LEAST_CORRELATION))
                )
        return cls(places, neighbours)

    def including(self, readings: Readings) -> "Surroundings":
        """With these readings' new stations too; they get neighbours if they have coordinates."""
        new = _settled(readings, [name for name in readings.stations if name not in self.places])
        candidates = [self.places[name] for name in self.neighbours]
        outdoors = [place for place in new.values() if place.kind == "outdoor"]
        return Surroundings(self.places | new, self.neighbours | nearest(outdoors, candidates))

    def rows(self, stations: tuple[str, ...], count: int) -> NDArray[np.int32]:
        """`[station, neighbour]`: where each station's first `count` neighbours stand in `stations`, or -1."""
        position = {name: rank for rank, name in enumerate(stations)}
        rows = np.full((len(stations), count), -1, np.int32)
        for row, station in zip(rows, stations, strict=True):
            names = self.neighbours.get(station, ())[:count]
            row[: len(names)] = [position.get(name, -1) for name in names]
        return rows

    def bearings(self, stations: tuple[str, ...], count: int) -> Floats:
        """`[station, neighbour × 2]`: how many kilometres east and north each lies; 0 where that is not known."""
        ranks = {name: rank for rank, name in enumerate(self.places)}
        places = np.radians(np.array([(at.longitude, at.latitude) for at in self.places.values()], float))
        ends = np.array([ranks.get(name, -1) for name in stations])[:, None].repeat(count + 1, axis=1)
        for row, station in zip(ends, stations, strict=True):
            names = self.neighbours.get(station, ())[:count]
            row[1 : 1 + len(names)] = [ranks[name] for name in names]
        here = places[ends[:, :1]]
        offsets = (places[ends[:, 1:]] - here + np.pi) % (2 * np.pi) - np.pi
        offsets[..., 0] *= np.cos(here[..., 1])
        kilometres: Floats = np.nan_to_num(offsets * _EARTH_RADIUS_KM).astype(np.float32)
        return kilometres.reshape(len(stations), 2 * count)

    def neighbourhood(self, by_station: Floats, stations: tuple[str, ...]) -> Floats:
        """`[station, time, variable]` to the mean of what each station's neighbours measured at each time."""
        means, rows = np.empty(by_station.shape, np.float32), self.rows(stations, NEIGHBOURS)
        size = _CELLS_AT_ONCE // (len(by_station) * by_station.shape[2]) + 1
        for start in range(0, by_station.shape[1], size):
            values = by_station[:, start : start + size]
            # Each value beside a count of 1, and a last station of zeros for the neighbours that are lacking.
            terms = np.zeros((len(values) + 1, 2, *values.shape[1:]), np.float32)
            terms[:-1, 1] = measured = ~np.isnan(values)
            np.copyto(terms[:-1, 0], values, where=measured)
            sums = np.zeros_like(terms[:-1])
            for column in rows.T[(rows >= 0).any(axis=0)]:
                sums += terms[column]
            with np.errstate(invalid="ignore"):
                np.divide(sums[:, 0], sums[:, 1], out=means[:, start : start + size])
        return means


def measured_mean(values: Floats) -> Floats:
    """Along the first axis; NaN where nothing was measured."""
    measured = ~np.isnan(values)
    counts = measured.sum(axis=0, dtype=np.float32)
    mean: Floats = np.where(measured, values, 0).sum(axis=0) / np.where(counts > 0, counts, np.nan)
    return mean


def _settled(readings: Readings, names: Collection[str]) -> dict[str, Station]:
    rooms = set(readings.rooms) if names else set()
    known: Mapping[str, Station] = readings.places
    return {
        name: replace(known.get(name, Station(name)), kind="indoor" if name in rooms else "outdoor") for name in names
    }


def nearest(places: list[Station], candidates: list[Station]) -> dict[str, tuple[str, ...]]:
    """Neighbours for those of `places` that have coordinates."""
    places, candidates = ([place for place in group if place.latitude is not None] for group in (places, candidates))
    if not places or not candidates:
        return {}
    points, latitudes = _on_globe(candidates), np.array([place.latitude for place in candidates], float)
    own, own_latitudes = _on_globe(places), np.array([place.latitude for place in places], float)
    reach, found = np.degrees(_FARTHEST_KM / _EARTH_RADIUS_KM) + 1e-6, dict[str, tuple[str, ...]]()
    # A band of latitude at a time, since all pairs of a national network would not fit in memory.
    for band in np.array_split(np.argsort(own_latitudes), len(places) // _PLACES_AT_ONCE + 1):
        south, north = own_latitudes[band[[0, -1]]] + (-reach, reach)
        near = np.flatnonzero((latitudes >= south) & (latitudes <= north))
        for at, cosines in zip(band, own[band] @ points[near].T, strict=True):
            best = cosines >= (
                np.partition(cosines, -NEIGHBOURS - 1)[-NEIGHBOURS - 1] if len(near) > NEIGHBOURS else -2
            )
            kilometres = _EARTH_RADIUS_KM * np.arccos(cosines[best].clip(-1, 1))
            found[places[at].name] = _closest(places[at], [candidates[c] for c in near[best]], kilometres, _FARTHEST_KM)
    return {place.name: found[place.name] for place in places}


def _closest(
    place: Station, candidates: list[Station], distances: NDArray[np.floating], limit: float
) -> tuple[str, ...]:
    ranked = np.argsort(distances, kind="stable")[: NEIGHBOURS + 1]
    names = [candidates[rank].name for rank in ranked if distances[rank] <= limit]
    return tuple(name for name in names if name != place.name)[:NEIGHBOURS]


def _on_globe(places: list[Station]) -> NDArray[np.float64]:
    latitude, longitude = np.radians(np.array([(place.latitude, place.longitude) for place in places], float)).T
    return np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], 1)


def _correlations(values: Floats) -> NDArray[np.float64]:
    """Between stations, over the times and variables that both measured."""
    anomalies = values - measured_mean(values)
    scaled = anomalies / np.sqrt(measured_mean(anomalies**2)).clip(1e-6)
    return np.nan_to_num(correlation_matrix(scaled.swapaxes(1, 2).reshape(-1, values.shape[1])))
