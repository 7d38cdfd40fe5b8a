"""Summary: what a set of readings holds."""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any

import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import format_duration
from airahead.data.gridding import grid
from airahead.data.quality.faults import Faults
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.data.stations import Station
from airahead.data.variables import describe


@dataclass(frozen=True, eq=False)
class Summary:
    readings: Readings
    step: timedelta
    series: pl.DataFrame
    """`station, variable, unit, readings, first, last, min, mean, max, completeness`

    `completeness` is the share of all the data's steps in which the series counts as measured. A wind
    direction has no `mean`.
    """
    faults: pl.DataFrame
    """`station, variable, rule, first, last, readings, value, ongoing`: each stuck run and one-sample fault."""

    @classmethod
    def of(cls, readings: Readings, step: timedelta | None = None) -> "Summary":
        readings = without_strays(readings)
        targets = [name for name in readings.variables if describe(name).is_concentration] or readings.variables
        step = step or default_step(readings, cadences(readings), targets)
        time, value = pl.col("time"), pl.col("value")
        series = (
            readings.table.group_by("station", "variable")
            .agg(
                readings=pl.len(),
                first=time.min(),
                last=time.max(),
                min=value.min(),
                mean=pl.when(pl.col("variable").first() != "wind_direction").then(value.mean()),
                max=value.max(),
            )
            .sort("station", "variable")
            .cast({"station": pl.String, "variable": pl.String})
        )
        panel = grid(readings, step)
        rows, columns = (
            series[key].cast(pl.Enum(names)).to_physical().to_numpy()
            for key, names in (("station", panel.stations), ("variable", panel.variables))
        )
        units = pl.Series("unit", [describe(name).unit for name in series["variable"]])
        series = series.insert_column(2, units).with_columns(
            completeness=pl.Series(panel.completeness()[rows, columns])
        )
        faults = Faults.of(readings, readings.rooms)
        return cls(replace(readings, notes=(*readings.notes, *faults.notes)), step, series, faults.episodes)

    @property
    def faults_by_series(self) -> pl.DataFrame:
        """`station, variable, rule, episodes, readings, first, last, ongoing`, with the most readings first."""
        pooled = self.faults.group_by("station", "variable", "rule", maintain_order=True).agg(
            pl.len().alias("episodes"), pl.sum("readings"), pl.min("first"), pl.max("last"), pl.any("ongoing")
        )
        return pooled.sort("readings", descending=True, maintain_order=True)

    @property
    def variables(self) -> pl.DataFrame:
        """`series` with the stations pooled."""
        count = pl.col("readings")
        pooled = self.series.group_by("variable", "unit").agg(
            stations=pl.len(),
            readings=count.sum(),
            min=pl.min("min"),
            mean=(pl.col("mean") * count).sum() / count.filter(pl.col("mean").is_not_null()).sum().replace(0, None),
            max=pl.max("max"),
            completeness=pl.mean("completeness"),
        )
        return pooled.sort(pl.col("variable").cast(pl.Enum(self.readings.variables)))

    @property
    def stations(self) -> pl.DataFrame:
        """`series` with the variables pooled, and what is known of each place."""
        readings = self.readings
        pooled = self.series.group_by("station", maintain_order=True).agg(
            variables="variable", first=pl.min("first"), last=pl.max("last"), completeness=pl.mean("completeness")
        )
        places = pl.DataFrame(
            [asdict(readings.places.get(name, Station(name))) for name in pooled["station"]], infer_schema_length=None
        )
        kind = pl.when(pl.col("station").is_in(readings.rooms)).then(pl.lit("indoor")).otherwise(pl.lit("outdoor"))
        return pooled.hstack(places.select("latitude", "longitude")).with_columns(kind=kind)

    def as_dict(self) -> dict[str, Any]:
        """What `airahead inspect --json` prints."""
        first, last = self.readings.span
        return {
            "readings": self.readings.table.height,
            "first": first,
            "last": last,
            "timezone": self.readings.timezone,
            "step": format_duration(self.step),
            "stations": self.stations.to_dicts(),
            "variables": self.variables.to_dicts(),
            "series": self.series.to_dicts(),
            "faults": self.faults.to_dicts(),
            "notes": list(self.readings.notes),
        }
