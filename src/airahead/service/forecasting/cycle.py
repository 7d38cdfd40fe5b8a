"""The cycle: forecast a group again when readings have finished a step, or changed one that was finished."""

import logging
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial
from math import gcd
from zoneinfo import ZoneInfo

from prometheus_client import Gauge

from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.data.forecasts import RECENT_DAYS
from airahead.data.gridding import COMPLETENESS
from airahead.data.timeline import Timeline
from airahead.errors import InputError
from airahead.models.latest import forecast_latest
from airahead.models.rehearsal import lookback
from airahead.service.clock import from_micros
from airahead.service.core import Service
from airahead.service.forecasting.archive import Archive
from airahead.service.forecasting.batches import Batch, batches_of
from airahead.service.forecasting.groups import SPAN, Group, Survey
from airahead.service.forecasting.lineup import Duty, Lineup, cause_of
from airahead.service.forecasting.skill import LiveSkill
from airahead.service.forecasting.weather import GroupWeather, with_weather_if_it_serves
from airahead.service.interpreter import heavy_work
from airahead.service.store.database import Unwritable

log = logging.getLogger(__name__)

TICK = timedelta(seconds=1)
_CLOCK_ERROR = MINUTE
_STEPS_FITTED = 4032
"""Two weeks of a room's. The fit of a first model is the most memory that a small network ever takes."""


@dataclass(frozen=True, eq=False)
class View:
    """Never changed: each cycle puts a new one in its place."""

    batches: tuple[Batch, ...] = ()
    waiting: Mapping[str, str] = field(default_factory=dict)
    survey: Survey = field(default_factory=lambda: Survey({}, {}, {}, {}, ()))
    duties: Mapping[Group, list[Duty]] = field(default_factory=dict)

    @cached_property
    def located(self) -> dict[str, tuple[Batch, int]]:
        """Each station that has a forecast, its batch, and its position there."""
        return {name: (batch, at) for batch in self.batches for at, name in enumerate(batch.forecast.stations)}

    def reason(self, station: str) -> str:
        """Why a station that has readings has no forecast."""
        return self.waiting.get(station, "Its first readings have only just come.")


