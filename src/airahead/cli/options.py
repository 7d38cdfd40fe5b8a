"""The options that several commands share. Each group turns them into the Python API's keyword arguments."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from airahead.errors import InputError

Group = Callable[..., dict[str, Any]]
Command = Callable[..., None]

Data = Annotated[
    list[str], typer.Argument(metavar="DATA", help="Files, folders, globs, archives or a TOML file of sources.")
]


def _data(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Data", show_default=False)


def _model(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Model", show_default=False)


def _scale(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Scale", show_default=False)


Text = str | None
Texts = list[str] | None


def data_options(
    timezone: Annotated[Text, _data("--timezone", "ZONE", "The local clock, such as Europe/London.")] = None,
    stations: Annotated[Text, _data("--stations", "FILE", "A table of station, latitude, longitude.")] = None,
    step: Annotated[Text, _data("--step", "SPAN", "1min to 1d. Default: the data's own; 1h or more outdoors.")] = None,
    units: Annotated[Texts, _data("--unit", "NAME=UNIT", "A variable's unit, as in co=mg/m3. Repeatable.")] = None,
    columns: Annotated[Texts, _data("--column", "NAME=ROLE", "As in 'Feinstaub=pm10'. Repeatable.")] = None,
    stamps: Annotated[Text, _data("--stamps", "start|end", "Which end of its interval a stamp marks.")] = None,
    stamps_zone: Annotated[Text, _data("--stamps-zone", "ZONE", "The clock of stamps without an offset.")] = None,
    date_order: Annotated[Text, _data("--date-order", "dmy|mdy", "Where the dates cannot tell.")] = None,
    decimal: Annotated[Text, _data("--decimal", ".|,", "The decimal mark, where the numbers cannot tell.")] = None,
    encoding: Annotated[Text, _data("--encoding", "NAME", "For text that is not UTF-8, UTF-16 or cp1252.")] = None,
) -> dict[str, Any]:
    return {**locals(), "units": pairs_of("--unit", units), "columns": pairs_of("--column", columns)}


def model_options(
    model: Annotated[
        str, _model("--model", "NAME|FILE", "From `airahead models`; a file; module:function; or a+b. Default: auto.")
    ] = "auto",
    targets: Annotated[Text, _model("--targets", "NAMES", "As in pm25,o3. Default: every pollutant present.")] = None,
    inputs: Annotated[Text, _model("--inputs", "NAMES", "Whose past the model reads. Default: all known.")] = None,
    at: Annotated[Text, _model("--at", "STATIONS", "Forecast only these; the others still inform them.")] = None,
    horizon: Annotated[Text, _model("--horizon", "SPAN", "How far ahead, up to 7d. Default: 48h.")] = None,
    weather: Annotated[Text, _model("--weather", "FILE", "Weather forecasts, or open-meteo to fetch them.")] = None,
    seed: Annotated[int, _model("--seed", "N", "The same seed and data give the same model.")] = 0,
    settings: Annotated[Texts, _model("--set", "KEY=VALUE", "One of the model's own settings. Repeatable.")] = None,
) -> dict[str, Any]:
    return {**locals(), "settings": pairs_of("--set", settings)}


def worker_options(
    jobs: Annotated[int | None, _scale("--jobs", "N", "Fits side by side. Default: one for each core.")] = None,
    ray: Annotated[Text, _scale("--ray", "ADDRESS", "Run them on this Ray cluster: HOST:PORT, or auto.")] = None,
) -> dict[str, Any]:
    return {**locals()}


def region_options(
    regions: Annotated[int, _scale("--regions", "N", "Train a large network as so many regions, in one model.")] = 1,
) -> dict[str, Any]:
    return {**locals()}


def taking(*groups: Group) -> Callable[[Command], Command]:
    """Give a command these groups' options, which reach it as its `**arguments`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            for group in groups:
                given |= group(**{name: given.pop(name) for name in signature(group).parameters})
            command(**given)

        parameters = [
            parameter.replace(kind=Parameter.KEYWORD_ONLY)
            for function in (command, *groups)
            for parameter in signature(function).parameters.values()
            if parameter.kind != Parameter.VAR_KEYWORD
        ]
        run.__dict__["__signature__"] = Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def pairs_of(option: str, entries: list[str] | None) -> dict[str, str] | None:
    pairs = {}
    for entry in entries or ():
        name, _, value = (part.strip() for part in entry.rpartition("="))
        if not name or not value:
            raise InputError(f"{option} {entry}: needs a name and a value. Write it as NAME=VALUE.")
        pairs[name] = value
    return pairs or None
