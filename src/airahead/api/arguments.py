"""The keyword arguments that the public functions share, and what they stand for."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict

import polars as pl

from airahead.data.cadence import parse_step
from airahead.data.durations import parse_duration
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.data.variables import OUTDOOR
from airahead.errors import InputError
from airahead.io.downloads.results import Download
from airahead.io.notes import Notes
from airahead.io.options import PathOrFrame, ReadOptions
from airahead.io.reading import Data, read_data
from airahead.io.spellings import spelled_variable
from airahead.io.weather import read_weather
from airahead.models.catalogue import CATALOGUE, find_model
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.models.model import Architecture, Model, Recipe
from airahead.models.options import ModelOptions
from airahead.progress import Progress, silent
from airahead.training.fitting import check_installed

ModelLike = str | os.PathLike[str] | Forecaster | Architecture
Use = Literal["train", "forecast", "backtest"]
_OPEN_METEO = "open-meteo"


class DataArguments(TypedDict, total=False):
    """How to read the data. Each is the command-line option of the same name."""

    timezone: str | None
    stations: PathOrFrame | None
    units: Mapping[str, str] | None
    columns: Mapping[str, str] | None
    stamps: Literal["start", "end"] | None
    stamps_zone: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    decimal: Literal[".", ","] | None


class ModelArguments(DataArguments, total=False):
    """What to forecast, and from what. `settings` is `--set`."""

    targets: str | Sequence[str] | None
    inputs: str | Sequence[str] | None
    at: str | Sequence[str] | None
    horizon: str | timedelta | None
    step: str | timedelta | None
    weather: Data | Download | None
    seed: int
    fixed_intervals: bool
    settings: Mapping[str, object] | None


@dataclass(frozen=True)
class Job:
    """Everything that was asked for, checked and read."""

    readings: Readings
    model: Recipe | Forecaster
    options: ModelOptions
    weather: pl.DataFrame | None

    @classmethod
    def of(
        cls,
        data: Data | Readings,
        model: ModelLike,
        arguments: Mapping[str, Any],
        use: Use = "train",
        progress: Progress = silent,
    ) -> "Job":
        """`use` tells which runs `weather="open-meteo"` must fetch."""
        given = given_arguments(arguments, ModelArguments)
        found = _model(model)
        # What needs no data is checked first, since reading may take a while.
        options = ModelOptions(
            horizon=parse_duration(given["horizon"], "--horizon") if "horizon" in given else None,
            step=parse_step(given["step"]) if "step" in given else None,
            seed=given.get("seed", 0),
            settings=given.get("settings", {}),
            fixed_intervals=given.get("fixed_intervals", False),
            expects_weather=use != "forecast" or "weather" in given,
        )
        if isinstance(found, Forecaster) and (options.settings or "inputs" in given):
            raise InputError(
                f"{found.source}: already trained, so --set and --inputs cannot change it. Leave them out."
            )
        if not isinstance(found, Forecaster):
            check_installed(found.with_settings(options.settings))
        reading = {name: value for name, value in given.items() if name in DataArguments.__annotations__}
        readings = readings_of(data, reading, found.timezone if isinstance(found, Forecaster) else None)
        readings = without_strays(readings)
        targets, inputs = (_variables(given, key, readings) for key in ("targets", "inputs"))
        at = tuple(names_of(given["at"], readings.stations, "at")) if "at" in given else None
        options = replace(options, targets=targets, inputs=inputs, at=at)
        if "weather" not in given:
            return cls(readings, found, options, None)
        notes = Notes()
        if _names_service(given["weather"]):
            from airahead.api.fetching import fetch_weather  # HTTPX is slow to import.

            weather = fetch_weather(
                readings, found if isinstance(found, Forecaster) else None, options, use, notes, progress
            )
        else:
            weather = _weather(given["weather"], reading, readings, notes)
        readings = replace(readings, notes=(*readings.notes, *(f"Weather: {note}" for note in notes.sentences())))
        return cls(readings, found, options, weather)

    def for_training(self, until: str | date | None) -> tuple[Recipe, Readings]:
        """The model, which must not be trained yet, and the readings before `until`."""
        if isinstance(self.model, Forecaster):
            raise InputError(f"{self.model.source}: already trained. Give --model a name from `airahead models`.")
        return self.model, self.readings_before(until)

    def readings_before(self, until: str | date | None) -> Readings:
        readings = self.readings if until is None else self.readings.before(self.readings.moment(until, "--until"))
        if readings.table.is_empty():
            start = self.readings.spell(self.readings.span[0])
            raise InputError(
                f"{readings.source}: begins at {start}, so nothing comes before --until. Give a later one."
            )
        return readings


def given_arguments(arguments: Mapping[str, Any], known: type) -> dict[str, Any]:
    """Those that are not None. An unknown one is a TypeError, as for any function."""
    if unknown := [name for name in arguments if name not in known.__annotations__]:
        raise TypeError(f"unexpected keyword argument '{unknown[0]}'; choose from {', '.join(known.__annotations__)}")
    return {name: value for name, value in arguments.items() if value is not None}


def readings_of(data: Data | Readings | Download, given: Mapping[str, Any], timezone: str | None = None) -> Readings:
    """`timezone` is the local clock to fall back on: the one that a model remembers."""
    if not isinstance(data, Readings):
        readings = read_data(_tables(data), ReadOptions(**{"timezone": timezone, **given}))
        return replace(readings, notes=(*readings.notes, *readings.room_notes))
    if late := [name for name, value in given.items() if name != "timezone" or value != data.timezone]:
        raise InputError(f"{data.source}: already read, so `{late[0]}` comes too late. Give it to airahead.read.")
    return replace(data, timezone=timezone) if data.zoned and data.timezone is None and timezone else data


def _model(model: ModelLike) -> Recipe | Forecaster:
    if isinstance(model, Forecaster):
        return model
    if callable(model):
        return Model(getattr(model, "__name__", "custom"), model, source="your own")
    path = Path(model)
    if not isinstance(model, str) or (model not in CATALOGUE and path.is_file()):
        return load_model(path)
    # A name that ends like a file's is a missing file, and deserves that message.
    return load_model(path) if re.search(r"\.[A-Za-z]\w*$", model) else find_model(model)


def names_of(names: str | Sequence[str], known: Sequence[str], option: str) -> list[str]:
    """A list, or one text with commas between the names."""
    if isinstance(names, str):
        names = [names] if names in known else names.split(",")
    if not (given := [name if name in known else name.strip() for name in names if name.strip()]):
        raise InputError(f"--{option}: names nothing. Give names with commas between them, or leave it out.")
    return given


def _variables(given: Mapping[str, Any], key: str, readings: Readings) -> tuple[str, ...] | None:
    """In any spelling that the reader knows."""
    if key not in given:
        return None

    def spelled(name: str) -> str:
        place = OUTDOOR if name.startswith(OUTDOOR) else ""
        return name if name in readings.variables else place + spelled_variable(name.removeprefix(place))[0]

    return tuple(dict.fromkeys(map(spelled, names_of(given[key], readings.variables, key))))


def _tables(data: Any) -> Data:
    """With each download's table in its place."""
    if isinstance(data, list | tuple):
        return [item.table if isinstance(item, Download) else item for item in data]
    return data.table if isinstance(data, Download) else data


def _names_service(weather: object) -> bool:
    if not isinstance(weather, str) or weather != _OPEN_METEO:
        return False
    if Path(weather).exists():
        raise InputError(
            f"--weather {weather}: names the service, and also a file or folder here. Write ./{weather} to read "
            "that, or rename it to fetch."
        )
    return True


def _weather(data: Data | Download, reading: Mapping[str, Any], readings: Readings, notes: Notes) -> pl.DataFrame:
    table = read_weather(_tables(data), ReadOptions(**{**reading, "timezone": readings.timezone}), notes)
    if table.schema["time"] != readings.table.schema["time"]:
        raise InputError(
            f"--weather and {readings.source} are on different clocks: only one has stamps with a zone. "
            "Give --timezone."
        )
    return table
