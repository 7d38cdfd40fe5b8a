"""What each command prints."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from airahead.cli.faults import show_faults
from airahead.cli.terminal import say, table
from airahead.data.durations import format_duration
from airahead.data.forecasts import Forecast
from airahead.data.variables import describe
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.indices import US_AQI
from airahead.indices.forecasts import IndexForecast
from airahead.indices.measured import AirQuality
from airahead.indices.outlook import Outlook, outlook_of
from airahead.models.forecaster import Forecaster
from airahead.report.events import event_rows, fairmode_rows
from airahead.report.skill import MEASURES, held_back_skill
from airahead.report.wording import amount, chance, counted, fixed, percent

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
    show_faults(summary)
    show_notes(readings.notes)


def show_air_quality(result: AirQuality) -> None:
    """Each station's last hour and day, and how its days divide among the categories."""
    index, readings = result.index, result.readings
    stations = result.latest["station"].to_list()
    shown = stations[:_MOST_STATIONS]
    first, last = map(readings.spell, readings.span)
    say(f"{index.name} at {counted(len(stations), 'station')}, from {first} to {last}.")

    def cells(row: dict[str, Any] | None) -> list[str]:
        if row is None:
            return ["", ""]
        when = str(row["date"]) if row["period"] == "day" else readings.spell(row["time"])[: len("2024-03-21 08:00")]
        if row["aqi"] is None:
            parts = (
                f"{describe(name).label} {row[key]}"
                for name in index.variables
                if row.get(key := f"aqi_{name}") is not None
            )
            return [when, f"Sub-indices only: {', '.join(parts)}"]
        leading = ", ".join(describe(name).label for name in (row["leading"] or "").split("+"))
        return [
            when,
            f"{row['aqi']:3} {row['category']}" + f" ({leading})" * bool(leading and len(index.variables) > 1),
        ]

    is_rolling = "24h" in result.daily["period"].head(1)
    periods = {
        "Last step" if index.by_step else "Last hour": result.hourly,
        "24 h from" if is_rolling else "Last day": result.daily,
    }
    ends = {
        heading: rows.unique("station", keep="last").rows_by_key("station", named=True, unique=True)
        for heading, rows in periods.items()
        if len(rows)
    }
    header = ["Station", *(text for heading in ends for text in (heading, index.name))]
    rows = ([name, *(cell for end in ends.values() for cell in cells(end.get(name)))] for name in shown)
    table(header, rows, text_columns=range(len(header)))
    if counts := {
        row[:2]: row[2] for row in result.daily.drop_nulls("aqi").group_by("station", "category").len().rows()
    }:
        names = [category.name for category in index.categories]
        table(
            ["24 h periods" if is_rolling else "Days", *names],
            ([station, *(fixed(counts.get((station, name), 0)) for name in names)] for station in shown),
        )
    _show_rest(len(stations), "-o")
    show_notes(result.notes)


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
    asked = forecast.index if isinstance(forecast, IndexForecast) else None
    outlook = outlook_of(shown, asked or US_AQI, hourly=asked is not None)
    daily, categories = outlook.daily, outlook.index.categories
    days = [] if asked else np.flatnonzero((daily.category >= 0).any(axis=0)).tolist()
    latest, peaks = shown.latest, shown.median.max(axis=1)

    def index(station: int, day: int) -> str:
        category = daily.category[station, day]
        return "" if category < 0 else f"{daily.aqi[station, day, 1]:3.0f} {categories[category].name}"

    def course(now: float, peak: float) -> str:
        return "" if np.isnan(peak) else f"{amount(now)} > {amount(peak)}"

    labels = _day_labels(forecast, outlook)
    table(
        [
            "Station",
            *(f"{US_AQI.name} {labels[day]}" for day in days),
            *(f"{name} {describe(name).unit}".rstrip() for name in forecast.variables),
        ],
        (
            [name, *(index(station, day) for day in days), *map(course, latest[station], peaks[station])]
            for station, name in enumerate(shown.stations)
        ),
        text_columns=range(1 + len(days)),
    )
    if asked:
        _show_outlook(shown, outlook)
    _show_rest(len(stations), "-o")
    show_notes(forecast.notes)


def _day_labels(forecast: Forecast, outlook: Outlook) -> list[str]:
    when = "{:%a %d %b}" if forecast.timeline.has_calendar else "from {:%d %b %H:%M} UTC"
    return [when.format(day.start) for day in outlook.calendar.days]


def _show_outlook(forecast: Forecast, outlook: Outlook) -> None:
    """A row for each station's days and one for its worst hour, with every category's chance."""
    index, hourly, labels = outlook.index, outlook.ratings["hour"], _day_labels(forecast, outlook)
    clocks, zone = outlook.calendar.clocks["hour"].tolist(), "" if forecast.timeline.has_calendar else " UTC"
    rows, peak = [], "worst step" if index.by_step else "worst hour"
    for station, name in enumerate(forecast.stations):
        worst = int(np.nan_to_num(hourly.aqi[station, :, 1], nan=-1).argmax())
        periods = [(outlook.daily, day, label) for day, label in enumerate(labels)]
        for ratings, at, label in (*periods, (hourly, worst, f"{clocks[worst]:%a %H:%M}{zone}, {peak}")):
            if (category := ratings.category[station, at]) >= 0:
                (low, median, high), leading = ratings.aqi[station, at], ratings.leading[station, at]
                rating = f"{median:3.0f} {index.categories[category].name}", f"{low:.0f} to {high:.0f}"
                set_by = "" if leading < 0 else describe(forecast.variables[leading]).label
                rows.append([name, label, *rating, set_by, *map(chance, ratings.chances[station, at])])
    if rows:
        header = ["Station", "When", index.name, "Likely", "Set by", *(category.short for category in index.categories)]
        table(header, rows, text_columns=range(5))
    else:
        say("", f"No {index.name}: its means need more hours, or finer steps, than were measured and forecast.")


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
    if backtest.events.height:
        checked = backtest.reliability.origins
        thinned = f", from {checked:,} of the origins" * (checked < len(backtest.origins))
        say("", f"Events{thinned}. Persistence's scores are in brackets.")
        table(*event_rows(backtest), text_columns=range(2))
    if backtest.fairmode.height:
        say("", "FAIRMODE's forecast indicator: lower is better, and the objective is 1 or less.")
        table(*fairmode_rows(backtest))
    show_notes(backtest.notes if notes else ())


def _show_scores(rows: list[dict[str, Any]], measures: tuple[str, ...]) -> None:
    table(
        ["Variable", *(MEASURES[name].heading for name in measures)],
        ([row["variable"], *(MEASURES[name].write(row[name]) for name in measures)] for row in rows),
    )


def _show_rest(stations: int, option: str) -> None:
    if stations > _MOST_STATIONS:
        say(f"... and {stations - _MOST_STATIONS:,} more; {option} gives them all.")
