"""The stations that the settings list, in their own tables and in a stations file."""

from dataclasses import replace

from airahead.data.stations import Station
from airahead.errors import InputError
from airahead.io.notes import Notes
from airahead.io.places import Places
from airahead.service.config import Config
from airahead.service.intake.scalars import checked_name


def listed_places(config: Config) -> Places:
    places = Places()
    if config.stations_file:
        places.add(config.stations_file, None, Notes())
    for name, settings in config.stations.items():
        details = settings.model_dump(include={"latitude", "longitude", "kind", "outdoor_station"}, exclude_none=True)
        places.stations[name] = replace(places.stations.get(name, Station(name)), **details)
        for alias in (name, *(checked_name(alias, "station") for alias in settings.aliases)):
            if places.aliases.setdefault(alias, name) != name:
                raise InputError(f"stations: {alias} names both {places.aliases[alias]} and {name}. Keep it for one.")
    for name, place in places.stations.items():
        if place.outdoor_station in places.aliases:
            places.stations[name] = replace(place, outdoor_station=places.aliases[place.outdoor_station])
    for key, name in _named_stations(config, places):
        if (own := places.aliases.get(name, checked_name(name, "station"))) != name:
            raise InputError(f"{key}: '{name}' is stored as '{own}'. Write that.")
        # So that the dashboard shows a mistyped name as a station that was never heard.
        places.stations.setdefault(name, Station(name))
    return places


def _named_stations(config: Config, places: Places) -> list[tuple[str, str]]:
    """The names that other settings refer to, each with its key."""
    named = {
        "alerts.rules": [name for rule in config.alerts.rules for name in rule.stations or ()],
        "advice.switches": list(config.advice.switches),
        "home_assistant.stations": list(config.home_assistant.stations or ()),
        "outdoor_station": [one.outdoor_station for one in places.stations.values() if one.outdoor_station],
    }
    return [(key, name) for key, names in named.items() for name in names]
