"""What the broker retains: each station's forecast, alerts and advice, and Home Assistant's entities."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from airahead.service.advice.adviser import Adviser
from airahead.service.advice.control import Advice, safe_state
from airahead.service.advice.settings import Device
from airahead.service.alerts.watch import Alerts
from airahead.service.broker import Broker
from airahead.service.core import Service
from airahead.service.forecasting.batches import Batch
from airahead.service.forecasting.cycle import TICK, Cycle, View
from airahead.service.outputs.discovery import ADVICE_LASTS_SECONDS, Discovery
from airahead.service.outputs.messages import forecast_messages, reason_message

_MOST_ANNOUNCED = 100


class _Changes:
    """Publishes only what differs from the last time, until told that the broker may have forgotten."""

    def __init__(self, broker: Broker) -> None:
        self._broker, self._sent = broker, dict[str, int]()
        self._retained = defaultdict[str, set[str]](set)
        self.losses = 0

    def forget(self) -> None:
        self._sent = {}
        self.losses += 1

    def publish(self, station: str, messages: Iterable[tuple[str, object]], retain: bool = True) -> None:
        for topic, message in messages:
            text = message if isinstance(message, str) else json.dumps(message, separators=(",", ":"))
            if self._sent.get(topic) != hash(text):
                self._sent[topic] = hash(text)
                self._broker.publish(topic, text, retain=retain)
                if retain:
                    self._retained[station].add(topic)

    def withdraw_all_but(self, stations: Iterable[str]) -> None:
        """An empty message ends a retained one, and removes an entity from Home Assistant."""
        for station in set(self._retained).difference(stations):
            for topic in sorted(self._retained.pop(station)):
                self._sent.pop(topic, None)
                self._broker.publish(topic, "", retain=True)


class Publisher:
    """Nothing is queued while the broker is away: it gets what holds when it is back."""

    def __init__(self, service: Service, broker: Broker, cycle: Cycle, alerts: Alerts, adviser: Adviser) -> None:
        self._service, self._broker = service, broker
        self._cycle, self._alerts, self._adviser = cycle, alerts, adviser
        self._settings = service.config.home_assistant
        self._changes, self._discovery = _Changes(broker), Discovery(broker, self._settings.prefix)
        self._published: set[tuple[Batch, object]] = set()
        self._states: object = None
        self._advising, self._has_left = threading.Lock(), False
        broker.on_connect.append(self._changes.forget)
        if self._settings.enabled:
            broker.listen(f"{self._settings.prefix}/status", self._heard_home_assistant)
        service.schedule.every(TICK, "Advice to MQTT", self._advice)
        service.schedule.every(TICK, "Forecasts to MQTT", self._forecasts)
        service.resources.append(self._leaving_safe())

    def _heard_home_assistant(self, status: bytes) -> None:
        if status == b"online":
            self._changes.forget()

    def _forecasts(self) -> None:
        view, now = self._cycle.view, self._service.clock.now()
        if not self._broker.connected:
            return
        self._changes.withdraw_all_but(self._service.readings.stations)
        if not view.survey.places or self._cycle.is_busy:
            return
        # "In an hour" and "today" move on without a new forecast. Any zone's midnight is on a quarter of an hour.
        turn = self._changes.losses, now.timestamp() // 900
        for batch in view.batches:
            if (batch, turn) not in self._published:
                for at, (station, message) in enumerate(forecast_messages(batch, now)):
                    if self._cycle.is_busy:
                        return  # The rest would slow the forecast that is about to replace them.
                    if self._is_announced(station, view):
                        self._changes.publish(station, self._discovery.of_forecast(batch, at))
                    self._changes.publish(station, [(self._broker.topic("forecast", station), message)])
                self._published.add((batch, turn))
        self._published = {(batch, turn) for batch in view.batches}
        if self._states != (states := (view, turn, self._alerts.book.revision)):
            self._publish_states(view)
            self._states = states

    def _publish_states(self, view: View) -> None:
        texts = defaultdict[str, list[str]](list)
        for episode in self._alerts.episodes:
            texts[episode.station] += [episode.text] * (episode.ended is None)
        for station in self._service.readings.stations:
            state = {"state": "ON" if texts[station] else "OFF", "alerts": texts[station]}
            messages: dict[str, object] = {self._broker.topic("alerting", station): state}
            if station not in view.located:
                messages[self._broker.topic("forecast", station)] = reason_message(station, view.reason(station))
            if self._is_announced(station, view):
                self._changes.publish(station, [self._discovery.of_alerts(station)])
            self._changes.publish(station, messages.items())

    def _is_announced(self, station: str, view: View) -> bool:
        settings, places = self._settings, view.survey.places
        if settings.stations is not None:
            return settings.enabled and station in settings.stations
        is_wanted = station in places and (len(places) <= _MOST_ANNOUNCED or places[station].kind == "indoor")
        return settings.enabled and is_wanted

    def _advice(self) -> None:
        with self._advising:
            if self._broker.connected and not self._has_left:
                self._publish_advice(self._adviser.advice, self._service.clock.now())

    def _publish_advice(self, advice: Mapping[str, Mapping[Device, Advice]], now: datetime) -> None:
        """Renewed each minute, so that a listener can tell when the service has died."""
        until = {"valid_until": (now.replace(second=0, microsecond=0) + timedelta(0, ADVICE_LASTS_SECONDS)).isoformat()}
        for room, devices in advice.items():
            states = {device: one.as_json() for device, one in devices.items()}
            retained = ((self._broker.topic("advice", room, name), states[name] | until) for name in states)
            self._changes.publish(room, retained)
            switches = self._service.config.advice.switches.get(room, {})
            commands = ((topic, states[name]["state"]) for name, topic in switches.items() if name in states)
            self._changes.publish(room, commands, retain=False)
            if self._is_announced(room, self._cycle.view):
                self._changes.publish(room, self._discovery.of_advice(room, devices))

    @contextmanager
    def _leaving_safe(self) -> Iterator[None]:
        try:
            yield
        finally:
            now, settings = self._service.clock.now(), self._service.config.advice
            safe = {
                room: {
                    name: safe_state(name, one, now, "The service has stopped", settings) for name, one in own.items()
                }
                for room, own in self._adviser.advice.items()
            }
            with self._advising:
                self._has_left = True
                self._publish_advice(safe, now)
