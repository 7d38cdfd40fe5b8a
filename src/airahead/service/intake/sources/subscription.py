"""Readings from an MQTT broker. A message is acknowledged only once it is on the disk."""

import logging
import secrets
import socket
import time
from select import select
from ssl import SSLSocket
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from airahead.service.broker import new_client, port_of
from airahead.service.intake.intake import Intake
from airahead.service.intake.parcels import Delivery
from airahead.service.intake.settings import Connection, Mqtt
from airahead.service.intake.sources.topics import Topics
from airahead.service.store.database import Database, Unwritable

log = logging.getLogger(__name__)

_SESSION_SECONDS = 30 * 86_400
_MOST_WAITING = 20_000
"""Messages not yet on the disk. The broker holds back any more at QoS 1, and any more at QoS 0 are lost."""
_MOST_AT_ONCE = 1000
_WAIT_SECONDS = 0.25
_PAUSES = (0.1, 0.2, 0.2, *[0.5] * 20, *[2] * 30, 15)


class Subscription:
    """One thread reads, stores and acknowledges, so no acknowledgement can outlive its connection."""

    def __init__(self, settings: Connection, intake: Intake, number: int) -> None:
        self.settings, self._intake = settings, intake
        self.subscribed = False
        self.fault: str | None = None
        templates = list(settings.topics)
        if isinstance(settings, Mqtt):
            templates += [f"{settings.prefix}/readings{end}" for end in ("", "/{station}", "/{station}/{variable}")]
        self.topics = Topics(templates, settings.statestream, intake.rules)
        self._waiting: list[Delivery] = []
        self._unacknowledged: list[int] = []
        self._failures = self._heard_count = 0
        self._next_try = self._next_hold = 0.0
        self._client = client = new_client(settings, f"{_session(intake.service.database)}{number}")
        client.manual_ack_set(True)
        client.on_connect, client.on_subscribe, client.on_message = self._connected, self._subscribed, self._heard

    def run(self) -> None:
        stopping = self._intake.service.stopping
        while not stopping.is_set():
            try:
                self._connect()
                while not stopping.is_set() and self._read():
                    self._store()
                if self.subscribed or not self.fault:
                    self._complain(None if stopping.is_set() else "closed the connection")
            except (OSError, ValueError) as error:
                self._complain(f"cannot be reached ({error})")
            self.subscribed = False
            self._unacknowledged.clear()
            self._store()
            self._client.disconnect()
            stopping.wait(_PAUSES[min(self._failures, len(_PAUSES) - 1)])
            self._failures += 1

    def _connect(self) -> None:
        host, port = self.settings.host, port_of(self.settings)
        self._unacknowledged.clear()
        if self.settings.version == 5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.SessionExpiryInterval, properties.ReceiveMaximum = _SESSION_SECONDS, _MOST_WAITING
            self._client.connect(host, port, clean_start=False, properties=properties)
        else:
            self._client.connect(host, port)
        connection: Any = self._client.socket()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _read(self) -> bool:
        """Wait a little for messages, and take those that have come. False once the connection is lost."""
        client, connection = self._client, self._client.socket()
        if connection is None:
            return False
        if not (isinstance(connection, SSLSocket) and connection.pending()):
            select([connection], [connection] * client.want_write(), [], _WAIT_SECONDS)
        for _ in range(_MOST_AT_ONCE):
            heard = self._heard_count
            if client.loop_read():
                return False
            if self._heard_count == heard:
                break
        return not (client.loop_write() or client.loop_misc())

    def _store(self) -> None:
        if time.monotonic() < self._next_try:
            return
        if time.monotonic() >= self._next_hold:
            self._waiting += self.topics.held(self._intake.now())
            self._next_hold = time.monotonic() + 1
        try:
            while self._waiting:
                self._intake.take(self._waiting[:_MOST_AT_ONCE])
                del self._waiting[:_MOST_AT_ONCE]
        except Unwritable:
            self._next_try = time.monotonic() + 1
            return
        for number in self._unacknowledged:
            self._client.ack(number, 1)
        self._unacknowledged = []

    def _heard(self, client: Client, userdata: object, message: MQTTMessage) -> None:
        self._heard_count += 1
        if message.qos:
            self._unacknowledged.append(message.mid)
        elif len(self._waiting) >= _MOST_WAITING:
            return
        if delivery := self.topics.delivery(message.topic, bytes(message.payload), self._intake.now(), message.retain):
            delivery.resent = message.dup
            self._waiting.append(delivery)

    def _connected(self, client: Client, userdata: object, flags: object, reason: Any, properties: object) -> None:
        if reason.is_failure:
            self._complain(f"refused the connection: {reason}")
        elif self.topics.filters:
            client.subscribe([(topic, 1) for topic in self.topics.filters])

    def _subscribed(self, client: Client, userdata: object, number: int, reasons: Any, properties: object) -> None:
        refused = [topic for topic, reason in zip(self.topics.filters, reasons, strict=False) if reason.is_failure]
        self._complain(f"refused a subscription to {', '.join(refused)}" if refused else None)
        self.subscribed, self._failures = True, 0

    def _complain(self, fault: str | None) -> None:
        if fault and fault != self.fault:
            log.warning("The MQTT broker at %s %s.", self.settings.host, fault)
        elif self.fault and not fault:
            log.info("The MQTT broker at %s is back.", self.settings.host)
        self.fault = fault


def _session(database: Database) -> str:
    """The name by which brokers know this store, from one start to the next."""
    if database.setting("mqtt_session") is None:
        with database.writing() as connection:
            connection.execute("INSERT INTO settings VALUES ('mqtt_session', ?)", (f"airahead{secrets.token_hex(6)}",))
    return str(database.setting("mqtt_session"))
