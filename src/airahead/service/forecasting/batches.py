"""The forecasts in force, as the rest of the service reads them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import compress

import numpy as np

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.quantiles import COLUMNS
from airahead.indices import INDICES
from airahead.indices.forecasts import IndexForecast
from airahead.indices.outlook import Outlook, outlook_of
from airahead.service.forecasting.groups import Group
from airahead.service.interpreter import heavy_work

_FEWEST_PATHS, _MOST_PATHS = 100, 500
_STATION_PATHS, _LEAD_PATHS = 100_000, 300_000
_ROW = ",".join(['{"origin":"%s","time":"%s","station":%s,"variable":%s', *(f'"{c}":%.6g' for c in ("mean", *COLUMNS))])


class RatedForecast(IndexForecast):
    """Very many stations or leads get fewer paths, which bounds the time and the memory."""

    @cached_property
    def outlook(self) -> Outlook:
        paths = min(_STATION_PATHS // len(self.stations), _LEAD_PATHS // self.mean[0].size, _MOST_PATHS)
        with heavy_work(len(self.stations)):
            return outlook_of(self, self.index, hourly=True, paths=max(paths, _FEWEST_PATHS))


@dataclass(frozen=True, eq=False)
class Batch:
    """Stations that share a model, an origin and an index."""

    name: str
    group: Group
    forecast: Forecast
    """A RatedForecast if the stations measure anything that an index rates. Every station in it has a forecast."""
    made: datetime
    times: tuple[datetime, ...]
    """The origin, the start of each lead, and the end of the last."""

    @cached_property
    def stamps(self) -> list[str]:
        return [time.isoformat() for time in self.times]

    def leads_within(self, start: datetime, span: timedelta) -> range:
        """The positions, along the arrays' lead axis, of the steps that overlap this stretch of time."""
        leads = [at for at, end in enumerate(self.times[2:]) if end > start and self.times[at + 1] < start + span]
        return range(leads[0], leads[-1] + 1) if leads else range(0)

    def as_json(self, position: int) -> str:
        forecast = self.forecast
        values = np.concatenate([forecast.mean[position, ..., None], forecast.quantiles[position]], axis=-1)
        return table_json(self.stamps[:-1], forecast.stations[position], forecast.variables, values)


def table_json(stamps: Sequence[str], station: str, variables: Sequence[str], values: Floats) -> str:
    """One station's forecast table, from the origin and the leads' times, and `[lead, variable, column]`.

    Without Polars, whose threads may all be busy with the next forecast.
    """
    name, rows = json.dumps(station), []
    for variable, series in zip(map(json.dumps, variables), values.swapaxes(0, 1).tolist(), strict=True):
        if series[0][0] == series[0][0]:
            rows += [
                _ROW % (stamps[0], time, name, variable, *row) for time, row in zip(stamps[1:], series, strict=True)
            ]
    return f"[{'},'.join(rows)}}}]"


def batches_of(name: str, group: Group, forecast: Forecast, index: str, now: datetime) -> Iterator[Batch]:
    """Split by index, as a room with a BME680 alone has only its maker's."""
    served = np.isfinite(forecast.mean[:, 0])
    positions = defaultdict[str | None, list[int]](list)
    chosen_for = cache(index_for)
    for position, has in enumerate(served.tolist()):
        if variables := tuple(compress(forecast.variables, has)):
            positions[chosen_for(variables, index)].append(position)
    times = tuple(forecast.timeline.at(np.arange(forecast.leads + 2)))
    for key, chosen in positions.items():
        part = forecast.of_stations(np.array(chosen))
        suffix = "" if key == index or len(positions) == 1 else f"-{key or 'unrated'}"
        yield Batch(name + suffix, group, RatedForecast.of(part, INDICES[key]) if key else part, now, times)


def index_for(variables: Collection[str], preferred: str) -> str | None:
    return next((key for key in (preferred, "bosch") if not set(INDICES[key].variables).isdisjoint(variables)), None)


def chance_above(forecast: Forecast, variable: str, level: float, leads: range) -> Floats:
    """`[station]`: the share of the sample paths that pass the level in any of these leads; NaN without a forecast."""
    if variable not in forecast.variables or not leads:
        return np.full(len(forecast.stations), np.nan, np.float32)
    column, part = forecast.variables.index(variable), slice(leads.stop)
    alone = Forecast(
        replace(forecast.recent.between(0, 0), variables=(variable,)),
        forecast.mean[:, part, column, None],
        forecast.quantiles[:, part, column, None],
        forecast.dependence.select([column]),
        forecast.model,
    )
    draws, size = alone.draws(_MOST_PATHS, seed=0), max(_LEAD_PATHS // (_MOST_PATHS * leads.stop), 1)
    blocks = (slice(first, first + size) for first in range(0, len(forecast.stations), size))
    futures = (alone.paths_of(0, draws, block)[leads.start :] for block in blocks)
    chances = np.concatenate([(paths.max(axis=0) > level).mean(axis=-1) for paths in futures])
    return np.where(np.isnan(alone.mean[:, 0, 0]), np.nan, chances).astype(np.float32)
