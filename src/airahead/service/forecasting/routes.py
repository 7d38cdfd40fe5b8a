"""Forecasts, their indices and their live skill over HTTP."""

from typing import Annotated, Any, Literal

import polars as pl
import polars.selectors as cs
from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AwareDatetime

from airahead.data.durations import format_duration
from airahead.indices.forecasts import IndexForecast
from airahead.service.core import Service
from airahead.service.forecasting.batches import Batch
from airahead.service.forecasting.cycle import Cycle
from airahead.service.web.access import Viewer


def forecast_routes(service: Service, cycle: Cycle) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["forecasts"])

    def located(station: str) -> tuple[Batch, int]:
        view = cycle.view
        if station in view.located:
            return view.located[station]
        reason = view.reason(station) if service.readings.series(station) else "It has sent no readings."
        raise HTTPException(404, f"No forecast for {station}. {reason}")

    @router.get("/forecast")
    async def forecast(caller: Viewer, station: str, origin: AwareDatetime | None = None) -> Response:
        """Rows of `origin, time, station, variable, mean, q05 ... q95`: the newest, or those kept from `origin`."""
        caller.check(station)
        if origin is None:
            batch, position = located(station)
            return Response(batch.as_json(position), media_type="application/json")
        if kept := await run_in_threadpool(cycle.archive.as_json, station, origin):
            return Response(kept, media_type="application/json")
        raise HTTPException(404, f"No forecast for {station} is kept from that origin.")

    @router.get("/forecast/status")
    def status(caller: Viewer) -> list[dict[str, Any]]:
        """Each station's model, step and origin, or the `reason` why it has no forecast."""
        view = cycle.view
        return [
            {"station": name, **_described(view.located[name][0], caller.is_owner)}
            if name in view.located
            else {"station": name, "reason": view.reason(name)}
            for name in caller.visible(service.readings.stations)
        ]

    @router.get("/forecast/index")
    def index(caller: Viewer, station: str, period: Literal["hour", "day"] = "day") -> Response:
        """The air-quality index ahead, with its 80 % range and each category's probability."""
        caller.check(station)
        if not isinstance(rated := located(station)[0].forecast, IndexForecast):
            raise HTTPException(404, f"{station} measures nothing that the index rates.")
        return _table((rated.daily if period == "day" else rated.hourly).filter(station=station))

    @router.get("/skill")
    def skill(
        caller: Viewer, station: str | None = None, by: Annotated[tuple[Literal["station", "hours"], ...], Query()] = ()
    ) -> Response:
        """The errors of the last two weeks' forecasts beside persistence's, by variable."""
        if station is not None:
            caller.check(station)
        stations = caller.visible(service.readings.stations) if station is None else [station]
        return _table(cycle.skill.table("variable", *dict.fromkeys(by), stations=stations))

    return router


def _described(batch: Batch, with_notes: bool) -> dict[str, Any]:
    """Notes may name other stations."""
    forecast = batch.forecast
    return {
        "group": batch.group.name,
        "model": forecast.model,
        "step": format_duration(batch.group.step),
        "origin": batch.stamps[0],
        "made": batch.made.isoformat(),
        "index": forecast.index.name if isinstance(forecast, IndexForecast) else None,
        "notes": forecast.notes if with_notes else (),
    }


def _table(table: pl.DataFrame) -> Response:
    return Response(table.with_columns(cs.datetime().dt.to_string("%+")).write_json(), media_type="application/json")
