"""Uplinks as The Things Stack v3 and ChirpStack v4 pass them on. Both leave out what is zero or empty."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from airahead.errors import InputError
from airahead.service.intake.messages import Message
from airahead.service.intake.payloads import compact, waspmote
from airahead.service.intake.payloads.cayenne import CAYENNE, decode_cayenne
from airahead.service.intake.settings import Payload

PayloadOf = Callable[[tuple[str, ...]], Payload | None]
"""The payload format that the settings give a device with these names."""
_DECODERS = {"cayenne": decode_cayenne, "waspmote": waspmote.decode_waspmote, "compact": compact.decode_compact}


def decode_bytes(payload: bytes, kind: Payload | None, way_out: str = "Decode it on the network server") -> Message:
    """Cayenne LPP has no mark, so it is never guessed."""
    kind = kind or ("waspmote" if payload[:3] == waspmote.MARK else "compact" if payload[:1] == compact.MARK else None)
    if kind is None:
        raise InputError(
            f'the payload is not JSON or a known frame. {way_out} or, if it is Cayenne LPP, set payload = "cayenne".'
        )
    return _DECODERS[kind](payload)


def things_stack(event: Mapping[str, Any], payload_of: PayloadOf) -> list[Message]:
    ids, uplink = _part(event, "end_device_ids"), _part(event, "uplink_message")
    names = _names(ids.get("device_id"), ids.get("dev_eui"))
    time = event.get("received_at") or uplink.get("received_at")
    messages = _uplink(names, time, uplink, ("f_cnt", "frm_payload", "decoded_payload"), payload_of)
    if place := _part(_part(uplink, "locations"), "user"):
        return [replace(one, coordinates=(place.get("latitude", 0), place.get("longitude", 0))) for one in messages]
    return messages


def chirpstack(event: Mapping[str, Any], payload_of: PayloadOf) -> list[Message]:
    device = _part(event, "deviceInfo")
    # Only the EUI is unique.
    names = _names(device.get("devEui"), device.get("deviceName"))
    return _uplink(names, event.get("time"), {"fCnt": 0, **event}, ("fCnt", "data", "object"), payload_of)


def _uplink(
    names: tuple[str, ...], time: object, uplink: Mapping[str, Any], keys: tuple[str, str, str], payload_of: PayloadOf
) -> list[Message]:
    """Nothing for a join, an acknowledgement or an empty frame."""
    counter, data, decoded = uplink.get(keys[0]), uplink.get(keys[1]) or "", _part(uplink, keys[2])
    if not (data or decoded):
        return []
    if not names:
        raise InputError("the uplink names no device. Do not filter its ids out of the webhook.")
    try:
        payload = base64.b64decode(data, validate=True)
    except (TypeError, ValueError):
        raise InputError(f"the uplink's {keys[1]} is not base64.") from None
    kind = payload_of(names)
    message = Message(decoded, CAYENNE) if decoded and not (kind and payload) else decode_bytes(payload, kind)
    # With no counter at all, as when a webhook filters it out, equal payloads are not known to be repeats.
    frame = message.frame if counter is None else f"{counter} {data or decoded}".encode(errors="replace")
    return [replace(message, device=names, time=time, frame=frame)]


def _part(whole: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return part if isinstance(part := whole.get(name), dict) else {}


def _names(*names: object) -> tuple[str, ...]:
    return tuple(name for name in names if isinstance(name, str) and name)
