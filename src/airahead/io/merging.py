"""Many tables to one row for each station, variable and time, whatever the order of files and rows."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import field
from datetime import date, timedelta
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES, describe, glossary_order
from airahead.errors import InputError
from airahead.io.cells import constant, emptied
from airahead.io.coding import microseconds, on_distinct
from airahead.io.daily import days_apart
from airahead.io.layout import entry_for
from airahead.io.notes import Notes
from airahead.io.spellings import spelled_variable
from airahead.io.stretches import Spans, Stretches, are_apart, long_table
from airahead.io.sums import usual_step
from airahead.io.tables import Table
from airahead.io.values import Values
from airahead.records import record

STRAY_GAP = timedelta(days=730)
STRAY_SHARE = 0.05
_GASES = ("no", "no2", "nox", "o3", "so2", "co")
_GAPS_REMEMBERED = 24
_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS


def merged(
    tables: list[Table], aliases: Mapping[str, str], timezone: str | None, notes: Notes
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The tables' keys with `variable` and `value`, sorted by station, variable and time. Names are Enums.

    The second table has the daily means that are kept apart from shorter readings, if there are any.
    The tables are left without their values, so that those are never in memory twice.
    """
    _check_own_units(tables)
    _check_unstated_units(tables)
    endings = _hour_ending(tables, notes)
    series = ["station", "issued"] if "issued" in tables[0].keys.columns else ["station"]
    cleaner = _Cleaner(series, aliases, _stray_days(tables), timezone, notes)
    parts = defaultdict[str, list[_Part]](list)
    for table in tables:
        ending = table.options.stamps == "end" or table.headers in endings
        is_plain = not (ending or cleaner.strays or {"issued", "daily"} & set(table.keys.columns))
        # A wide table's variables share their keys.
        shared = {id(values.keys): values.keys for values in table.values if is_plain and len(values.keys)}
        spans = {key: Spans.of(keys, table.station, aliases) for key, keys in shared.items()}
        for values in table.values:
            parts[values.variable].append(_Part(table, values, ending, spans.get(id(values.keys))))
        table.values.clear()
    variables = sorted(parts, key=glossary_order)
    pieces = [piece for variable in variables for piece in cleaner.stretches(variable, parts.pop(variable))]
    # Each file's memory is then free as a whole.
    pieces.sort(key=lambda piece: piece.spans.stations[0])
    rows = long_table(pieces)
    if not cleaner.days or rows.is_empty():
        return rows, None
    days = pl.concat(days.with_columns(pl.col("station").cast(pl.String)) for days in cleaner.days)
    days = days.select(rows.columns).cast(rows.schema, strict=False)
    return rows, days.drop_nulls().sort("station", "variable", "time")


class _Part(NamedTuple):
    table: Table
    values: Values
    ending: bool
    """Its stamps mark ends."""
    spans: Spans | None
    """None if its stamps need work."""


def _stacked(parts: list[_Part], series: list[str], aliases: Mapping[str, str]) -> pl.DataFrame:
    """`series`, `time`, `value`, `ending` and `daily`, with one Enum for all their stations."""
    renames = {name: aliases.get(name, name) for part in parts for name in part.table.stations}
    stations = pl.Enum(sorted(set(renames.values())))

    def renamed(names: Iterable[str | None]) -> pl.Series:
        return pl.Series([name and renames.get(name) for name in names], dtype=pl.String).cast(stations)

    frames = []
    for table, values, ending, _ in parts:
        columns, size = values.rows.to_dict(), len(values.keys)
        named = "station" in columns
        columns["station"] = (
            on_distinct(columns["station"], renamed) if named else renamed([table.station]).new_from_index(0, size)
        )
        columns = {"ending": constant(ending, size), "daily": constant(False, size)} | columns
        frames.append(pl.DataFrame({name: columns[name] for name in (*series, "time", "value", "ending", "daily")}))
    return pl.concat(frames)


def _check_own_units(tables: list[Table]) -> None:
    """A variable outside the glossary is never converted, so it must come in one unit."""
    seen: dict[str, tuple[object, str]] = {}
    for table in tables:
        for values in table.values:
            if values.variable not in VARIABLES and values.unit:
                unit = find_unit(values.unit) or values.unit.casefold()
                first, spelled = seen.setdefault(values.variable, (unit, values.unit))
                if first != unit:
                    raise InputError(
                        f"{table.name}: {values.variable} comes in both {spelled} and {values.unit}. "
                        f"Convert one of them, or leave it out with --column '{values.label}=ignore'."
                    )


