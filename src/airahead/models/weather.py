"""Weather for the hours ahead, laid out so that an origin can reach only what was issued by then."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.cadence import GAP
from airahead.data.durations import DAY, HOUR, MICROSECOND
from airahead.data.gridding import MAX_CELLS, aggregate
from airahead.data.panel import Panel
from airahead.data.stations import Station
from airahead.data.variables import OUTDOOR
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.graph.backends import Array
from airahead.models.surroundings import Surroundings, nearest

_LONGEST_HOLD = DAY
_OLDEST_DAYS = 7
_EARLIEST_CLOCK = 14 * HOUR


class Runs(NamedTuple):
    values: Array
    """`[run and site, step, variable]`: each run's sites, one after another."""
    rows: Array
    """`[run, station]`: the row of `values` that serves the station, or -1."""
    run: Array
    """`[origin]`: the newest run that the origin may see."""
    age: Array
    """`[origin]`: the origin's own step within that run."""

    def covers(self, origins: Array, leads: int) -> Array:
        """`[origin, station]`: whether there is any weather for the leads."""
        spans = zip(self.rows[self.run[origins]], self.age[origins] + 1, strict=True)
        return np.array([(rows >= 0) & ~np.isnan(self.values[rows, at : at + leads]).all((1, 2)) for rows, at in spans])


def observed_runs(panel: Panel, variables: Sequence[str], surroundings: Surroundings) -> Runs:
    """The weather that really came, as one endless run. A room's is that outside it."""
    values = panel.by_station(variables)
    if rooms := [rank for rank, name in enumerate(panel.stations) if surroundings.places[name].kind == "indoor"]:
        values[rooms] = panel.by_station([OUTDOOR + name for name in variables])[rooms]
    return Runs(values, np.arange(len(panel.stations))[None], np.zeros(len(panel), int), np.arange(len(panel)))


def is_live(end: datetime, horizon: timedelta, now: datetime | None = None) -> bool:
    """Whether a forecast from readings that end then is of the present, rather than a replay of the past."""
    return (now or datetime.now(UTC)) - end.replace(tzinfo=UTC) <= max(horizon, DAY)


def issued_runs(
    table: pl.DataFrame,
    panel: Panel,
    variables: Sequence[str],
    leads: int,
    monitors: Collection[str],
    located: Mapping[str, Station],
    latest: int | None = None,
    now: datetime | None = None,
) -> Runs:
    """A table of `issued, time, station, variable, value`. Older runs fill in what a newer one lacks.

    `monitors` are the outdoor stations that the model learned to forecast; `located` has any station or site.
    `latest` is the origin of a forecast from the end of the readings. If that is live, it sees every run issued by now.
    """
    timeline, origins = panel.timeline, np.arange(len(panel))
    table = table.with_columns(pl.col("station").fill_null(""))
    sites = sorted(table["station"].unique())
    stations = [located.get(name, Station(name)) for name in panel.stations]
    if not any(site is not None for site in _serving(sites, stations, located, monitors)):
        raise InputError(
            f"--weather: none of its stations ({listed(sites, 5)}) is in the readings. Use the same names, give "
            "coordinates in --stations, or leave out the station column to give one forecast for all."
        )
    last_origin = len(panel) - 1 if latest is None else latest
    known = timeline.time(last_origin)
    now = now or datetime.now(UTC)
    if latest is not None and is_live(timeline.time(latest + 1), leads * timeline.step, now):
        known = max(known, now if known.tzinfo else now.replace(tzinfo=None) + _EARLIEST_CLOCK)
    table = table.filter(pl.col("variable").is_in(variables), pl.col("issued") <= known)
    issues = table.group_by("issued").agg(pl.col("station").unique()).sort("issued")
    # Run 0 is empty, for the origins before the first issue.
    first_origin = np.concatenate([[0], (timeline.indices(issues["issued"] - MICROSECOND) + 1).clip(max=last_origin)])
    site = pl.col("station").replace_strict(sites, range(len(sites)), return_dtype=pl.Int64)
    table = table.select(
        "time",
        "value",
        station=pl.col("issued").rank("dense").cast(pl.Int64) * len(sites) + site,
        variable=pl.col("variable").cast(pl.String).cast(pl.Enum(variables)),
        index=timeline.indices(table["time"]),
    )
    table = _on_steps(table.sort("station", "variable", "time"), timeline.step)
    row = table["station"].to_numpy()
    ahead = table["index"].to_numpy() - first_origin[row // len(sites)]
    keep = (ahead > 0) & (ahead <= leads + _OLDEST_DAYS * timeline.steps_per_day)
    shape = (len(first_origin), len(sites), int(ahead[keep].max(initial=0)) + 1, len(variables))
    if np.prod(shape, dtype=float) > MAX_CELLS:
        raise InputError(f"--weather: {len(issues):,} runs make more than {MAX_CELLS:,} grid cells. Give fewer runs.")
    runs = np.full(shape, np.nan, np.float32)
    values = runs.reshape(-1, *shape[2:])
    column = table["variable"].to_physical().to_numpy()
    values[row[keep], ahead[keep], column[keep]] = table["value"].to_numpy()[keep]

    rows, seen, serving = np.full((len(runs), len(stations)), -1), set[str](), np.empty(0, int)
    for run, named in enumerate(issues["station"].to_list(), start=1):
        older = runs[run - 1, :, first_origin[run] - first_origin[run - 1] :]
        newer = runs[run, :, : older.shape[1]]
        np.copyto(newer, older, where=np.isnan(newer))
        # Only the sites issued so far count, so that a later run cannot change who gets an earlier one.
        if not seen.issuperset(named):
            seen.update(named)
            names = _serving(sorted(seen), stations, located, monitors)
            serving = np.array([-1 if name is None else sites.index(name) for name in names])
        rows[run] = np.where(serving < 0, -1, run * len(sites) + serving)
    newest = np.searchsorted(first_origin[1:], origins, side="right")
    return Runs(values, rows, newest, origins - first_origin[newest])


def _serving(
    sites: list[str], stations: list[Station], located: Mapping[str, Station], monitors: Collection[str]
) -> list[str | None]:
    """Each station's site: its own, a room's outside, the one for all (""), the nearest, or a lone stranger."""
    closest = nearest(stations, [located[name] for name in sites if name in located])
    strangers, known = [name for name in sites if name not in monitors], set(sites)

    def site(station: Station) -> str | None:
        lone = sites if station.kind == "indoor" and len(sites) == 1 else strangers
        choices = (station.name, station.outdoor_station, "", *closest.get(station.name, ()), *lone * (len(lone) == 1))
        return next((name for name in choices if name in known), None)

    return [site(station) for station in stations]


def _on_steps(table: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """Average rows that are finer than the step; hold coarser ones until the next, sharing out their rain."""
    gap = pl.coalesce(GAP.shift(-1), GAP, 0).clip(upper_bound=_LONGEST_HOLD // MICROSECOND)
    held = pl.col("held")
    table = table.with_columns(held=(gap // (step // MICROSECOND)).clip(1)).with_columns(
        value=pl.col("value") / pl.when(pl.col("variable").cast(pl.String) == "rain").then(held).otherwise(1)
    )
    if (table["held"] > 1).any():
        later = pl.col("later")
        table = table.with_columns(later=pl.int_ranges(held)).explode("later")
        table = table.with_columns(index=pl.col("index") + later, time=pl.col("time") + later * pl.lit(step))
    # The rows are sorted, so those of one step are neighbours.
    keys = pl.col("station", "variable", "index")
    return aggregate(table, step) if table.select(pl.all_horizontal(keys == keys.shift()).any()).item() else table
