"""Revisions: how a grid's cells change, for a model, as faults come to light."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.gridding import positions
from airahead.data.panel import Floats, Panel
from airahead.data.quality.faults import Faults
from airahead.data.quality.rows import Indices, ranges
from airahead.records import record

_STEP_BITS = 32


class Editions(NamedTuple):
    """Steps as they stood before a later revision. They follow a grid's own steps, as further rows."""

    keys: Indices
    """For each edition in order, its step and the step at which it was revised, as one number."""
    first: int
    """The row of the first."""

    def rows(self, steps: Indices, origins: Indices) -> Indices:
        """The row that holds each of `[origin, step]` as its origin knew it."""
        # Few steps have any edition, and only those are looked up.
        has_edition = np.zeros(self.first + 1, bool)
        has_edition[self.keys >> _STEP_BITS] = True
        rows, at = steps.copy(), np.flatnonzero(has_edition.take(steps, mode="clip") & (steps >= 0))
        own = steps.ravel()[at]
        edition = np.searchsorted(self.keys, _key(own, origins.ravel()[at // steps.shape[1]]), side="right")
        outdated = np.append(self.keys, -1)[edition] >> _STEP_BITS == own
        rows.ravel()[at[outdated]] = self.first + edition[outdated]
        return rows


@record(eq=False)
class Revisions:
    """From the step `since` on, a cell of `panel` has another value. They are in order of `steps`, then of `since`."""

    panel: Panel
    steps: Indices
    stations: Indices
    variables: Indices
    since: Indices
    values: Floats

    @classmethod
    def of(cls, panel: Panel, faults: Faults) -> "Revisions":
        """A step becomes the mean of its other readings, or unmeasured if fewer than half are left."""
        timeline, found = panel.timeline, faults.table
        if found.is_empty():
            none = np.empty(0, np.int64)
            return cls(panel, none, none, none, none, np.empty(0, np.float32))
        found = found.with_columns(
            step=timeline.indices(found["time"]),
            station=positions(found["station"], panel.stations),
            variable=positions(found["variable"], panel.variables),
            since=timeline.indices(found["known"]),
        ).filter(pl.col("step").is_between(0, len(panel) - 1), pl.col("station") >= 0, pl.col("variable") >= 0)
        cell = ("step", "station", "variable")
        revised = (
            found.group_by(*cell, "since")
            .agg(pl.sum("value"), pl.first("row"), count=pl.len())
            .sort("step", "since", "station", "variable")
            .with_columns(pl.col("value", "count").cum_sum().over(cell))
        )
        steps, stations, variables, since, row = (revised[name].to_numpy() for name in (*cell, "since", "row"))
        readings = _readings_in_step(faults, panel, row, steps)
        left = readings - revised["count"].to_numpy()
        total = panel.values[steps, stations, variables] * readings - revised["value"].to_numpy()
        values = (total / np.where(2 * left >= readings, left, np.nan)).astype(np.float32)
        return cls(panel, steps, stations, variables, since, values)

    @property
    def settled(self) -> Panel:
        """With all that is known by the end."""
        return self._with(self.since < len(self.panel))

    @property
    def first_known(self) -> Panel:
        """Each step as it was known at its own end."""
        return self._with(self.since == self.steps)

    def seen_from(self, origins: Indices) -> tuple[Panel, Editions | None]:
        """`settled`, followed by the editions that any of these origins saw instead; they are in order."""
        keys = _key(self.steps, self.since)
        seen = np.searchsorted(origins, self.steps) < np.searchsorted(origins, self.since)
        wanted = np.unique(keys[seen])
        if not len(wanted):
            return self.settled, None
        steps, stops = wanted >> _STEP_BITS, np.searchsorted(keys, wanted)
        earlier, edition = ranges(np.searchsorted(self.steps, steps), stops)
        rows = self.panel.values[steps]
        rows[edition, self.stations[earlier], self.variables[earlier]] = self.values[earlier]
        return replace(self.panel, values=np.concatenate([self.settled.values, rows])), Editions(
            wanted, len(self.panel)
        )

    def _with(self, chosen: np.typing.NDArray[np.bool_]) -> Panel:
        if not chosen.any():
            return self.panel
        values = self.panel.values.copy()
        values[self.steps[chosen], self.stations[chosen], self.variables[chosen]] = self.values[chosen]
        return replace(self.panel, values=values)


def _key(steps: Indices, since: Indices) -> Indices:
    return (steps << _STEP_BITS) + since


def _readings_in_step(faults: Faults, panel: Panel, rows: Indices, steps: Indices) -> Indices:
    """How many readings of each row's series share its step."""
    counts = np.empty(len(rows), np.int64)
    if len(rows):
        bounds = np.append(0, faults.readings.series["readings"].to_numpy().cumsum())
        series, times = np.searchsorted(bounds, rows, side="right") - 1, faults.readings.table["time"]
        edges = np.stack([panel.timeline.at(steps + end).to_numpy() for end in (0, 1)])
        order = np.argsort(series, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(series[order])) + 1):
            start, stop = bounds[series[own[0]] :][:2]
            first, beyond = np.searchsorted(times[start:stop].to_numpy(), edges[:, own])
            counts[own] = beyond - first
    return counts
