"""A large network fitted region by region. Each fit gets only its own stations' readings, and its halo's."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import MICROSECOND
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import OUTDOOR, describe
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.execution import Executor
from airahead.models.application import OF_TRAINING_DATA
from airahead.models.forecaster import Forecaster
from airahead.models.model import Recipe
from airahead.models.options import ModelOptions
from airahead.models.surroundings import nearest
from airahead.progress import Progress
from airahead.training.fitting import fit
from airahead.training.grids import steps_needed
from airahead.training.joining import joined
from airahead.training.partitioning import Names, informing, partition
from airahead.training.variables import choose_targets


def fit_regions(
    readings: Readings,
    model: Recipe,
    options: ModelOptions,
    weather: pl.DataFrame | None,
    progress: Progress,
    executor: Executor,
    count: int,
) -> Forecaster:
    """As `fit`, with a model of its own for each of `count` regions."""
    if count == 1:
        return fit(readings, model, options, weather, progress, executor)
    progress("Preparing", 0)
    options.check_stations(readings)
    targets, series = choose_targets(readings, options), cadences(readings)
    asked = series.filter(pl.col("station").is_in(options.at)) if options.at else series
    stations = tuple(asked.filter(pl.col("variable").is_in(targets))["station"].unique(maintain_order=True))
    if count > len(stations):
        raise InputError(f"--regions {count}: only {len(stations):,} stations are to be forecast. Give fewer.")
    if unknown := [name for name in options.inputs or () if name.removeprefix(OUTDOOR) not in readings.variables]:
        present = listed(readings.variables, 30)
        raise InputError(f"{readings.source}: no readings of {listed(unknown)}. Choose --inputs from {present}.")
    options = replace(options, step=options.step or default_step(readings, asked, targets))
    informants, rows = informing(readings, series, targets, stations), _rows_by_station(readings)
    sites = [] if weather is None else weather["station"].drop_nulls().unique().sort().to_list()

    tasks = {}
    for own in partition(stations, readings.places, count):
        members = sorted(set(own).union(*(informants[name] for name in own)))
        forecasts = None if weather is None else _weather_for(own, members, weather, sites, readings.places)
        named = members if forecasts is None else [*members, *forecasts["station"].drop_nulls().unique()]
        part = replace(
            readings,
            # Slices share the table's memory, so only the regions that are being fitted take any more.
            table=pl.concat((readings.table[rows[name]] for name in members), rechunk=False),
            places={name: readings.places[name] for name in named if name in readings.places},
            notes=(),
            daily_means=None,
        )
        tasks[own] = partial(_attempt, part, model, _options_for(own, members, options, series, readings), forecasts)
    results = executor.map(tasks, "Training", progress)
    if len(errors := [result for result in results.values() if isinstance(result, InputError)]) == count:
        raise errors[0]
    whole = joined(results, targets, options.at)
    if options.targets and (lacking := [name for name in targets if name not in whole.layout.targets]):
        raise InputError(
            f"{readings.source}: no region has enough history of {listed(lacking)}. "
            "Give more readings, fewer --regions or other --targets."
        )
    return replace(whole, notes=(*(OF_TRAINING_DATA + note for note in readings.notes), *whole.notes))


def _attempt(
    readings: Readings, model: Recipe, options: ModelOptions, weather: pl.DataFrame | None, progress: Progress
) -> Forecaster | InputError:
    try:
        return fit(replace(readings, table=readings.table.rechunk()), model, options, weather, progress)
    except InputError as error:
        return error


def _rows_by_station(readings: Readings) -> dict[str, slice]:
    counts = readings.series.group_by("station", maintain_order=True).agg(pl.sum("readings"))
    ends = counts.with_columns(stop=pl.col("readings").cum_sum())
    return {name: slice(stop - count, stop) for name, count, stop in ends.iter_rows()}


def _options_for(
    own: Names, members: Collection[str], options: ModelOptions, series: pl.DataFrame, whole: Readings
) -> ModelOptions:
    """Without the targets and inputs that were named, but that this region has too little of."""
    assert options.step
    step, station = options.step // MICROSECOND, pl.col("station")
    lengths = series.filter(station.is_in(own)).group_by("variable").agg((pl.col("gaps") * pl.col("usual")).max())
    steps = {name: length / step for name, length in lengths.iter_rows()}
    longest = max(steps.get(name, 0) for name in options.targets or steps)
    # Where all are short, the fit itself knows best what its model needs.
    enough = min(steps_needed(options.leads(options.step)), longest / 2)
    targets = options.targets and tuple(name for name in options.targets if steps.get(name, 0) >= enough)
    has_rooms = not set(own).isdisjoint(whole.rooms)
    around = set(series.filter(station.is_in(members), ~station.is_in(whole.rooms))["variable"])

    def is_at_hand(name: str) -> bool:
        variable = name.removeprefix(OUTDOOR)
        return name in steps or (variable in around and (has_rooms or describe(name).role == "weather"))

    inputs = options.inputs and (tuple(filter(is_at_hand, options.inputs)) or options.inputs)
    return replace(options, at=own, targets=targets, inputs=inputs)


def _weather_for(
    own: Names, members: Collection[str], weather: pl.DataFrame, named: list[str], places: Mapping[str, Station]
) -> pl.DataFrame | None:
    """Without the sites that are known to lie elsewhere."""
    sites = [places[name] for name in named if name in places]
    closest = nearest([places[name] for name in own if name in places], sites)
    wanted = set(members).union(*(names[:1] for names in closest.values()))
    elsewhere = [site.name for site in sites if site.latitude is not None and site.name not in wanted]
    kept = weather.filter(~pl.col("station").is_in(elsewhere).fill_null(False))
    return None if kept.is_empty() else kept
