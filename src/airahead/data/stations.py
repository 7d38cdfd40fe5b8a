"""Where stations stand, and whether they are rooms."""

from typing import Literal

from airahead.records import record


@record
class Station:
    """What is known of one station beside its readings."""

    name: str
    latitude: float | None = None
    longitude: float | None = None
    kind: Literal["outdoor", "indoor"] | None = None
    outdoor_station: str | None = None
    """For a room, the station that measures its outside."""
