"""The connection to an MQTT broker, which comes back by itself."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from airahead.errors import InputError
from airahead.service.intake.settings import Connection, Mqtt

_MOST_QUEUED = 20_000


def topic_level(name: str) -> str:
    """Any name as one level of a topic, and as an id for Home Assistant. Two names never share one."""
    return re.sub(r"[^A-Za-z0-9_-]|(?<=_)_|_(?=_)", lambda match: f"__{ord(match[0]):x}-", name)


def new_client(settings: Connection, session: str = "") -> Client:
    """With a `session`, the broker keeps messages for it while it is away, until each is acknowledged."""
    if settings.version == 5:
        client = Client(CallbackAPIVersion.VERSION2, session, protocol=MQTTProtocolVersion.MQTTv5)
    else:
        client = Client(CallbackAPIVersion.VERSION2, session, clean_session=not session)
    if settings.username:
        client.username_pw_set(settings.username, settings.password.get_secret_value() if settings.password else None)
    if settings.tls:
        authority, own = (str(path) if path else None for path in (settings.ca_file, settings.certificate))
        try:
            client.tls_set(authority, own)
        except OSError as error:
            raise InputError(f"{settings.host}: its ca_file or certificate cannot be read ({error}).") from None
    return client


def port_of(settings: Connection) -> int:
    return settings.port or (8883 if settings.tls else 1883)


class Broker:
    """Publishes. `<prefix>/status` is `online` while the service is connected, and else `offline`."""

    def __init__(self, settings: Mqtt) -> None:
        self.settings = settings
        self.status_topic = self.topic("status")
        self.on_connect: list[Callable[[], object]] = []
        """Called on each connection, in the network's thread: the broker may have forgotten what was retained."""
        self._listeners: list[str] = []
        self._client = client = new_client(settings)
        client.suppress_exceptions = True
        client.max_queued_messages_set(_MOST_QUEUED)
        client.reconnect_delay_set(1, 10)
        client.will_set(self.status_topic, "offline", qos=1, retain=True)
        client.on_connect = self._connected

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def topic(self, *names: str) -> str:
        return "/".join([self.settings.prefix, *map(topic_level, names)])

    def publish(self, topic: str, payload: object, *, retain: bool = False) -> None:
        """At QoS 1, without waiting. Text goes as it is and anything else as JSON."""
        self._client.publish(topic, payload if isinstance(payload, str) else json.dumps(payload), 1, retain)

    def listen(self, topic: str, listener: Callable[[bytes], object]) -> None:
        """For signals such as Home Assistant's status, before the start."""

        def heard(client: Client, userdata: object, message: MQTTMessage) -> None:
            listener(bytes(message.payload))

        self._listeners.append(topic)
        self._client.message_callback_add(topic, heard)

    def _connected(self, client: Client, userdata: object, flags: object, reason: Any, properties: object) -> None:
        if reason.is_failure:
            return  # The subscription to the same broker says why.
        for topic in self._listeners:
            client.subscribe(topic)
        self.publish(self.status_topic, "online", retain=True)
        for callback in self.on_connect:
            callback()

    def __enter__(self) -> None:
        self._client.connect_async(self.settings.host, port_of(self.settings))
        self._client.loop_start()

    def __exit__(self, *error: object) -> None:
        with suppress(RuntimeError, ValueError):
            self._client.publish(self.status_topic, "offline", 1, True).wait_for_publish(2)
        self._client.disconnect()
        self._client.loop_stop()
