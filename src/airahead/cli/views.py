"""What each command prints."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from airahead.api import Backtest, Forecast, Forecaster, Summary
from airahead.cli.terminal import say, table
from airahead.data.durations import format_duration
from airahead.data.variables import describe
from airahead.indices import US_AQI
from airahead.indices.outlook import daily_outlook
from airahead.report.skill import MEASURES, held_back_skill
from airahead.report.wording import amount, counted, fixed, percent

_MOST_STATIONS = 40
_SCORES = ("cases", "mae", "persistence_mae", "relative_mae", "rmse", "bias", "r2", "coverage80")


def show_notes(notes: Iterable[str]) -> None:
    if lines := [f"Note: {note}" for note in notes]:
        say("", *lines)


def show_summary(summary: Summary) -> None:
    readings = summary.readings
    first, last = map(readings.spell, readings.span)
    say(
        f"{counted(readings.table.height, 'reading')} at {counted(len(readings.stations), 'station')}, "
        f"from {first} to {last}. The step is {format_duration(summary.step)}."
    )
    table(
        ["Variable", "Unit", "Stations", "Readings", "Complete", "Min", "Mean", "Max"],
        (
            [name, unit, fixed(stations), fixed(count), percent(complete), *(amount(value, 3) for value in values)]
            for name, unit, stations, count, *values, complete in summary.variables.iter_rows()
        ),
        text_columns=range(2),
    )
    table(
        ["Station", "Kind", "First", "Last", "Variables", "Complete"],
        (
            [
                *(row["station"], row["kind"], readings.spell(row["first"]), readings.spell(row["last"])),
                *(fixed(len(row["variables"])), percent(row["completeness"])),
            ]
            for row in summary.stations.head(_MOST_STATIONS).to_dicts()
        ),
        text_columns=range(4),
    )
    _show_rest(len(readings.stations), "--json")
    show_notes(readings.notes)


def show_models(models: list[dict[str, Any]]) -> None:
    rows = ([model["name"], model["source"], fixed(model["parameters"]), model["description"]] for model in models)
    table(["Model", "Source", "Parameters", "What it is"], rows, text_columns={0, 1, 3})
    if len(models) == 1:
        settings = ([name, str(value)] for name, value in models[0]["settings"].items())
        table(["--set", "Default"], settings, text_columns={0, 1})
    else:
        say("", "Parameters are for the data of the model's source. `airahead models NAME` lists its settings.")


def show_model(model: Forecaster) -> None:
    layout = model.layout
    say(
        f"Trained {model.name} on {layout.days:,.0f} days at {counted(len(model.surroundings.places), 'station')}, "
        f"to forecast {format_duration(model.horizon)} ahead in steps of {format_duration(layout.step)}. "
        "On the time held back from its fit:"
    )
    _show_scores(held_back_skill(model.skill), _SCORES[:4])
    show_notes(model.notes)


def show_forecast(forecast: Forecast) -> None:
    """A row for each station: the daily AQI, then each variable's last reading and highest median."""
    say(
        f"{format_duration(forecast.horizon)} forecast by {forecast.model}, from {forecast.timeline.spell(0)}.",
        "Each variable shows its last reading > the peak of its median forecast.",
    )
    stations = np.flatnonzero(np.isfinite(forecast.mean[:, 0]).any(axis=1))
    shown = forecast.of_stations(stations[:_MOST_STATIONS])
    outlook = daily_outlook(shown)
    days = np.flatnonzero((outlook.category >= 0).any(axis=0)).tolist()
    latest, peaks = shown.latest, shown.median.max(axis=1)

    def index(station: int, day: int) -> str:
        category = outlook.category[station, day]
        return "" if category < 0 else f"{outlook.aqi[station, day, 1]:3.0f} {US_AQI.categories[category].name}"

    def course(now: float, peak: float) -> str:
        return "" if np.isnan(peak) else f"{amount(now)} > {amount(peak)}"

    starts = [outlook.days[day].start for day in days]
    when = "{:%a %d %b}" if forecast.timeline.has_calendar else "from {:%d %b %H:%M} UTC"
    table(
        [
            "Station",
            *(f"{US_AQI.name} {when.format(start)}" for start in starts),
            *(f"{name} {describe(name).unit}".rstrip() for name in forecast.variables),
        ],
        (
            [name, *(index(station, day) for day in days), *map(course, latest[station], peaks[station])]
            for station, name in enumerate(shown.stations)
        ),
        text_columns=range(1 + len(days)),
    )
    _show_rest(len(stations), "-o")
    show_notes(forecast.notes)


def show_backtest(backtest: Backtest, *, notes: bool = True) -> None:
    timeline = backtest.measured.timeline
    first, last = (timeline.spell(int(origin)) for origin in backtest.origins[[0, -1]])
    horizon = format_duration(backtest.mean.shape[2] * timeline.step)
    say(
        f"Backtest of {backtest.model}, {horizon} ahead: {counted(len(backtest.origins), 'origin')}, {first} to {last}."
    )
    _show_scores(backtest.scores().to_dicts(), _SCORES)
    say(
        "",
        f"Relative MAE {fixed(backtest.relative_mae, 3)} (persistence is 1). "
        f"The 80 % interval held {fixed(100 * backtest.coverage, 1)} % of what was measured.",
    )
    show_notes(backtest.notes if notes else ())


def _show_scores(rows: list[dict[str, Any]], measures: tuple[str, ...]) -> None:
    table(
        ["Variable", *(MEASURES[name].heading for name in measures)],
        ([row["variable"], *(MEASURES[name].write(row[name]) for name in measures)] for row in rows),
    )


def _show_rest(stations: int, option: str) -> None:
    if stations > _MOST_STATIONS:
        say(f"... and {stations - _MOST_STATIONS:,} more; {option} gives them all.")
