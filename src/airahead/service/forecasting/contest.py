"""Retraining's work: fit a challenger without the newest time, and score it there beside the models in service."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.errors import InputError
from airahead.evaluation.backtesting import replay
from airahead.evaluation.scoring import relative
from airahead.models.catalogue import find_model
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.service.forecasting.groups import SPAN, Members
from airahead.service.forecasting.lineup import Duty, fit_available
from airahead.service.forecasting.weather import GroupWeather, with_weather_if_it_serves
from airahead.service.store.database import Database
from airahead.service.store.readings import ReadingStore
from airahead.service.store.weather import WeatherStore

_ORIGINS, _MOST_STATIONS = 24, 100
_CASE = ("origin", "time", "station", "variable")


@dataclass(frozen=True)
class Terms:
    store: Path
    timezone: str | None
    resolutions: dict[str, timedelta]
    places: dict[str, Station]
    stations: list[str]
    """Those to read."""
    members: Members
    holders: list[tuple[Path, Members]]
    """The file of each model in service, and its stations."""
    model: str
    settings: dict[str, str | int | float | bool]
    step: timedelta
    horizon: timedelta
    history: timedelta
    test_from: datetime
    until: datetime


@dataclass(frozen=True)
class Verdict:
    """Errors are relative to persistence's, on the cases that both sides forecast."""

    challenger: float
    holder: float
    cases: int


def contest(terms: Terms, output: Path) -> Verdict:
    database = Database(terms.store)
    store = ReadingStore(database, terms.timezone, terms.places)
    store.resolutions = terms.resolutions
    readings = store.recent(terms.history, terms.stations).before(terms.until)
    runs = GroupWeather(WeatherStore(database), terms.members, terms.places, terms.horizon, terms.step)
    weather = runs.to_fit(terms.until - terms.history, terms.until)
    recipe, past = find_model(terms.model).with_settings(terms.settings), readings.before(terms.test_from)
    challenger = fit_available(recipe, past, weather, terms.members, terms.horizon, terms.step)

    judged = list(terms.members)[:: 1 + (len(terms.members) - 1) // _MOST_STATIONS]
    recent = readings.since(terms.test_from - SPAN)

    def cases(model: Forecaster, members: Members) -> list[pl.DataFrame]:
        chosen = {name: members[name] for name in judged if name in members and name in recent.stations}
        return [_cases(Duty(model.name, model, None, chosen), recent, weather, terms)] if chosen else []

    held = pl.concat(table for path, members in terms.holders for table in cases(load_model(path), members))
    both = held.join(cases(challenger, terms.members)[0].select(*_CASE, challenger="q50"), on=_CASE)
    if both.is_empty():
        raise InputError("The held-back time has no measurement that both models forecast.")
    sides = ("challenger", "q50", "persistence")
    errors = both.group_by("variable").agg((pl.col(side) - pl.col("observed")).abs().mean() for side in sides).rows()
    challenger.save(output)
    new, old = (relative({row[0]: (row[side], row[3]) for row in errors}) for side in (1, 2))
    return Verdict(challenger=new, holder=old, cases=len(both))


def _cases(duty: Duty, readings: Readings, weather: pl.DataFrame | None, terms: Terms) -> pl.DataFrame:
    # An odd number of steps apart, origins fall on all times of day.
    every = ((terms.until - terms.test_from - terms.horizon) // _ORIGINS // terms.step | 1) * terms.step
    tested = with_weather_if_it_serves(
        lambda runs: replay(readings, duty.model, duty.options, terms.test_from, every, runs), weather
    )
    return tested.cases.drop_nulls("observed").select(*_CASE, "q50", "observed", "persistence")
