"""A sheet's measurements, long or wide, as one column of numbers for each variable, in its unit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import MAX_COLUMNS, CellError, as_enum, as_text, first_of, too_many
from airahead.io.coding import encoded, on_distinct, recoded, unpacked
from airahead.io.layout import CHOSEN, Column, Layout, entry_for
from airahead.io.notes import Notes, shown
from airahead.io.numbers import (
    beyond_limits,
    parse_numbers,
    plain_compass_points,
    with_compass_points,
    with_decimal_marks,
    without_markers,
)
from airahead.io.options import ReadOptions
from airahead.io.ordering import Grouping, runs
from airahead.io.spellings import plain, spelled_variable
from airahead.io.unit_choice import units_of
from airahead.records import record


@record(eq=False)
class Values:
    """What one header, or one name in the variable column, holds."""

    label: str
    variable: str
    unit: str | None
    """As written."""
    keys: pl.DataFrame
    numbers: pl.Series

    @property
    def rows(self) -> pl.DataFrame:
        """The keys and `value`."""
        return self.keys.hstack([self.numbers.alias("value")])

    def with_rows(self, rows: pl.DataFrame) -> "Values":
        return replace(self, keys=rows.drop("value"), numbers=rows["value"])


class _Timed(NamedTuple):
    """Those of some rows that have a time."""

    keys: pl.DataFrame
    places: pl.Series | range
    """Where they are among all."""

    @classmethod
    def of(cls, keys: pl.DataFrame, places: pl.Series | range) -> "_Timed":
        some = keys[places.start : places.stop] if isinstance(places, range) else keys[places]
        if not some["time"].has_nulls():
            return cls(some, places)
        timed = some["time"].is_not_null()
        return cls(
            some.filter(timed), timed.arg_true() + places.start if isinstance(places, range) else places.filter(timed)
        )

    def among(self, cells: pl.Series) -> pl.Series:
        places = self.places
        return cells[places.start : places.stop] if isinstance(places, range) else cells.gather(places)


@dataclass
class ValueReader:
    """Reads the values of one table, and remembers what it used and what it could not settle."""

    layout: Layout
    options: ReadOptions
    separator: str | None
    notes: Notes
    used: set[str] = field(default_factory=set)
    """The headers of the columns that were read."""
    labels: set[str] = field(default_factory=set)
    """The headers and variable names that were met, for checking `--column` and `--unit`."""
    _grouping: Grouping | None = None

    def read(self, keys: pl.DataFrame, variables: pl.Series | None) -> list[Values]:
        """`keys` has a row for each of the sheet's; `variables` names each row's variable in a long table."""
        found = self._wide(keys) if variables is None else self._long(keys, variables)
        converted, doubts = [], {}
        for values in found:
            units = units_of(
                values.label,
                values.variable,
                values.unit,
                values.keys["time"],
                values.numbers,
                self.options,
                self.notes,
            )
            if len(units) > 1:
                doubts[values.variable] = units
            converted.append(replace(values, numbers=units[0].convert(values.numbers)) if units else values)
        if doubts:
            choices = ", ".join(
                f"--unit {variable}={first.name} (or {' or '.join(unit.name for unit in others)})"
                for variable, (first, *others) in doubts.items()
            )
            usual = ", ".join(f"{variable} in {VARIABLES[variable].unit}" for variable in doubts)
            raise InputError(f"no unit is given, and the values are not plausible as {usual}. Give {choices}.")
        return converted

    def _wide(self, keys: pl.DataFrame) -> Iterator[Values]:
        measured = self.layout.all("measured", "value")
        is_mixed = "station" in keys.columns and len(runs(keys["station"])) > 2
        self._grouping = grouping = Grouping(keys["station"]) if is_mixed else None
        in_order = grouping.of if grouping else pl.Series.rechunk
        keys = pl.DataFrame(list(map(in_order, keys)))
        every = _Timed.of(keys, range(len(keys)))
        by_name = {plain(column.name): column.cells for column in self.layout.columns}
        columns = with_decimal_marks(list(map(self._cells, measured)), self.options.decimal, self.separator)
        for column, (cells, mark) in zip(measured, columns, strict=True):
            variable, unit = self.layout.variable(column.name)
            if column.role == "value":
                variable, unit = "value", spelled_variable(column.name)[1]
            units = by_name.get(plain(column.name) + "unit", by_name.get(plain(column.name) + "units"))
            if units is None and (shared := self.layout.one("unit")) is not None and shared.count():
                if len(self.layout.known_variables) > 1:
                    raise InputError(
                        f"one column of units, {shared.name}, cannot serve several variables. "
                        f"Give --column '{shared.name}=ignore', and the units with --unit."
                    )
                units = shared
            _check_few(units)
            parts: Iterable[tuple[str | None, _Timed]] = [(None, every)]
            if units is not None:
                by_unit = in_order(recoded(units, as_text)).to_frame("unit").with_row_index().partition_by("unit")
                parts = ((part["unit"][0], _Timed.of(keys, part["index"])) for part in by_unit)
            ordered = grouping.of(cells) if grouping else cells
            for written, rows in parts:
                unparsed = Values(column.name, variable, written or unit, rows.keys, rows.among(ordered))
                if values := self._numbers(unparsed, rows, mark, column.rank == CHOSEN):
                    self.used |= {column.name} if units is None else {column.name, units.name}
                    yield values

    def _cells(self, column: Column) -> pl.Series:
        is_direction = column.role == "measured" and self.layout.variable(column.name)[0] == "wind_direction"
        return plain_compass_points(unpacked(column.cells)) if is_direction else unpacked(column.cells)

    def _long(self, keys: pl.DataFrame, variables: pl.Series) -> Iterator[Values]:
        cells, units = self.layout.one("value"), self.layout.one("unit")
        assert cells is not None
        self.used |= {column.name for column in (cells, variables, units) if column is not None}
        _check_few(variables)
        _check_few(units)
        ((cells, mark),) = with_decimal_marks([unpacked(cells)], self.options.decimal, self.separator)
        kinds = [variables] if units is None else [variables, on_distinct(units, lambda u: as_enum(as_text(u)))]
        self._grouping = grouping = Grouping(*kinds, *(column for column in keys if column.name == "station"))
        keys, ordered = pl.DataFrame(list(map(grouping.of, keys))), grouping.of(cells)
        kinds = [grouping.of(kind) for kind in kinds]
        for start, stop in pairwise(runs(*kinds).tolist()):
            rows, label, written = (
                _Timed.of(keys, range(start, stop)),
                kinds[0][start],
                None if units is None else kinds[1][start],
            )
            if rows.keys.is_empty():
                continue
            self.labels.add(label)
            variable, unit = self.layout.variable(label)
            unit = (written or "").strip().strip("-") or unit or spelled_variable(cells.name)[1]
            values = Values(label, variable, unit, rows.keys, rows.among(ordered))
            ignored = variable.lower() == "ignore" and entry_for(label, self.layout.renames)
            if not ignored and (read := self._numbers(values, rows, mark, chosen=False)):
                yield read

    def _numbers(self, values: Values, rows: _Timed, mark: str | None, chosen: bool) -> Values | None:
        """`values` still has its cells for numbers. None for a column of text that nobody takes for a variable."""
        cells = values.numbers
        numbers = cells.cast(pl.Float64) if cells.dtype.is_numeric() else self._parsed(values, rows, mark, chosen)
        if numbers is None:
            return None
        numbers, count = without_markers(numbers, values.keys["time"], values.variable)
        self.notes.add("Markers such as -999 read as not measured: {count} ({names}).", values.variable, count=count)
        return replace(values, numbers=numbers)

    def _parsed(self, values: Values, rows: _Timed, mark: str | None, chosen: bool) -> pl.Series | None:
        cells = values.numbers.alias(values.label)
        if cells.dtype == pl.Datetime:
            cells = cells.cast(pl.String)
        try:
            numbers, unread = parse_numbers(
                with_compass_points(cells) if values.variable == "wind_direction" else cells, mark
            )
        except CellError as error:
            raise CellError(self._origin(rows.places[error.row]), str(error)) from None
        if unread.any():
            numbers, unread = self._with_limits(values.label, cells, mark, numbers, unread)
        if count := int(unread.sum()):
            row, cell = first_of(unread, cells)
            if values.variable not in VARIABLES and not chosen and too_many(count, count + numbers.count()):
                self.notes.add("Not read, as not numbers: {names}.", values.label)
                return None
            if too_many(count, len(cells)) or (count > 5 and count > numbers.count()):
                raise CellError(
                    self._origin(rows.places[row]),
                    f"{cell} is not a number, nor are {count - 1:,} more cells of {values.label}. "
                    f"Correct or empty them, or leave it out with --column '{shown(values.label)}=ignore'.",
                )
            self.notes.add(
                "Cells left out for not being numbers: {count} ({names}).", f"{cell} in {values.label}", count=count
            )
        return numbers

    def _origin(self, row: int) -> int:
        return row if self._grouping is None else int(self._grouping.origins[row])

    def _with_limits(
        self, label: str, cells: pl.Series, mark: str | None, numbers: pl.Series, unread: pl.Series
    ) -> tuple[pl.Series, pl.Series]:
        """The numbers and the unread cells, once those past an instrument's limits are accounted for."""
        rows = unread.arg_true()
        bounded, undetected = beyond_limits(cells.gather(rows), mark)
        self.notes.add(
            "Values past a limit, read as half of it for <2 and as it for >1000: {count} ({names}).",
            label,
            count=bounded.count(),
        )
        self.notes.add(
            "Values under a detection limit that is not given, read as not measured: {count} ({names}).",
            label,
            count=int(undetected.sum()),
        )
        return numbers.scatter(rows, bounded), unread.scatter(rows, bounded.is_null() & ~undetected)


def _check_few(names: pl.Series | None) -> None:
    if names is not None and len(encoded(names)[0]) > MAX_COLUMNS:
        raise InputError(
            f"the column {shown(names.name)} has more than {MAX_COLUMNS:,} different entries, so it names no variables "
            f"or units. Leave it out with --column '{shown(names.name)}=ignore'."
        )
