"""The part of the stored weather forecasts that one group needs. All of it would take gigabytes on a room's steps."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

import polars as pl

from airahead.data.durations import DAY
from airahead.data.stations import Station
from airahead.errors import InputError
from airahead.models.surroundings import nearest
from airahead.service.store.weather import Reach, WeatherStore

_Result = TypeVar("_Result")
_OLDEST_RUN, _LAG = 4 * DAY, DAY


@dataclass(frozen=True)
class GroupWeather:
    store: WeatherStore
    members: Collection[str]
    places: Mapping[str, Station]
    """Of any station or site."""
    horizon: timedelta
    step: timedelta

    def to_forecast(self, now: datetime, heard: datetime, variables: Collection[str]) -> pl.DataFrame | None:
        """`heard` is the newest reading's stamp. The origin may lag it, and then reads a later run's past hours."""
        since, reach = now - _OLDEST_RUN, Reach(now, self.horizon + 2 * self.step, heard - _LAG)
        return self.store.read(since, self._sites(since), variables, reach)

    def to_fit(self, since: datetime, until: datetime) -> pl.DataFrame | None:
        reach = Reach(until, self.horizon + 2 * self.step, until)
        return self.store.read(since, self._sites(since), None, reach, daily=True)

    def _sites(self, since: datetime) -> set[str]:
        """Each member's, as a model chooses it. For one that has none, those that may be for any station."""
        sites = set(self.store.last_issued(since))
        members = [self.places.get(name, Station(name)) for name in self.members]
        direct = {one.name: _first_of(sites, one.name, one.outdoor_station, "") for one in members}
        located = [self.places[name] for name in sorted(sites) if name in self.places]
        closest = nearest([one for one in members if direct[one.name] is None], located)
        chosen = {_first_of(sites, site, *closest.get(name, ())) for name, site in direct.items()}
        strangers = sites.difference(self.members)
        return sites & chosen | (strangers if None in chosen and len(strangers) == 1 else set())


def _first_of(sites: set[str], *choices: str | None) -> str | None:
    return next((name for name in choices if name in sites), None)


def with_weather_if_it_serves(work: Callable[[pl.DataFrame | None], _Result], weather: pl.DataFrame | None) -> _Result:
    """It may have no site for the stations that have readings."""
    try:
        return work(weather)
    except InputError as error:
        if not str(error).startswith("--weather"):
            raise
        return work(None)