class Cycle:
    def __init__(self, service: Service) -> None:
        self._service, self._settings = service, service.config.forecast
        self.lineup = Lineup(service)
        own = self.lineup.own
        self.horizon = max(self._settings.horizon, own.horizon if own else timedelta())
        self.archive = Archive(service.database, self.horizon + self._settings.keep)
        self.skill = LiveSkill(service.database, self.archive)
        self.view = View()
        self.is_busy = False
        self._drifts = self.lineup.shelf.drifts()
        service.readings.resolutions = _resolutions(service, own.layout.step if own else DAY)
        self._unseen = dict.fromkeys(service.readings.stations, from_micros(0))
        """The earliest reading at each station that no forecast has taken in."""
        self._rests: dict[str, tuple[datetime, timedelta]] = {}
        self._seconds = Gauge(
            "airahead_forecast_cycle_seconds", "How long the last cycle took.", registry=service.metrics
        )
        service.schedule.every(TICK, "Forecasts", self.run)

    def run(self) -> None:
        now = self._service.clock.now()
        for station, earliest in self._service.readings.take_changes().items():
            self._unseen[station] = min(earliest, self._unseen.get(station, earliest))
        remodelled, due = self.lineup.refresh(), self._due(now)
        if due or remodelled:
            self.is_busy = True
            try:
                with heavy_work(len(self._service.readings.stations)):
                    self._renew(due, remodelled, now)
            finally:
                self.is_busy = False

    def _renew(self, due: Mapping[str, datetime], remodelled: Collection[str], now: datetime) -> None:
        began = time.perf_counter()
        self._see(due)
        before, survey = self.view, Survey.of(self._service.readings, self._settings, self.lineup.own)
        batches = {group: [one for one in before.batches if one.group == group] for group in survey.groups}
        duties = {group: before.duties.get(group, []) for group in survey.groups}
        waiting, renewed = dict(survey.waiting), []
        for group, members in survey.groups.items():
            is_same = members.keys() == before.survey.groups.get(group, {}).keys()
            if is_same and group.name not in remodelled and due.keys().isdisjoint(members):
                waiting |= {name: before.waiting[name] for name in members if name in before.waiting}
                continue
            duties[group], batches[group], reasons = self._forecast(survey, group, now)
            waiting |= reasons
            renewed += [batches[group]] * bool(batches[group])
        self.view = View(tuple(batch for group in batches.values() for batch in group), waiting, survey, duties)
        try:
            for made in renewed:
                self.archive.add(made)
                self.skill.score(made, now)
        finally:
            seconds = time.perf_counter() - began
            self._rest(due, before, now, timedelta(seconds=seconds))
            if renewed:
                self._seconds.set(seconds)

    def _due(self, now: datetime) -> dict[str, datetime]:
        """The stations that have news, each with the time before which its readings lie in finished steps."""
        view, due = self.view, {}
        unplaced = Timeline(from_micros(0), self._service.readings.resolutions["indoor"])
        open_steps: dict[Timeline, datetime] = {}
        for station, earliest in self._unseen.items():
            batch, _ = view.located.get(station, (None, 0))
            timeline = batch.forecast.timeline if batch else unplaced
            finished = now + _CLOCK_ERROR
            # One reading fills a step of its own length. A faster logger's step must run out first.
            if view.survey.paces.get(station, DAY) < COMPLETENESS * timeline.step:
                if timeline not in open_steps:
                    open_steps[timeline] = timeline.time(timeline.index(now))
                finished = open_steps[timeline]
            if earliest < finished and not self._is_resting(station, batch, now, finished):
                due[station] = finished
        return due

    def _is_resting(self, station: str, batch: Batch | None, now: datetime, finished: datetime) -> bool:
        if batch is None or now >= self._rests.get(batch.group.name, (now,))[0]:
            return False
        return finished <= batch.times[1] or self._service.readings.last_heard(station) < batch.times[1]

    def _rest(self, due: Mapping[str, datetime], before: View, now: datetime, took: timedelta) -> None:
        """A large network's readings trickle in, so each further forecast from one origin waits twice as long."""
        origins = {batch.group: batch.times[0] for batch in before.batches}
        for group, origin in {batch.group: batch.times[0] for batch in self.view.batches if batch.made == now}.items():
            _, last = self._rests.get(group.name, (now, took))
            rest = min(2 * max(last, took) if origins.get(group) == origin else 2 * took, group.step / 4)
            self._rests[group.name] = now + rest, rest

    def _see(self, due: Mapping[str, datetime]) -> None:
        for station, finished in due.items():
            if self._service.readings.last_heard(station) >= finished:
                self._unseen[station] = finished
            else:
                del self._unseen[station]

    def _forecast(self, survey: Survey, group: Group, now: datetime) -> tuple[list[Duty], list[Batch], dict[str, str]]:
        """Whatever goes wrong in one group leaves the others their forecasts."""
        members, batches = survey.groups[group], list[Batch]()
        span = min(SPAN, max(_STEPS_FITTED * group.step, 3 * self.horizon) + self._lag(members, now))
        history = partial(survey.readings, self._service.readings, group, span, now + _CLOCK_ERROR)
        try:
            duties = self.lineup.duties(group, members, history)
            for duty in duties:
                batches += self._batches(survey, group, duty, now)
        except InputError as error:
            return [], [], dict.fromkeys(members, cause_of(error))
        except Exception:
            log.exception("Forecasting %s failed", group.name)
            return [], [], dict.fromkeys(members, "Its forecast failed. The service's log has the cause.")
        reasons = dict.fromkeys(members, "What it measures is new here, and the model needs more history of it.")
        for duty in duties:
            reasons |= dict.fromkeys(duty.members, "It has measured no whole step in the 24 hours up to the origin.")
        served = {station for batch in batches for station in batch.forecast.stations}
        return duties, batches, {name: reason for name, reason in reasons.items() if name not in served}

    def _lag(self, stations: Collection[str], now: datetime) -> timedelta:
        """Spans count back from the newest reading of any station, which may be of another group."""
        return (self._service.readings.newest or now) - max(map(self._service.readings.last_heard, stations))

    def _batches(self, survey: Survey, group: Group, duty: Duty, now: datetime) -> list[Batch]:
        model, store = duty.model, self._service.readings
        drift, windows = self._drifts.get(duty.name), duty.windows
        longest = max(windows.values())
        behind = self._lag(duty.members, now)
        wanted = max(lookback(model, drift), (RECENT_DAYS + 1) * DAY) + behind
        spans = {name: min(wanted - longest + window, max(longest + DAY, SPAN)) for name, window in windows.items()}
        readings = survey.readings(store, group, spans, now + _CLOCK_ERROR)
        runs = GroupWeather(self._service.weather, duty.members, readings.places, model.horizon, group.step)
        heard = (store.newest or now) - behind
        weather = runs.to_forecast(now, heard, model.layout.weather) if model.reads_weather else None
        work = partial(forecast_latest, model, readings, duty.options, drift=drift, now=now)
        forecast = with_weather_if_it_serves(work, weather)
        if (new := forecast.drift) and (drift is None or (drift.model, drift.stop) != (new.model, new.stop)):
            self._drifts[duty.name] = new
            with suppress(Unwritable):  # It can be worked out again.
                self.lineup.shelf.keep_drift(duty.name, new)
        return list(batches_of(duty.name, group, forecast, self._settings.index, now))


def _resolutions(service: Service, own_step: timedelta) -> dict[str, timedelta]:
    """The longest intervals that lie within one step of any group, on the local clock."""
    settings, now = service.config.forecast, service.clock.now()
    offset = now.astimezone(ZoneInfo(service.config.timezone or "UTC")).utcoffset() or DAY
    # Below an hour, a station's own step may be any multiple of five minutes.
    spans = {"indoor": (settings.room_step, 5 * MINUTE), "outdoor": (settings.outdoor_step, HOUR, offset)}
    if settings.outdoor_step < HOUR:
        spans["outdoor"] += (5 * MINUTE,)
    return {kind: gcd(*(span // MINUTE for span in (*own, own_step))) * MINUTE for kind, own in spans.items()}
