"""Any body to Messages. Its shape tells who sent it, so every way in takes every kind."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from airahead.errors import InputError
from airahead.io.formats.bme680 import LABELLED
from airahead.io.formats.sensors import AIRGRADIENT, SENSOR_COMMUNITY_PUSH
from airahead.io.recognition import Kind
from airahead.service.intake.messages import Message
from airahead.service.intake.payloads.lorawan import PayloadOf, chirpstack, decode_bytes, things_stack

_READING_KEYS = {"time", "station", "variable", "value", "unit"}
_AIRGRADIENT_KEYS = {"pm02", "rco2", "atmp", "serialno"}
_AIRGRADIENT_KINDS: dict[str, Kind] = {"I-": "indoor", "O-": "outdoor"}
_BSEC_LINE = re.compile(rb"[\d :-]*,?\[IAQ \((\d)\)\]")
_BSEC_FIELD = re.compile(r"\[([^\[\]()]{1,20}?)(?: \(\d\))?\]: *([^,\s]+)")

Record = dict[str, Any]
"""One reading as the HTTP API spells it. Large lists of these are too common to wrap each in a Message."""


def decode(body: bytes, payload_of: PayloadOf) -> Iterator[Message | Record]:
    if not body:
        raise InputError("the message is empty.")
    if warmth := _BSEC_LINE.match(body):
        fields = {LABELLED.get(label): value for label, value in _BSEC_FIELD.findall(body.decode(errors="replace"))}
        yield Message({name: value for name, value in fields.items() if name} | {"iaqAccuracy": int(warmth[1])})
        return
    if not body.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"[")):
        yield decode_bytes(body, payload_of(()), 'Send JSON such as {"pm25": 8}')
        return
    try:
        document = json.loads(body)
    except (ValueError, RecursionError) as error:
        if not (kind := payload_of(())):
            raise InputError(f"not JSON: {error}.") from None
        # A Cayenne channel may have the number of a bracket or a space.
        yield decode_bytes(body, kind)
        return
    for entry in document if isinstance(document, list) else [document]:
        if not isinstance(entry, dict):
            raise InputError("the list must hold objects, such as {time, station, variable, value}.")
        if "variable" in entry and entry.keys() <= _READING_KEYS:
            yield entry
        else:
            yield from _messages(entry, payload_of)


def _messages(entry: Mapping[str, Any], payload_of: PayloadOf) -> list[Message]:
    # The Things Stack's console wraps an uplink in `data`, and its storage in `result`.
    for event in (entry, entry.get("data"), entry.get("result")):
        if isinstance(event, dict) and ("end_device_ids" in event or "uplink_message" in event):
            return things_stack(event, payload_of)
    if "deviceInfo" in entry:
        return chirpstack(entry, payload_of)
    if isinstance(values := entry.get("sensordatavalues"), list):
        fields = {str(one.get("value_type")): one.get("value") for one in values if isinstance(one, dict)}
        chip = entry.get("esp8266id") or entry.get("esp32id")
        return [Message(fields, SENSOR_COMMUNITY_PUSH, serial=str(chip) if chip else None)]
    if not _AIRGRADIENT_KEYS.isdisjoint(entry):
        return [Message(entry, AIRGRADIENT, kind=_AIRGRADIENT_KINDS.get(str(entry.get("model"))[:2]))]
    return [Message(entry)]
