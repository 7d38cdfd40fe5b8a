"""The index of what was measured, hour by hour and day by day."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from airahead.data.cadence import cadences, default_step
from airahead.data.durations import DAY
from airahead.data.gridding import grid
from airahead.data.panel import Panel
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.indices import remarks
from airahead.indices.averaging import Calendar, Period
from airahead.indices.columns import categories, period_columns
from airahead.indices.engine import Index, overall
from airahead.indices.paces import by_pace, lone_pace


@dataclass(frozen=True, eq=False)
class AirQuality:
    """Tables of `time, date, period, station, aqi, category, leading`, then each sub-index as `aqi_pm25` and so on.

    They are sorted by station and time, and have a row wherever a pollutant has a sub-index.
    """

    index: Index
    hourly: pl.DataFrame
    daily: pl.DataFrame
    readings: Readings
    notes: tuple[str, ...]

    @cached_property
    def table(self) -> pl.DataFrame:
        """The days, then the hours."""
        return pl.concat([self.daily, self.hourly])

    @property
    def latest(self) -> pl.DataFrame:
        """Each station's last hour; its last day if it has no hours."""
        return self.table.unique("station", keep="last").sort("station")


def rate(readings: Readings, index: Index, step: timedelta | None = None) -> AirQuality:
    """`step` matters only to an index that rates each step, and to lone readings, which have no pace."""
    remarks.check_rated(index, readings.variables, f"{readings.source} has")
    names = [name for name in index.variables if name in readings.variables]
    rated = replace(readings, table=readings.table.filter(pl.col("variable").is_in(names)))
    series = cadences(rated)
    is_lone = series.is_empty() and not index.by_step
    if index.by_step:
        parts = {step or default_step(rated, series, index.variables): rated}
    else:
        parts = {step or lone_pace(rated, index): rated} if is_lone else by_pace(rated, series, index)
    panels = [grid(part, pace) for pace, part in parts.items()]
    # Without a local clock, periods of 24 hours are counted back from the end of the coarsest readings.
    coarsest = max(panels, key=lambda panel: panel.timeline.step)
    end = coarsest.timeline.time(len(coarsest))
    calendars = [
        Calendar(panel.timeline, range(len(panel)), 0, panel.timeline.index(end), 0, index.by_step) for panel in panels
    ]
    hourly, daily = (
        _with_index(
            index, names, [_sub_indices(index, period, names, *pair) for pair in zip(panels, calendars, strict=True)]
        )
        for period in ("hour", "day")
    )

    left_out = remarks.too_coarse(index, ((name, pace) for pace, part in parts.items() for name in part.variables))
    if hourly.is_empty() and daily.is_empty():
        cause = " ".join(left_out) or "No pollutant has enough readings for the means that it takes."
        raise InputError(f"{readings.source}: gives no {index.name}. {cause} Give more readings, or finer ones.")
    notes = [*left_out, *remarks.earlier_bands(index, min(calendar.days[0].start for calendar in calendars).date())]
    if index.quorum and (withheld := hourly["aqi"].null_count() + daily["aqi"].null_count()):
        notes.append(
            f"The {index.name} needs {index.quorum.wording}, so {withheld:,} of {len(hourly) + len(daily):,} hours "
            "and days have sub-indices only."
        )
    if not coarsest.timeline.has_calendar:
        notes.append(
            "The local clock is unknown, so the daily figures are for rolling 24-hour periods, counted back from the "
            "end of the readings. --timezone gives calendar days."
        )
    if is_lone and not step and DAY in parts:
        notes.append("A lone reading at midnight is taken for its day's mean. --step 1h says otherwise.")
    if step and not (index.by_step or is_lone):
        notes.append(f"The {index.name} sets its own averaging, so --step was not used.")
    return AirQuality(index, hourly, daily, readings, (*readings.notes, *notes))


def _sub_indices(index: Index, period: Period, names: list[str], panel: Panel, calendar: Calendar) -> pl.DataFrame:
    series = {name: np.ascontiguousarray(panel.values[:, :, [at]]) for at, name in enumerate(panel.variables)}
    figures = calendar.figures(period, index.figures(period), series)
    found = index.sub_indices(period, figures, calendar.clocks[period][:, None, None])
    station, when = np.nonzero(~np.isnan(overall(found)[..., 0].T) if found else np.zeros((0, 0)))
    return period_columns(panel.timeline, calendar, period, index.by_step)[when].with_columns(
        pl.Series("station", panel.stations, pl.String).gather(station),
        *(
            pl.Series(
                name,
                found[name][when, station, 0] if name in found else np.full(len(when), np.nan),
                pl.Float32,
                nan_to_null=True,
            )
            for name in names
        ),
    )


def _with_index(index: Index, names: list[str], parts: list[pl.DataFrame]) -> pl.DataFrame:
    table = pl.concat(parts)
    if len(parts) > 1:
        # Grids of different steps may begin one local day at different times.
        day = pl.when(pl.col("period") == "day").then(pl.col("date").cast(pl.Int64))
        table = (
            table.group_by("station", key=day.otherwise(pl.col("time").cast(pl.Int64)))
            .agg(pl.col("time", "date", "period").min(), pl.col(names).max())
            .sort("station", "time")
        )
    sub_indices = {name: table[name].to_numpy() for name in names}
    values = np.where(index.published(sub_indices), overall(sub_indices), np.nan)
    # Every pollutant in a tie is named.
    tied = sum(((sub_indices[name] == values) & (values > index.leads_above)) << bit for bit, name in enumerate(names))
    ties = ["+".join(name for bit, name in enumerate(names) if code >> bit & 1) for code in range(2 ** len(names))]
    return table.select(
        "time",
        "date",
        "period",
        "station",
        pl.Series("aqi", values, nan_to_null=True).cast(pl.Int32),
        categories(index, values),
        pl.Series("leading", [None, *ties[1:]], pl.String).gather(np.asarray(tied)),
        pl.col(names).cast(pl.Int32).name.prefix("aqi_"),
    )