def _check_unstated_units(tables: list[Table]) -> None:
    """A gas with no unit is taken for µg/m³, but not where its station's other files are in ppb."""
    by_volume: dict[tuple[str, str], str] = {}
    unstated: list[tuple[Table, Values]] = []
    for table in tables if len(tables) > 1 else []:
        given = {spelled_variable(name)[0] for name in table.options.units}
        for values in (one for one in table.values if one.variable in _GASES and one.numbers.count()):
            if not values.unit and values.variable not in given and not entry_for(values.label, table.options.units):
                unstated.append((table, values))
            elif (unit := find_unit(values.unit or "", values.variable)) and unit.name == "ppb":
                by_volume |= {(station, values.variable): table.file for station in table.stations}
    for table, values in unstated if by_volume else []:
        if other := next(filter(None, (by_volume.get((name, values.variable)) for name in table.stations)), None):
            raise InputError(
                f"{table.name}: {values.variable} has no unit here, and is in ppb in {other}. "
                f"Give --unit {values.variable}=ppb (or ug/m3)."
            )


def _hour_ending(tables: list[Table], notes: Notes) -> set[tuple[str, ...]]:
    """The headers of the tables whose days run up to 24:00. Files of one layout decide together."""
    midnights = defaultdict[tuple[str, ...], set[int]](set)
    for table in tables:
        midnights[table.headers] |= table.midnights
    endings = {headers for headers, written in midnights.items() if written == {24}}
    told = (table.file for table in tables if table.headers in endings and table.options.stamps != "end")
    notes.add("Days run up to 24:00, so each stamp is read as the end of its interval: {names}.", *told)
    return endings


