"""From readings to a training history: its step, its Layout, and its cases, split for fitting and for holding back."""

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
from airahead.models.layout import Layout, Scale
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.models.outside import outside_steps, with_outside
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, issued_runs, observed_runs
from airahead.training.split import Part, split
from airahead.training.statistics import lowest_autocorrelation, scale_of, statistics_of
from airahead.training.variables import choose_inputs, choose_targets, measured_at

_FEWEST_STEPS = 24


@dataclass(frozen=True)
class History:
    targets: Panel
    layout: Layout
    surroundings: Surroundings
    fitted: Part
    held: Part
    notes: tuple[str, ...]

    @classmethod
    def of(cls, readings: Readings, model: Recipe, options: ModelOptions, weather: pl.DataFrame | None) -> "History":
        options.check_stations(readings)
        targets = choose_targets(readings, options)
        series = cadences(readings)
        asked = series.filter(pl.col("station").is_in(options.at)) if options.at else series
        step = options.step or default_step(readings, asked, targets)
        leads = options.leads(step)
        regular = without_coarse(replace(readings, notes=()), series, step, targets, "Give a longer --step, or none.")
        notes = list(regular.notes)

        outside = outside_steps(readings, series, step)
        panel = grid(regular, step, [name for name in targets if options.targets or name in regular.variables])
        targets = _with_enough_history(panel.at(options.at), leads, options, readings.source, notes)
        # What was measured after the last target is the future of a forecast from there.
        steps = int(panel.at(options.at).select(targets).measured_steps()[-1]) + 1
        panel = panel.select(targets).between(0, steps)
        surroundings = Surroundings.of(readings, panel, _least_correlation(model))
        target_panel = panel.at(options.at)

        forecast = [name for name, has in zip(panel.stations, target_panel.any_measured(0, 2), strict=True) if has]
        outside = outside if set(forecast) & set(readings.rooms) else {}
        left_out = set.intersection(*(set(member.leaves_out) for member in model.members))
        inputs = choose_inputs(measured_at(regular, forecast), outside, targets, left_out, options, readings.source)
        outside = {name: outside[name] for name in inputs if name in outside}
        panel = grid(regular, step, tuple(dict.fromkeys(targets + inputs))).between(0, steps)
        panel = with_outside(panel, readings, readings, surroundings.places, outside)
        measured = panel.at(forecast).any_measured(0, 1)
        inputs = tuple(name for name in inputs if measured[panel.variables.index(name)]) or targets
        panel = panel.select(tuple(dict.fromkeys(targets + inputs)))
        own = panel.at(forecast)

        issued, hindsight, weather_scales = _weather(panel, targets, leads, surroundings, weather)
        neighbours = max(len(surroundings.neighbours.get(name, ())) for name in forecast)
        layout = Layout(
            step,
            leads,
            targets,
            inputs,
            {name: scale_of(name, own.values[..., rank]) for rank, name in enumerate(own.variables)},
            statistics_of(own, targets),
            days=len(target_panel.measured_steps()) / (DAY // step),
            neighbours=neighbours if set(targets) <= set(inputs) else 0,
            weather=weather_scales,
            outside={name: outside[name] for name in inputs if name in outside},
            autocorrelation=lowest_autocorrelation(target_panel),
            at=options.at,
        )
        if unread := [name for name in targets if name not in inputs]:
            notes.append(f"The past of {listed(unread)} is not among the --inputs, so the model does not see it.")
        cases = Cases.of(panel, layout, surroundings, issued)._replace(hindsight=hindsight)
        fitted, held = split(target_panel, cases, layout)
        if not len(fitted.origins) or not len(held.origins):
            raise InputError(
                f"{readings.source}: the readings are too far apart to learn what follows from what. "
                "Give more of them, or a longer --step."
            )
        return cls(target_panel, layout, surroundings, fitted, held, tuple(notes))


def _least_correlation(model: Recipe) -> float:
    return min(float(member.settings.get("neighbour_correlation", 0)) for member in model.members)


def _with_enough_history(
    panel: Panel, leads: int, options: ModelOptions, source: str, notes: list[str]
) -> tuple[str, ...]:
    """A target needs a horizon and a half of measured steps; a default one that has fewer is left out."""
    needed = max(round(1.5 * leads), _FEWEST_STEPS)
    targets = panel.variables
    counts = dict(zip(targets, panel.any_measured(1).sum(axis=0), strict=True))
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
