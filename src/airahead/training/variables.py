"""Which variables a model forecasts and reads."""

from collections.abc import Collection

import polars as pl

from airahead.data.readings import Readings
from airahead.data.variables import OUTDOOR, describe, glossary_order
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.options import ModelOptions


def choose_targets(readings: Readings, options: ModelOptions) -> tuple[str, ...]:
    """Those asked for, or every concentration that the stations in question measure."""
    variables = measured_at(readings, options.at)
    present = listed(variables, 20)
    where = f" at {listed(options.at)}" if options.at else ""
    if unknown := [name for name in options.targets or () if name not in variables]:
        raise InputError(
            f"{readings.source}: no readings of {listed(unknown)}{where}. Choose --targets from {present}."
        )
    targets = options.targets or tuple(name for name in variables if describe(name).is_concentration)
    if not targets:
        raise InputError(
            f"{readings.source}: no pollutant among its variables{where} ({present}). Name the ones to forecast with "
            "--targets, or say what a column holds with --column, as in --column 'Feinstaub=pm10'."
        )
    if "wind_direction" in targets:
        raise InputError("--targets wind_direction: an angle has no quantiles. It can be one of the --inputs.")
    return targets


def choose_inputs(
    own: tuple[str, ...],
    outside: Collection[str],
    targets: tuple[str, ...],
    left_out: Collection[str],
    options: ModelOptions,
    source: str,
) -> tuple[str, ...]:
    """From what the forecast stations measure themselves, and what they can take from `outside`."""
    if options.inputs is None:
        known = [
            name
            for name in dict.fromkeys((*own, *outside))
            if describe(name.removeprefix(OUTDOOR)).role != "other" or name in targets
        ]
        return tuple(name for name in known if name not in left_out) or targets
    # A room that does not measure a variable takes it from outside.
    inputs = [
        name if name in own or name in outside or OUTDOOR + name not in outside else OUTDOOR + name
        for name in options.inputs
    ]
    if unknown := [name for name in inputs if name not in own and name not in outside]:
        raise InputError(
            f"{source}: no readings of {listed(unknown)}. Choose --inputs from {listed([*own, *outside], 30)}."
        )
    return tuple(dict.fromkeys(inputs))


def measured_at(readings: Readings, stations: Collection[str] | None) -> tuple[str, ...]:
    if stations is None or set(stations) >= set(readings.stations):
        return readings.variables
    variables = readings.series.filter(pl.col("station").is_in(list(stations)))["variable"].unique()
    return tuple(sorted(variables, key=glossary_order))
