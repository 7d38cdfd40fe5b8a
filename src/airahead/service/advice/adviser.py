"""Each room's advice, from its newest readings and its forecast."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import get_args

import numpy as np

from airahead.data.durations import DAY
from airahead.data.variables import describe
from airahead.service.advice.control import Advice, advised, objection, safe_state, switch
from airahead.service.advice.settings import Device
from airahead.service.clock import from_micros, to_micros
from airahead.service.core import Service
from airahead.service.forecasting.batches import Batch, chance_above
from airahead.service.forecasting.cycle import TICK, Cycle, View
from airahead.service.store.database import insert_rows

_SCHEMA = [
    """
    CREATE TABLE advice (station TEXT, device TEXT, is_on INTEGER NOT NULL, since INTEGER NOT NULL,
        PRIMARY KEY (station, device))
    """
]
_MISSED_READINGS = 3


class Adviser:
    def __init__(self, service: Service, cycle: Cycle) -> None:
        service.database.migrate("advice", _SCHEMA)
        self._service, self._cycle, self._settings = service, cycle, service.config.advice
        self.advice: Mapping[str, Mapping[Device, Advice]] = {}
        """By room. Never changed: each round puts a new one in its place."""
        self._saved = {
            (room, device): (on, since) for room, device, on, since in service.database.query("SELECT * FROM advice")
        }
        self._chances: dict[tuple[Batch, range, str, float], list[float]] = {}
        service.schedule.every(5 * TICK, "Advice", self.advise)

    def advise(self) -> None:
        now, view = self._service.clock.now(), self._cycle.view
        self._chances = {key: found for key, found in self._chances.items() if key[0] in view.batches}
        rooms = {name for name, place in view.survey.places.items() if place.kind == "indoor"}
        # A room that has been silent for weeks is in no survey, and must stay in its safe state.
        rooms |= {room for room, _ in self._saved if room not in view.survey.places and view.survey.places}
        rooms &= set(self._service.readings.stations)
        self.advice = {room: advice for room in sorted(rooms) if (advice := self._of_room(room, view, now))}
        states = {
            (room, device): (one.on, to_micros(one.since))
            for room, advice in self.advice.items()
            for device, one in advice.items()
        }
        if changed := [(*key, *state) for key, state in states.items() if self._saved.get(key) != state]:
            with self._service.database.writing() as connection:
                insert_rows(connection, "REPLACE INTO advice", changed)
            self._saved |= states

    def _of_room(self, room: str, view: View, now: datetime) -> dict[Device, Advice]:
        settings, advice = self._settings, {}
        air, stale = self._air(room, view, now)
        for device in get_args(Device):
            limits, before = settings.limits(device), self._before(room, device)
            if not stale.isdisjoint(limits) or (before and limits and air.keys().isdisjoint(limits)):
                advice[device] = safe_state(device, before, now, "The readings are stale", settings)
            elif air.keys().isdisjoint(limits):
                continue
            elif device == "vent" and (cause := objection(air, self._outside(room, view, now), settings)):
                advice[device] = advised(before, False, now, cause)
            else:
                chances = {name: self._chance(room, view, now, name, limits[name]) for name in limits if name in air}
                advice[device] = switch(device, before, now, air, chances, settings)
        return advice

    def _before(self, room: str, device: Device) -> Advice | None:
        """From the store after a restart, so that the minimum run time holds."""
        if device in self.advice.get(room, {}):
            return self.advice[room][device]
        saved = self._saved.get((room, device))
        return Advice(bool(saved[0]), from_micros(saved[1]), "") if saved else None

    def _air(self, station: str, view: View, now: datetime) -> tuple[dict[str, float], set[str]]:
        """The fresh readings, and the stale variables. One that stopped a day before the others is neither."""
        latest = self._service.readings.latest(station)
        patience = max(self._settings.stale_after, _MISSED_READINGS * view.survey.paces.get(station, timedelta()))
        newest = max((time for time, _ in latest.values()), default=now)
        fresh = {name: value for name, (time, value) in latest.items() if abs(now - time) <= patience}
        return fresh, {name for name, (time, _) in latest.items() if name not in fresh and newest - time < DAY}

    def _outside(self, room: str, view: View, now: datetime) -> dict[str, float]:
        """The worse of what is measured outside and what is expected there while the vent would be open."""
        place = view.survey.places.get(room)
        if place is None or place.outdoor_station is None:
            return {}
        air, stale = self._air(place.outdoor_station, view, now)
        if any(describe(name).is_concentration for name in stale):
            return {}
        batch, position = view.located.get(place.outdoor_station, (None, 0))
        if batch and (leads := batch.leads_within(now, self._settings.min_run)):
            peaks = batch.forecast.median[position, leads.start : leads.stop].max(axis=0)
            for name, peak in zip(batch.forecast.variables, peaks.tolist(), strict=True):
                if name in air:
                    air[name] = float(np.fmax(air[name], peak))
        return air

    def _chance(self, room: str, view: View, now: datetime, variable: str, limit: float) -> float:
        if room not in view.located:
            return 0
        batch, position = view.located[room]
        key = batch, batch.leads_within(now, self._settings.ahead), variable, limit
        if key not in self._chances:
            self._chances[key] = np.nan_to_num(chance_above(batch.forecast, variable, limit, key[1])).tolist()
        return self._chances[key][position]