def _stray_days(tables: list[Table]) -> list[date]:
    """Days of the small groups of stamps that lie years from all others: an unset clock, or a slip of the finger."""
    # If a sample of the stamps leaves no such gap, all of them leave none.
    times = [table.keys["time"] for table in tables]
    extremes = np.array([(t.min(), t.max()) for t in (t.cast(pl.Int64) for t in times) if t.count()], np.int64)
    pieces = [microseconds(piece) for t in times for piece in t.get_chunks()]
    sample = np.concatenate([extremes.ravel(), *(piece[:: len(piece) // 1000 + 1] for piece in pieces)])
    if not (np.diff(np.sort(sample).view("M8[us]")) > np.timedelta64(STRAY_GAP)).any():
        return []
    days = pl.concat([part.drop_nulls().dt.date().alias("day").value_counts() for part in times])
    group = (pl.col("day").diff() > STRAY_GAP).fill_null(False).cum_sum()
    size = pl.col("size")
    sized = days.sort("day").with_columns(group=group).with_columns(size=pl.col("count").sum().over("group"))
    return sized.filter((size <= STRAY_SHARE * size.max()) | ((size <= 3) & (3 * size <= size.max())))["day"].to_list()


@record
class _Cleaner:
    series: list[str]
    """The columns that tell one variable's series apart."""
    aliases: Mapping[str, str]
    strays: list[date]
    timezone: str | None
    notes: Notes
    days: list[pl.DataFrame] = field(default_factory=list)
    """The daily means that have been kept apart."""

    def stretches(self, variable: str, parts: list[_Part]) -> list[Stretches]:
        """Parts that are in order and apart, as nearly all are, are taken as they stand."""
        found = [Stretches(part.spans, variable, part.values.numbers) for part in parts if part.spans]
        if len(found) == len(parts) and are_apart([piece.spans for piece in found]):
            return [piece._replace(values=self._possible(variable, piece.values)) for piece in found]
        rows = self._cleaned(variable, parts)
        return [Stretches(Spans.of(rows, None, {}), variable, rows["value"])] if len(rows) else []

    def _cleaned(self, variable: str, parts: list[_Part]) -> pl.DataFrame:
        """In the order of `series` and `time`."""
        rows = _stacked(parts, self.series, self.aliases)
        if self.strays:
            stray = rows["time"].dt.date().is_in(self.strays)
            dropped = rows.filter(stray).drop_nulls("value")["time"]
            self.notes.add(
                "Values left out for stamps years away from all the rest: {count} (in {names}).",
                *dropped.dt.year().unique().cast(pl.String),
                count=len(dropped),
            )
            rows = rows.filter(~stray)
        if rows["ending"].any() and rows["value"].count():
            table = next(part.table for part in reversed(parts) if part.ending)
            rows = pl.concat([rows.filter(~pl.col("ending")), self._to_starts(variable, rows.filter("ending"), table)])
        if rows["daily"].any() and not rows["daily"].all():
            rows, days = days_apart(rows, self.series, variable, self.notes)
            if len(days):
                self.days.append(self._sound(variable, days).with_columns(variable=pl.lit(variable)))
        return self._sound(variable, rows)

    def _possible(self, variable: str, values: pl.Series) -> pl.Series:
        """With null for each value that the variable cannot take."""
        limits = describe(variable)
        low, high = max(limits.low - limits.tolerance, -sys.float_info.max), min(limits.high, sys.float_info.max)
        if not values.count() or low <= cast(float, values.min()) <= cast(float, values.max()) <= high:
            return values
        impossible = ~values.is_between(low, high)
        self.notes.add("Impossible values left out: {count} ({names}).", variable, count=int(impossible.sum()))
        return emptied(values, impossible)

    def _sound(self, variable: str, rows: pl.DataFrame) -> pl.DataFrame:
        """In order, with no impossible value and none twice."""
        rows = rows.drop("ending", "daily").with_columns(self._possible(variable, rows["value"]))
        return self._one_each(variable, rows.drop_nulls("value"))

    def _to_starts(self, variable: str, rows: pl.DataFrame, table: Table) -> pl.DataFrame:
        """Each stamp less its series' recent step, so a logger may change its pace. A lone row takes the others'."""
        stamps = rows.select(*self.series, "time").unique().sort(*self.series, "time")
        gap = pl.col("time").diff().dt.total_milliseconds()
        # Absent rows only ever lengthen a gap, so the step is among the shorter ones.
        usual = gap.rolling_quantile(0.25, "lower", _GAPS_REMEMBERED, min_samples=1)
        opening = gap.head(_GAPS_REMEMBERED + 1).quantile(0.25, "lower")
        recent = pl.when(pl.int_range(pl.len()) > _GAPS_REMEMBERED).then(usual).otherwise(opening)
        steps = stamps.with_columns(step=pl.min_horizontal(gap, recent).cast(pl.Int64).over(self.series))
        if not steps["step"].count() and table.keys["time"].drop_nulls().n_unique() > 1:
            steps = steps.with_columns(step=pl.lit(usual_step(table.keys["time"]) // timedelta(milliseconds=1)))
        if not steps["step"].count():
            raise InputError(
                f"{table.name}: {variable} has a single stamp, so the length of the interval that it "
                "ends is unknown. Give more rows, or stamp the start of the interval."
            )
        own = rows.join(steps, on=[*self.series, "time"], how="left", nulls_equal=True)
        length = pl.col("step").fill_null(steps["step"].drop_nulls().mode().min())
        # Filters are sampled for a day in every three or six.
        length = (
            pl.when(length.is_between(2 * _DAY_MS - _HOUR_MS, 6 * _DAY_MS + _HOUR_MS)).then(_DAY_MS).otherwise(length)
        )
        # Nobody averages over 5 or 23 hours: those are hours with rows absent between them.
        is_gap = (length % _HOUR_MS == 0) & (length < _DAY_MS) & (_DAY_MS % length != 0)
        start = pl.col("time") - pl.duration(milliseconds=pl.when(is_gap).then(_HOUR_MS).otherwise(length))
        if self.timezone and getattr(rows["time"].dtype, "time_zone", None):
            # A local day has 23 or 25 hours when the clocks change.
            local = (pl.col("time").dt.convert_time_zone(self.timezone) - timedelta(hours=12)).dt.truncate("1d")
            at_midnight = pl.col("time").dt.convert_time_zone(self.timezone).dt.hour() == 0
            daily = at_midnight & length.is_between(23 * _HOUR_MS, 25 * _HOUR_MS)
            start = pl.when(daily).then(local.dt.convert_time_zone("UTC")).otherwise(start)
        return own.with_columns(time=start).drop("step")

    def _one_each(self, variable: str, rows: pl.DataFrame) -> pl.DataFrame:
        keys = [*self.series, "time"]
        rows = rows.sort(keys)
        repeats = rows.select(pl.all_horizontal(pl.col(keys).eq_missing(pl.col(keys).shift()))).to_series()
        if not repeats.any():
            return rows
        involved = repeats | repeats.shift(-1, fill_value=False)
        distinct = rows.filter(involved).unique()
        # Halfway between 350° and 10° is not 180°, so a direction keeps one of its values.
        middle = pl.col("value").quantile(0.5, "lower" if variable == "wind_direction" else "linear")
        settled = distinct.group_by(keys).agg(middle, versions=pl.len())
        self.notes.add(
            "Repeated values left out: {count} ({names}).", variable, count=int(involved.sum()) - len(distinct)
        )
        self.notes.add(
            "Times with differing values, of which the median is used: {count} ({names}).",
            variable,
            count=int((settled["versions"] > 1).sum()),
        )
        return pl.concat([rows.filter(~involved), settled.drop("versions")]).sort(keys)
