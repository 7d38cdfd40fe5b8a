"""Faults: the readings that the heuristic rules distrust, each with the time from which that was known."""

from collections.abc import Collection

import numpy as np
import polars as pl

from airahead.data.quality.spikes import Leaps, spikes
from airahead.data.quality.stuck import stuck
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.records import record

STUCK, SPIKE = "stuck", "one-sample fault"


@record(eq=False)
class Faults:
    """Cutting the readings at any time leaves exactly the faults that were `known` by then."""

    readings: Readings
    table: pl.DataFrame
    """The readings' columns, with their `row`, the `rule`, and `known`: the stamp of the reading that proved it."""

    @classmethod
    def of(cls, readings: Readings, rooms: Collection[str]) -> "Faults":
        runs, leaps = zip(
            *readings.in_blocks(lambda rows: (rows.proven(*stuck(rows, rooms)), Leaps.of(rows))), strict=True
        )
        found = {STUCK: pl.concat(runs), SPIKE: spikes(list(leaps))}
        table = pl.concat(rows.with_columns(rule=pl.lit(rule)) for rule, rows in found.items()).sort("row")
        return cls(readings, table.clear() if readings.is_filled else table)

    @property
    def episodes(self) -> pl.DataFrame:
        """`station, variable, rule, first, last, readings, value, ongoing`: a row for each stuck run or lone fault."""
        same = pl.struct("station", "variable", "value", pl.col("row") - pl.int_range(pl.len())).rle_id()
        episodes = self.table.group_by(episode=same, maintain_order=True).agg(
            pl.first("station", "variable", "rule"),
            first=pl.min("time"),
            last=pl.max("time"),
            readings=pl.len(),
            value=pl.first("value"),
            row=pl.max("row"),
        )
        ongoing = np.isin(episodes["row"].to_numpy() + 1, self.readings.series["readings"].to_numpy().cumsum())
        return episodes.drop("episode", "row").with_columns(
            pl.col("station", "variable").cast(pl.String), ongoing=ongoing
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """One sentence, if there is any fault."""
        if self.table.is_empty():
            return ()
        parts = []
        for rule, one, many in ((STUCK, "stuck reading", "stuck readings"), (SPIKE, SPIKE, f"{SPIKE}s")):
            series = self.table.filter(rule=rule).group_by("station", "variable").len()
            if count := series["len"].sum():
                worst = series.sort("len", "station", "variable", descending=[True, False, False])
                names = listed([f"{station} {variable}" for station, variable, _ in worst.iter_rows()], 3)
                parts.append(f"{count:,} {one if count == 1 else many} ({names})")
        return (f"Taken for sensor faults, which models do not read: {' and '.join(parts)}.",)
