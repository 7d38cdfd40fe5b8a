"""Which stations can be forecast, which of them together, and why the others must wait."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import polars as pl

from airahead.data.cadence import cadences, own_step, too_coarse
from airahead.data.durations import DAY, MICROSECOND, format_duration
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import describe, glossary_order
from airahead.data.wording import listed
from airahead.models.forecaster import Forecaster
from airahead.models.surroundings import nearest
from airahead.service.forecasting.settings import ForecastSettings
from airahead.service.store.readings import ReadingStore
from airahead.service.store.recent import Extent

SPAN = 35 * DAY
"""Of the readings that are surveyed, and that a first model is fitted to."""
_LEAST_STEPS = 24
_READINGS_FOR_PACE = 100


class Group(NamedTuple):
    """Stations that can share a model."""

    kind: Literal["outdoor", "indoor"]
    step: timedelta

    @property
    def name(self) -> str:
        return f"{self.kind}-{format_duration(self.step)}"


Members = dict[str, dict[str, int]]
"""Each station's targets, and about how many steps of each have readings."""


@dataclass(frozen=True)
class Survey:
    groups: dict[Group, Members]
    waiting: dict[str, str]
    """Why each of the other stations has no forecast."""
    paces: dict[str, timedelta]
    """The usual time between a station's readings, once it has sent two."""
    places: dict[str, Station]
    """Each with its kind settled."""
    weather_stations: tuple[str, ...]
    """Those outdoors that measure no target."""

    @classmethod
    def of(cls, store: ReadingStore, settings: ForecastSettings, own: Forecaster | None) -> "Survey":
        """`own` is the user's model file, which sets the step and the targets wherever it fits."""
        extents, readings = store.extents(SPAN), store.recent(SPAN, most=_READINGS_FOR_PACE)
        rooms, series = set(readings.rooms), cadences(readings)
        places = {
            name: replace(readings.places.get(name, Station(name)), kind="indoor" if name in rooms else "outdoor")
            for name in extents
        }
        targets = settings.targets or [name for name in readings.variables if describe(name).is_concentration]
        of_targets = series.filter(pl.col("variable").cast(pl.String).is_in(targets))
        own_steps = {
            station: step
            for alike in _finest(of_targets).partition_by("usual")
            for step in [own_step(alike)]
            for station in alike["station"]
        }
        paces = {station: usual * MICROSECOND for station, usual in _finest(series)["station", "usual"].iter_rows()}
        waiting = dict.fromkeys(store.stations, f"It has sent nothing for over {SPAN.days} days.")
        groups: dict[Group, Members] = defaultdict(dict)
        coarse: dict[timedelta, set[tuple[str, str]]] = {}
        weather_stations = []
        for station, measured in sorted(extents.items()):
            kind: Literal["indoor", "outdoor"] = "indoor" if station in rooms else "outdoor"
            if not (wanted := {name: extent for name, extent in measured.items() if name in targets}):
                waiting[station] = _no_target(measured, settings.targets)
                weather_stations += [station] * (kind == "outdoor")
                continue
            if (step := own_steps.get(station)) is None:
                waiting[station] = "It has sent one reading so far, which does not tell its pace."
                continue
            if own and is_for(own, kind) and step <= own.layout.step and wanted.keys() & set(own.layout.targets):
                step, wanted = own.layout.step, {name: wanted[name] for name in own.layout.targets if name in wanted}
            else:
                step = max(step, settings.room_step if kind == "indoor" else settings.outdoor_step)
            if step not in coarse:
                coarse[step] = set(too_coarse(of_targets, step)["station", "variable"].iter_rows())
            steps = _steps({name: one for name, one in wanted.items() if (station, name) not in coarse[step]}, step)
            if ready := {name: count for name, count in steps.items() if count >= _LEAST_STEPS}:
                groups[Group(kind, step)][station] = ready
                waiting.pop(station, None)
            else:
                waiting[station] = _too_few(steps, step)
        return cls(dict(groups), waiting, paces, places, tuple(weather_stations))

    def informants(self, group: Group) -> list[str]:
        """The group's stations, and those that its model reads beside them: the weather, or each room's outside."""
        members = list(self.groups[group])
        if group.kind == "outdoor":
            return [*members, *self.weather_stations]
        outdoors = {name: place for name, place in self.places.items() if place.kind == "outdoor"}
        closest = nearest([self.places[name] for name in members], list(outdoors.values()))
        named = {name: self.places[name].outdoor_station for name in members}
        outsides = (named[name] or next(iter(closest.get(name, ())), None) for name in members)
        return [*members, *{name for name in outsides if name in outdoors}]

    def readings(
        self, store: ReadingStore, group: Group, span: timedelta | Mapping[str, timedelta], until: datetime
    ) -> Readings:
        readings = store.recent(span, self.informants(group))
        # A station whose clock is fast must not move every other's origin into the future.
        is_early = store.newest is not None and store.newest >= until
        settled = readings.places | self.places
        return replace(readings.before(until) if is_early else readings, places=settled, source=group.name)


def is_for(model: Forecaster, kind: str) -> bool:
    """Whether it was trained on stations of this kind."""
    places = model.surroundings.places
    return not places or any(places[name].kind == kind for name in model.layout.at or places if name in places)


def targets_of(members: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    return tuple(sorted({name for names in members.values() for name in names}, key=glossary_order))


def _finest(series: pl.DataFrame) -> pl.DataFrame:
    """Of `cadences`, each station's fastest among those that have sent at least half as many readings as any."""
    settled = series.filter(pl.col("gaps") * 2 >= pl.col("gaps").max().over("station"))
    return settled.sort("usual").unique("station", keep="first")


def _steps(extents: Mapping[str, Extent], step: timedelta) -> dict[str, int]:
    """Leaving out the variables that stopped a day or more before the station's last."""
    oldest = max([extent.last for extent in extents.values()], default=0) - DAY // MICROSECOND
    length = step // MICROSECOND
    return {
        name: min(extent.readings, (extent.last - extent.first) // length + 1)
        for name, extent in extents.items()
        if extent.last >= oldest
    }


def _no_target(measured: Collection[str], targets: tuple[str, ...] | None) -> str:
    lacks = f"none of {listed(targets)}" if targets else "no pollutant"
    return f"It measures {lacks}, only {listed(sorted(measured, key=glossary_order))}. Set forecast.targets for those."


def _too_few(steps: Mapping[str, int], step: timedelta) -> str:
    if not steps:
        return "It reports too seldom: a forecast needs a reading on most days."
    most, length = max(steps.values()), format_duration(step)
    return f"It has readings for {most} step{'s' * (most > 1)} of {length}, and a forecast needs {_LEAST_STEPS}."
