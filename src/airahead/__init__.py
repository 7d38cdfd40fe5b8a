"""Calibrated air-quality forecasts from monitoring stations and room sensors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from airahead.errors import InputError

if TYPE_CHECKING:
    from airahead.api.backtesting import backtest
    from airahead.api.downloading import download
    from airahead.api.exporting import bench, export
    from airahead.api.inspecting import inspect
    from airahead.api.jobs import forecast, load, train
    from airahead.api.outputs import write
    from airahead.api.rating import aqi
    from airahead.api.reading import read
    from airahead.api.reproducing import reproduce
    from airahead.api.tuning import tune
    from airahead.data.forecasts import Forecast
    from airahead.data.readings import Readings
    from airahead.data.simulator import simulate_network, simulate_room
    from airahead.evaluation.results import Backtest
    from airahead.evaluation.summary import Summary
    from airahead.evaluation.tuning import Tuning
    from airahead.exporting.benching import Benchmark
    from airahead.exporting.exports import Export
    from airahead.indices.forecasts import IndexForecast
    from airahead.indices.measured import AirQuality
    from airahead.io.downloads.results import Download
    from airahead.models.forecaster import Forecaster

__all__ = [
    "AirQuality",
    "Backtest",
    "Benchmark",
    "Download",
    "Export",
    "Forecast",
    "Forecaster",
    "IndexForecast",
    "InputError",
    "Readings",
    "Summary",
    "Tuning",
    "aqi",
    "backtest",
    "bench",
    "download",
    "export",
    "forecast",
    "inspect",
    "load",
    "read",
    "reproduce",
    "simulate_network",
    "simulate_room",
    "train",
    "tune",
    "write",
]
_HOMES = {
    "api.backtesting": ("backtest",),
    "api.downloading": ("download",),
    "api.exporting": ("bench", "export"),
    "api.inspecting": ("inspect",),
    "api.jobs": ("forecast", "load", "train"),
    "api.outputs": ("write",),
    "api.rating": ("aqi",),
    "api.reading": ("read",),
    "api.reproducing": ("reproduce",),
    "api.tuning": ("tune",),
    "data.forecasts": ("Forecast",),
    "data.readings": ("Readings",),
    "data.simulator": ("simulate_network", "simulate_room"),
    "evaluation.results": ("Backtest",),
    "evaluation.summary": ("Summary",),
    "evaluation.tuning": ("Tuning",),
    "exporting.benching": ("Benchmark",),
    "exporting.exports": ("Export",),
    "indices.forecasts": ("IndexForecast",),
    "indices.measured": ("AirQuality",),
    "io.downloads.results": ("Download",),
    "models.forecaster": ("Forecaster",),
}


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` does not wait for NumPy and Polars, nor a forecast for the exporters.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"airahead.{module}"), name)
    raise AttributeError(f"module 'airahead' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
