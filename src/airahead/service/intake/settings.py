"""The settings of the ways in."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from airahead.io.options import ReadOptions
from airahead.service.sections import Duration, NearbyPath, Section

Payload = Literal["cayenne", "waspmote", "compact"]


def _checked_topic(template: str) -> str:
    level = r"(?:[^/#+{}\x00]*|\+|\{station\}|\{variable\})"
    if not template or not re.fullmatch(rf"(?:{level}/)*(?:{level}|#)", template):
        raise ValueError("not a topic. A level is a name, +, {station}, {variable} or, at the end, #")
    return template


Topic = Annotated[str, AfterValidator(_checked_topic)]


class FieldMap(Section):
    """How to read messages, for all stations or for one."""

    columns: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    payload: Payload | None = None

    @model_validator(mode="after")
    def _known_units(self) -> Self:
        ReadOptions(columns=self.columns, units=self.units)
        return self


class Connection(Section):
    """A broker to read from."""

    host: str = Field(min_length=1)
    port: int | None = Field(default=None, ge=1, le=65535)
    tls: bool = False
    ca_file: NearbyPath | None = None
    certificate: NearbyPath | None = None
    """The client's own, followed by its key."""
    username: str | None = None
    password: SecretStr | None = None
    version: Literal[3, 5] = 3
    topics: tuple[Topic, ...] = (
        "airgradient/readings/{station}",
        "{station}/sensor/{variable}/state",
        "v3/+/devices/+/up",
        "application/+/device/+/event/up",
    )
    statestream: str = Field(default="homeassistant", pattern=r"^[^#+\x00]*$")
    """The base topic of Home Assistant's statestream."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (self.ca_file or self.certificate or self.port == 8883) and not self.tls:
            raise ValueError("a ca_file, a certificate or port 8883 needs tls = true")
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        return self


class Mqtt(Connection):
    """The broker that the service also publishes to."""

    version: Literal[3, 5] = 5
    prefix: str = Field(default="airahead", pattern=r"^[^#+$/{}\x00][^#+{}\x00]*$")
    """What the service's own topics begin with."""


class Serial(Section):
    port: str
    """A device, or - for standard input."""
    baud: int = Field(default=115200, gt=0)
    station: str = "sensor"
    """For lines that name none."""
    header: str | None = None
    """Of its rows, for a board that printed it before the port was opened."""


class OpenAq(Section):
    """Where to look, as for `airahead download openaq`."""

    location: tuple[int, ...] | None = None
    near: str | None = None
    radius: str | None = None
    bbox: str | None = None
    place: str | None = None
    variables: tuple[str, ...] | None = None
    monitors: bool | None = None
    every: Duration = timedelta(hours=1)
    history: Duration = timedelta(days=30)
    """How far back the first poll reaches."""

    @model_validator(mode="after")
    def _one_area(self) -> Self:
        if sum(bool(way) for way in (self.location, self.near, self.bbox, self.place)) != 1:
            raise ValueError("give just one of location, near, bbox and place")
        return self
