"""Weather for the hours ahead, laid out so that an origin can reach only what was issued by then."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.cadence import GAP
from airahead.data.durations import HOUR, MICROSECOND
from airahead.data.gridding import MAX_CELLS, aggregate
from airahead.data.panel import Panel
from airahead.errors import InputError
from airahead.graph.backends import Array
from airahead.models.surroundings import Surroundings

_LONGEST_HOLD = 6 * HOUR
_OLDEST_DAYS = 7


class Runs(NamedTuple):
    values: Array
    """`[run and site, step, variable]`: each run's sites, one after another."""
    first_row: Array
    """`[origin]`: where the newest run that the origin may see begins in `values`."""
    age: Array
    """`[origin]`: the origin's own step within that run."""
    site: Array
    """`[station]`: its row within a run, or -1 without weather."""

    def covers(self, origins: Array, leads: int) -> Array:
        """For each origin, whether any station has any weather for its leads."""
        sites = np.unique(self.site[self.site >= 0])
        spans = zip(self.first_row[origins], self.age[origins] + 1, strict=True)
        return np.array([not np.isnan(self.values[row + sites, first : first + leads]).all() for row, first in spans])


def observed_runs(panel: Panel, variables: Sequence[str], surroundings: Surroundings) -> Runs:
    """The weather that really came, as one endless run."""
    position: dict[str | None, int] = {name: rank for rank, name in enumerate(panel.stations)}
    site = np.array([position.get(surroundings.outside(name), -1) for name in panel.stations])
    values = np.ascontiguousarray(panel.select(variables).values.swapaxes(0, 1))
    return Runs(values, np.zeros(len(panel), int), np.arange(len(panel)), site)


def issued_runs(
    table: pl.DataFrame, panel: Panel, variables: Sequence[str], leads: int, surroundings: Surroundings
) -> Runs:
    """A table of `issued, time, station, variable, value`. Older runs fill in what a newer one lacks."""
    timeline = panel.timeline
    sites, site = _sites(table, panel.stations, surroundings)
    table = table.with_columns(
        site=pl.col("station").fill_null("").replace_strict(sites, range(len(sites)), default=None)
    ).filter(pl.col("site").is_not_null(), pl.col("variable").is_in(variables))
    table = table.filter(pl.col("issued") <= timeline.time(len(panel) - 1))
    issues = table["issued"].unique().sort()
    # Run 0 is empty, for the origins before the first issue.
    first_origin = np.concatenate([[0], timeline.indices(issues - MICROSECOND) + 1])
    table = table.with_columns(
        station=pl.col("issued").rank("dense").cast(pl.Int64) * len(sites) + pl.col("site"),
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
    column = table["variable"].replace_strict(variables, range(len(variables)), return_dtype=pl.Int32).to_numpy()
    values[row[keep], ahead[keep], column[keep]] = table["value"].to_numpy()[keep]
    for run in range(2, len(runs)):
        older = runs[run - 1, :, first_origin[run] - first_origin[run - 1] :]
        newer = runs[run, :, : older.shape[1]]
        np.copyto(newer, older, where=np.isnan(newer))
    origins = np.arange(len(panel))
    newest = np.searchsorted(first_origin[1:], origins, side="right")
    return Runs(values, newest * len(sites), origins - first_origin[newest], site)


def _sites(table: pl.DataFrame, stations: Sequence[str], surroundings: Surroundings) -> tuple[list[str], Array]:
    """The table's stations, and which of them serves each of ours. A lone stranger serves the whole network."""
    sites = sorted(table["station"].fill_null("").unique())
    position: dict[str | None, int] = {name: rank for rank, name in enumerate(sites)}
    shared = 0 if len(sites) == 1 and sites[0] not in stations else position.get("", -1)
    site = np.array([position.get(name, position.get(surroundings.outside(name), shared)) for name in stations])
    if (site < 0).all():
        raise InputError(
            f"--weather: none of its stations ({', '.join(sites[:5])}) is in the readings. "
            "Use the same names, or leave out the station column to give one forecast for all."
        )
    return sites, site


def _on_steps(table: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """Average rows that are finer than the step; hold coarser ones until the next, sharing out their rain."""
    gap = pl.coalesce(GAP.shift(-1), GAP, 0).clip(upper_bound=_LONGEST_HOLD // MICROSECOND)
    held = pl.col("held")
    table = table.with_columns(held=(gap // (step // MICROSECOND)).clip(1)).with_columns(
        value=pl.col("value") / pl.when(pl.col("variable") == "rain").then(held).otherwise(1)
    )
    if (table["held"] > 1).any():
        later = pl.col("later")
        table = table.with_columns(later=pl.int_ranges(held)).explode("later")
        table = table.with_columns(index=pl.col("index") + later, time=pl.col("time") + later * pl.lit(step))
    return aggregate(table, step) if table.select("station", "variable", "index").is_duplicated().any() else table
