"""Where the stations stand, as their messages and the settings tell it."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from airahead.data.stations import Station
from airahead.service.store.database import insert_rows

_GPS_JITTER = 0.002
"""Degrees: about 200 m."""


class StationIndex:
    """The table `stations` in memory. What `listed` says of a station counts for more than what it was `told`."""

    def __init__(self, listed: Mapping[str, Station]) -> None:
        self._told, self._listed = dict[str, Station](), listed
        self.places = dict(listed)
        """Never changed: news puts another in its place."""

    def load(self, told: Sequence[Station]) -> None:
        """In the place of all that it was told."""
        self._told = {one.name: one for one in told}
        self.places = {**self._listed, **self._settled(told)}

    def write(self, connection: sqlite3.Connection, places: Sequence[Station]) -> list[Station]:
        """Those that are news, which go to `update` after the commit."""
        news: dict[str, Station] = {}
        for place in places:
            old = news.get(place.name) or self._told.get(place.name)
            if not _is_much_the_same(old, new := _overlaid(old, place)):
                news[place.name] = new
        insert_rows(connection, "REPLACE INTO stations", [astuple(place) for place in news.values()])
        return list(news.values())

    def update(self, told: Sequence[Station]) -> None:
        if told:
            self._told |= {one.name: one for one in told}
            self.places = self.places | self._settled(told)

    def _settled(self, told: Sequence[Station]) -> dict[str, Station]:
        return {one.name: _overlaid(one, self._listed.get(one.name, one)) for one in told}


def _overlaid(under: Station | None, over: Station) -> Station:
    return replace(under or over, **{name: value for name, value in vars(over).items() if value is not None})


def _is_much_the_same(old: Station | None, new: Station) -> bool:
    if old is None or (old.kind, old.outdoor_station) != (new.kind, new.outdoor_station):
        return False
    pairs = ((old.latitude, new.latitude), (old.longitude, new.longitude))
    return all(a == b or (a is not None and b is not None and abs(a - b) < _GPS_JITTER) for a, b in pairs)
