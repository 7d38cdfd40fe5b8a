"""OpenAQ, version 3: its locations, and their sensors' hourly means."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from airahead.data.durations import DAY
from airahead.data.stations import Station
from airahead.data.units import UNITS, find_unit
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.downloads.cache import Reply
from airahead.io.downloads.client import Client
from airahead.io.downloads.periods import Period
from airahead.io.downloads.replies import read_replies, within
from airahead.io.downloads.services import OPENAQ, ServiceError
from airahead.io.notes import Notes, shown
from airahead.io.options import is_zone
from airahead.io.spellings import spelled_variable
from airahead.records import record

_WINDOW_DAYS = 41
"""984 hours, which fit one short page."""


@record
class Location:
    station: Station
    """Named with its id, since names repeat."""
    timezone: str | None
    sensors: dict[int, str]
    """From each sensor's id to its variable."""
    units: dict[int, str]
    active: Period
    is_mobile: bool
    is_monitor: bool
    provider: str
    """With its licences."""


def locations_in(client: Client, area: Mapping[str, object]) -> list[Location]:
    """`area` is `coordinates` and `radius`, or `bbox`."""
    found = [_location(entry) for _, results in client.pages(OPENAQ, "/v3/locations", area) for entry in results]
    return list({location.station.name: location for location in found}.values())


def location_of(client: Client, number: int) -> Location:
    try:
        results = client.json(OPENAQ, f"/v3/locations/{number}", {}, {"results": list})[1]["results"]
    except ServiceError as error:
        if error.status != 404:
            raise
        results = []
    if not results:
        raise InputError(f"--location {number}: OpenAQ has no such location. Find its id at explore.openaq.org.")
    return _location(results[0])


def measurements(
    client: Client, locations: Sequence[Location], variables: Collection[str], period: Period, notes: Notes
) -> pl.DataFrame:
    def requests(location: Location) -> list[tuple[int, Period]]:
        active = [w for w in windows if w.start <= location.active.end and location.active.start <= w.end]
        return [(sensor, window) for sensor in _readable(location, variables, notes) for window in active]

    windows = period.windows(_WINDOW_DAYS)
    plan = {location.station.name: requests(location) for location in locations}
    client.expect(sum(map(len, plan.values())))
    tables = []
    for station, asked in plan.items():
        replies = [reply for sensor, window in asked for reply in _hours(client, sensor, window, station, notes)]
        tables.append(within(read_replies(OPENAQ.name, replies, notes), period).with_columns(station=pl.lit(station)))
    return pl.concat(tables)


def credit(locations: Collection[Location]) -> str:
    providers = listed(sorted({location.provider for location in locations}), len(locations))
    return f"Data from OpenAQ (openaq.org) and its providers, each on its own terms: {providers}."


def _readable(location: Location, variables: Collection[str], notes: Notes) -> Iterator[int]:
    """One sensor that is listed in a unit its variable cannot have must not end a whole network's download."""
    for sensor, name in location.sensors.items():
        if name not in variables:
            continue
        if (unit := location.units[sensor]) and name in UNITS and not find_unit(unit, name):
            notes.add("Left out for their unit: {names}.", f"{name} in {unit} at {location.station.name}")
        else:
            yield sensor


def _hours(client: Client, sensor: int, window: Period, station: str, notes: Notes) -> list[Reply]:
    """A record counts by its end, and the lower bound is exclusive: these are the hours that start in the window."""
    query = {"datetime_from": f"{window.start:%Y-%m-%dT%H:%M:%SZ}", "datetime_to": f"{window.end:%Y-%m-%dT%H:%M:%SZ}"}
    try:
        return [reply for reply, _ in client.pages(OPENAQ, f"/v3/sensors/{sensor}/hours", query, window.end)]
    except ServiceError as error:
        if error.status == 404:
            notes.add("Sensors that OpenAQ lists but does not serve: {names}.", f"{sensor} at {station}")
            return []
        if error.status != 408 or window.end - window.start <= DAY:
            raise
    middle = window.start + (window.end - window.start).days // 2 * DAY
    halves = Period(window.start, middle), Period(middle, window.end)
    return [reply for half in halves for reply in _hours(client, sensor, half, station, notes)]


def _location(entry: Any) -> Location:
    def time(field: str, otherwise: datetime) -> datetime:
        return datetime.fromisoformat(entry[field]["utc"]).astimezone(UTC) if entry.get(field) else otherwise

    try:
        degrees: list[Any] = [(entry.get("coordinates") or {}).get(axis) for axis in ("latitude", "longitude")]
        latitude, longitude = (None, None) if None in degrees else map(float, degrees)
        licences = ", ".join(sorted({licence["name"] for licence in entry.get("licenses") or ()}))
        provider = (entry.get("provider") or {}).get("name") or "unnamed"
        return Location(
            Station(f"{shown(entry.get('name') or '') or 'location'}-{int(entry['id'])}", latitude, longitude),
            entry["timezone"] if is_zone(entry.get("timezone")) else None,
            {int(sensor["id"]): spelled_variable(sensor["parameter"]["name"])[0] for sensor in entry["sensors"]},
            {int(sensor["id"]): str(sensor["parameter"].get("units") or "") for sensor in entry["sensors"]},
            Period(
                time("datetimeFirst", datetime(1900, 1, 1, tzinfo=UTC)), time("datetimeLast", datetime.now(UTC)) + DAY
            ),
            bool(entry.get("isMobile")),
            bool(entry.get("isMonitor")),
            shown(f"{provider} ({licences or 'no licence stated'})"),
        )
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise ServiceError(
            f"OpenAQ: its list of locations is not as documented. Check {OPENAQ.address_variable}, or try again later."
        ) from None
