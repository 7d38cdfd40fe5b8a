"""The data page's wind and pollution roses."""

from itertools import pairwise

import numpy as np

from airahead.data.panel import Floats
from airahead.data.variables import Variable, describe
from airahead.evaluation.wind import CALM, Rose, mean_over_stations, rose, wind_of
from airahead.records import record
from airahead.report import plots
from airahead.report.survey import Survey
from airahead.report.wording import amount, percent

_SPEEDS = (2.0, 4.0, 6.0, 8.0)
_CLASS_QUANTILES = (0.25, 0.5, 0.75, 0.9)
_COMPASS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
# A sector that the wind hardly ever comes from has no mean worth naming.
_LEAST_SHARE = 0.01


@record
class RoseView:
    variable: Variable
    finding: str
    classes: list[str]
    chart: plots.Chart


def roses(survey: Survey) -> list[tuple[str, list[RoseView]]]:
    """The wind rose and the pollution roses of all stations together, then of each of the most complete."""
    panel = survey.panel
    if "wind_direction" not in panel.variables:
        return []
    direction, speed = wind_of(panel)
    has_vane = ~np.isnan(direction).all(axis=0)
    values = {
        name: panel.values[:, :, column]
        for column, (name, variable) in enumerate(survey.variables.items())
        if variable.role != "weather" and survey.shares[:, column].any()
    }
    edges = {name: _edges(series) for name, series in values.items()}
    # Where the wind is measured apart from the air, the stations' mean wind stands in.
    apart = {name for name in values if not survey.shares[has_vane, panel.variables.index(name)].any()}
    mean_wind = wind_of(mean_over_stations(panel.select(["wind_direction", "wind_speed"]))) if apart else None

    def at(stations: slice) -> list[RoseView]:
        own = direction[:, stations], speed[:, stations]
        views = [_wind_view(*own)]
        for name, series in values.items():
            wind = mean_wind if mean_wind and name in apart else own
            views.append(_pollution_view(survey.variables[name], rose(*wind, series[:, stations], edges[name])))
        return [view for view in views if view]

    positions = [panel.stations.index(name) for name in survey.fullest("wind_direction").stations]
    groups = [("All stations", at(slice(None)))]
    if len(positions) > 1:
        groups += [(panel.stations[position], at(slice(position, position + 1))) for position in positions]
    return [(name, views) for name, views in groups if views]


def _wind_view(direction: Floats, speed: Floats) -> RoseView | None:
    has_speed = bool((~np.isnan(speed + direction)).any())
    found = rose(direction, speed, speed if has_speed else direction, _SPEEDS if has_speed else ())
    if not found.shares.any():
        return None
    shares = found.shares.sum(axis=1)
    finding = f"Most often from {_bearing(found.directions[shares.argmax()])} ({percent(shares.max())})."
    if not has_speed:
        return _view(describe("wind_direction"), found, finding, ["any speed"])
    finding += f" Calm {percent(found.calm)} of the time."
    return _view(describe("wind_speed"), found, finding, [f"{CALM:g}–{_SPEEDS[0]:g}", *_classes(_SPEEDS)[1:]])


def _pollution_view(variable: Variable, found: Rose) -> RoseView | None:
    if not found.shares.any():
        return None
    shares = found.shares.sum(axis=1)
    means = np.where(shares >= _LEAST_SHARE * shares.sum(), found.means, np.nan)
    high, low = (
        f"{_bearing(found.directions[at])} ({amount(means[at])})" for at in (np.nanargmax(means), np.nanargmin(means))
    )
    finding = f"Mean highest from {high}, lowest from {low}." if np.nanmax(means) > np.nanmin(means) else ""
    return _view(variable, found, finding, _classes(found.edges))


def _view(variable: Variable, found: Rose, finding: str, classes: list[str]) -> RoseView:
    chart = plots.rose(found.directions, found.shares, classes, warm=variable.role != "weather")
    return RoseView(variable, finding, classes, chart)


def _edges(values: Floats) -> tuple[float, ...]:
    """Round numbers near the quartiles and the top tenth."""
    known = values[~np.isnan(values)]
    levels = np.quantile(known, _CLASS_QUANTILES).astype(float)
    decimals = -int(np.floor(np.log10(np.ptp(levels) / 4 or abs(levels[0]) or 1)))
    return tuple(edge for edge in np.unique(levels.round(decimals)).tolist() if edge > known.min())


def _classes(edges: tuple[float, ...]) -> list[str]:
    if not edges:
        return ["any value"]
    names = [f"{edge:z,.10g}".replace("-", "−") for edge in edges]
    between = " to " if edges[0] < 0 else "–"
    return [f"under {names[0]}", *(between.join(pair) for pair in pairwise(names)), f"{names[-1]} or more"]


def _bearing(degrees: float) -> str:
    return f"{degrees:.0f}°" if degrees % 22.5 else _COMPASS[int(degrees / 22.5)]
