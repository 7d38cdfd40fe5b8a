"""The keyword arguments that the functions which take a model share, and what they stand for."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal

import polars as pl

from airahead.api.reading import DataArguments, given_arguments, readings_of, tables_of
from airahead.data.cadence import parse_step
from airahead.data.durations import parse_duration
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.data.variables import OUTDOOR
from airahead.errors import InputError
from airahead.io.downloads.results import Download
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.reading import Data
from airahead.io.spellings import spelled_variable
from airahead.io.weather import read_weather
from airahead.models.catalogue import CATALOGUE, find_model
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.models.model import Architecture, Model, Recipe
from airahead.models.options import ModelOptions
from airahead.progress import Progress, silent
from airahead.records import record
from airahead.training.fitting import check_installed

ModelLike = str | os.PathLike[str] | Forecaster | Architecture
Use = Literal["train", "forecast", "backtest"]
_OPEN_METEO = "open-meteo"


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


@record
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
    table = read_weather(tables_of(data), ReadOptions(**{**reading, "timezone": readings.timezone}), notes)
    if table.schema["time"] != readings.table.schema["time"]:
        raise InputError(
            f"--weather and {readings.source} are on different clocks: only one has stamps with a zone. "
            "Give --timezone."
        )
    return table
