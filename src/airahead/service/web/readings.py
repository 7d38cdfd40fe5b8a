"""Readings and stations out."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import polars as pl
from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse

from airahead.data.stations import Station
from airahead.data.variables import describe, glossary_order
from airahead.io.notes import shown
from airahead.io.spellings import spelled_variable
from airahead.io.writing import readings_table
from airahead.service.core import Service
from airahead.service.web.access import Viewer

_STATION_HOURS_AT_ONCE = 168


def read_routes(service: Service) -> APIRouter:
    router, store = APIRouter(prefix="/api/v1", tags=["Readings"]), service.readings
    zone = ZoneInfo(service.config.timezone or "UTC")

    @router.get("/readings")
    async def readings(
        caller: Viewer,
        station: Annotated[str | None, Query(description="Default: all.")] = None,
        variable: Annotated[str | None, Query(description="Default: all.")] = None,
        since: Annotated[datetime | None, Query(description="Without an offset, on the local clock.")] = None,
        until: Annotated[datetime | None, Query(description="Exclusive.")] = None,
    ) -> StreamingResponse:
        """The stored readings as a list of {time, station, variable, value, unit}, in time order."""
        stations = caller.visible(store.stations)
        if station is not None:
            caller.check(station := service.station_called(station))
            if station not in stations and station not in service.places.stations:
                raise HTTPException(404, f"No station is called {shown(station)}.")
            stations = [station]
        span = [time and time.replace(tzinfo=time.tzinfo or zone) for time in (since, until)]
        return StreamingResponse(listed(stations, variable, span[0], span[1]), media_type="application/json")

    def listed(
        stations: list[str], variable: str | None, since: datetime | None, until: datetime | None
    ) -> Iterator[str]:
        """A stretch at a time, so that years of them take no more memory than a week."""
        opening = "["
        for period in store.periods(since, until, _STATION_HOURS_AT_ONCE // max(1, len(stations)) or 1):
            table = readings_table(store.read(*period, stations)).sort("time", maintain_order=True)
            if len(table := table.filter(variable=spelled_variable(variable)[0]) if variable else table):
                yield opening + table.with_columns(pl.col("time").dt.to_string("%+")).write_json()[1:-1]
                opening = ","
        yield "[]" if opening == "[" else "]"

    @router.get("/stations")
    def stations(caller: Viewer) -> list[dict[str, Any]]:
        """Each station's place, and the latest reading of each of its variables."""
        places = store.places
        return [
            _described(places.get(name, Station(name)), store.latest(name)) for name in caller.visible(store.stations)
        ]

    return router


def _described(place: Station, latest: dict[str, tuple[datetime, float]]) -> dict[str, Any]:
    details = asdict(place)
    readings = {
        name: {"time": latest[name][0].isoformat(), "value": latest[name][1], "unit": describe(name).unit or None}
        for name in sorted(latest, key=glossary_order)
    }
    return {"station": details.pop("name"), **details, "latest": readings}
