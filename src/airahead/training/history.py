"""From readings to a training history: which targets, inputs and step, and whether there is enough of it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import DAY, format_duration
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.readings import Readings
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.cases import Cases
from airahead.models.coarse import without_coarse
from airahead.models.layout import Layout, Scale, scale_of
from airahead.models.options import ModelOptions
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, issued_runs, observed_runs

_FEWEST_STEPS = 24


@dataclass(frozen=True)
class History:
    targets: Panel
    layout: Layout
    surroundings: Surroundings
    cases: Cases
    notes: tuple[str, ...]

    @classmethod
    def of(cls, readings: Readings, options: ModelOptions, weather: pl.DataFrame | None) -> "History":
        readings = replace(readings, notes=())
        targets, inputs = _variables(readings, options)
        series = cadences(readings)
        step = options.step or default_step(readings, series, targets)
        readings = without_coarse(readings, series, step, targets, "Give a longer --step, or leave it out.")
        leads = options.leads(step)
        panel = grid(readings, step, tuple(dict.fromkeys(targets + inputs)))
        notes = list(readings.notes)
        targets = _with_enough_history(panel, targets, leads, options, readings.source, notes)
        # What was measured after the last target is the future of a forecast from there.
        panel = panel.between(0, int(panel.select(targets).measured_steps()[-1]) + 1)
        measured = panel.any_measured(0, 1)
        inputs = tuple(name for name in inputs if measured[panel.variables.index(name)]) or targets
        panel = panel.select(tuple(dict.fromkeys(targets + inputs)))
        target_panel = panel.select(targets)
        surroundings = Surroundings.of(readings, target_panel)

        issued, hindsight, weather_scales = _weather(panel, targets, leads, surroundings, weather)
        layout = Layout(
            step,
            leads,
            targets,
            inputs,
            {name: scale_of(name, panel.values[..., rank]) for rank, name in enumerate(panel.variables)},
            weather_scales,
            has_neighbours=any(map(surroundings.informants, panel.stations)) and set(targets) <= set(inputs),
            days=len(target_panel.measured_steps()) / (DAY // step),
        )
        if unread := [name for name in targets if name not in inputs]:
            notes.append(f"The past of {listed(unread)} is not among the --inputs, so the model does not see it.")
        cases = Cases.of(panel, layout, surroundings, issued)._replace(hindsight=hindsight)
        return cls(target_panel, layout, surroundings, cases, tuple(notes))


def _variables(readings: Readings, options: ModelOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    present = listed(readings.variables, 20)
    for option, names in (("--targets", options.targets), ("--inputs", options.inputs)):
        if unknown := [name for name in names or () if name not in readings.variables]:
            raise InputError(f"{readings.source}: no readings of {listed(unknown)}. Choose {option} from {present}.")
    targets = options.targets or tuple(name for name in readings.variables if describe(name).is_concentration)
    if not targets:
        raise InputError(
            f"{readings.source}: no pollutant among its variables ({present}). Name the ones to forecast with "
            "--targets, or say what a column holds with --column, as in --column 'Feinstaub=pm10'."
        )
    if "wind_direction" in targets:
        raise InputError("--targets wind_direction: an angle has no quantiles. It can be one of the --inputs.")
    known = tuple(name for name in readings.variables if name in targets or describe(name).role != "other")
    return targets, options.inputs or known


def _with_enough_history(
    panel: Panel, targets: tuple[str, ...], leads: int, options: ModelOptions, source: str, notes: list[str]
) -> tuple[str, ...]:
    """A target needs a horizon and a half of measured steps; a default one that has fewer is left out."""
    needed = max(round(1.5 * leads), _FEWEST_STEPS)
    counts = dict(zip(targets, panel.select(targets).any_measured(1).sum(axis=0), strict=True))
    short = [name for name in targets if counts[name] < needed]
    step = panel.timeline.step
    if short and (options.targets or len(short) == len(targets)):
        longest = max(short, key=counts.__getitem__)
        shorten = ", or a shorter --horizon" if counts[longest] >= _FEWEST_STEPS else ""
        raise InputError(
            f"{source}: too little history. {longest} has {counts[longest]:,} complete steps of "
            f"{format_duration(step)} to train on, and a horizon of {format_duration(leads * step)} needs "
            f"{needed:,}. Give more readings{shorten}."
        )
    if short:
        notes.append(f"Not forecast, with fewer than {needed:,} steps to train on: {listed(short)}.")
    return tuple(name for name in targets if name not in short)


def _weather(
    panel: Panel, targets: tuple[str, ...], leads: int, surroundings: Surroundings, table: pl.DataFrame | None
) -> tuple[Runs | None, Runs | None, dict[str, Scale]]:
    """Forecasts that were really issued, the weather that came, and the scales of the variables in either."""
    candidates = [name for name in panel.variables if describe(name).role == "weather" and name not in targets]
    scales = _scales(observed_runs(panel, candidates, surroundings), candidates)
    has_hindsight, has_issued = bool(scales), False
    if table is not None:
        # A few recent runs teach nothing about a variable that the readings lack.
        past = table.filter(pl.col("time") <= panel.timeline.time(len(panel) - 1))
        for name in sorted(past["variable"].unique()):
            rows = past.filter(pl.col("variable") == name)
            if len(np.unique(panel.timeline.indices(rows["time"]).clip(-1))) * 4 >= len(panel.measured_steps()):
                scales.setdefault(name, scale_of(name, rows["value"].sort().cast(pl.Float32).to_numpy()))
                has_issued = True
    names = list(scales)
    issued = issued_runs(table, panel, names, leads, surroundings) if table is not None and has_issued else None
    # A variable that only the table has must not be read from the future of the readings.
    hidden = [name if name in candidates else "" for name in names]
    return issued, observed_runs(panel, hidden, surroundings) if has_hindsight else None, scales


def _scales(runs: Runs, variables: list[str]) -> dict[str, Scale]:
    outdoors = runs.values[np.unique(runs.site[runs.site >= 0])]
    columns = {name: outdoors[..., rank] for rank, name in enumerate(variables)}
    return {name: scale_of(name, values) for name, values in columns.items() if not np.isnan(values).all()}
