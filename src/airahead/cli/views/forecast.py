"""What `forecast` prints."""

import numpy as np

from airahead.cli.terminal import say, table
from airahead.cli.views import MOST_STATIONS, show_notes, show_rest
from airahead.data.durations import format_duration
from airahead.data.forecasts import Forecast
from airahead.data.variables import describe
from airahead.indices import US_AQI
from airahead.indices.forecasts import IndexForecast
from airahead.indices.outlook import Outlook, outlook_of
from airahead.report.wording import amount, chance


def show_forecast(forecast: Forecast) -> None:
    """A row for each station: the daily AQI, then each variable's last reading and highest median."""
    say(
        f"{format_duration(forecast.horizon)} forecast by {forecast.model}, from {forecast.timeline.spell(0)}.",
        "Each variable shows its last reading > the peak of its median forecast.",
    )
    stations = np.flatnonzero(np.isfinite(forecast.mean[:, 0]).any(axis=1))
    shown = forecast.of_stations(stations[:MOST_STATIONS])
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
    show_rest(len(stations), "-o")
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
