"""Taking readings out of the store again: a retired station's, or those that were wrong."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.notes import shown
from airahead.io.spellings import spelled_variable
from airahead.service.core import Service
from airahead.service.intake.scalars import checked_name
from airahead.service.store.columns import ROWS, bounds, where
from airahead.service.store.series import Series

_HOURS_AT_ONCE = 240
_LAST_WITHIN = "SELECT id FROM series WHERE last_time >= :since AND last_time < :until"


@dataclass(frozen=True)
class Removal:
    service: Service
    series: list[Series]
    since: datetime | None
    until: datetime | None

    @classmethod
    def of(
        cls, service: Service, stations: Sequence[str], variable: str | None, since: str | None, until: str | None
    ) -> "Removal":
        """From a user's words. An empty one is refused, and never taken for "all"."""
        series = list[Series]()
        for station in dict.fromkeys(service.station_called(checked_name(name, "station")) for name in stations):
            if not (own := service.readings.series(station)):
                raise InputError(f"No station called {station} has readings.")
            names = list(own) if variable is None else [spelled_variable(variable)[0]]
            if names[0] not in own:
                raise InputError(f"{station} has no '{shown(names[0])}', only {listed(list(own), 20)}.")
            series += [own[name] for name in names]
        return cls(service, series, service.moment(since), service.moment(until))

    def count(self) -> int:
        condition, parameters = where(self.series, *bounds(self.since, self.until))
        with self.service.database.reading() as connection:
            return int(connection.execute(f"SELECT count(*) FROM readings {condition}", parameters).fetchone()[0])

    def carry_out(self) -> None:
        """In short transactions, between which the service goes on. A series or a station with nothing left goes."""
        store, left = self.service.readings, {one.number: one for one in self.series}
        for period in store.periods(self.since, self.until, _HOURS_AT_ONCE):
            condition, parameters = where(list(left.values()), *bounds(*period))
            with store.editing() as connection:
                connection.execute(f"DELETE FROM readings {condition}", parameters)
                for (number,) in connection.execute(_LAST_WITHIN, parameters).fetchall():
                    if number in left and not _find_last(connection, left[number]):
                        del left[number]  # A new series may get its number.
                        connection.execute("DELETE FROM series WHERE id = ?", (number,))
                connection.execute("DELETE FROM stations WHERE name NOT IN (SELECT station FROM series)")


def _find_last(connection: sqlite3.Connection, series: Series) -> bool:
    condition, parameters = where([series], *bounds(None, None))
    if last := connection.execute(f"{ROWS} {condition} ORDER BY hour DESC, micros DESC", parameters).fetchone():
        connection.execute("UPDATE series SET last_time = ?, last_value = ? WHERE id = ?", (*last[1:], series.number))
    return last is not None
