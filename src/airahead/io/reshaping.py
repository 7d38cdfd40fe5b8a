"""A provider's sheet to the shape of a general table, as its format declares."""

import re
from dataclasses import replace

import polars as pl

from airahead.errors import InputError
from airahead.io.cells import Sheet, as_whole
from airahead.io.layout import CHOSEN, Column, Layout, entry_for
from airahead.io.notes import Notes
from airahead.io.recognition import Format
from airahead.io.spellings import plain


def cleaned(sheet: Sheet, known: Format, notes: Notes) -> Sheet:
    """The sheet without the format's litter, and without the values that its flags disown."""
    columns = {plain(column.name): column for column in sheet.columns}
    changed = {}
    for name, pattern in known.litter.items():
        changed[plain(name)] = columns[plain(name)].cast(pl.String).str.replace(pattern, "")
    for name, (flag, pattern) in known.flags.items():
        cells = columns[plain(name)]
        disowned = as_whole(columns[plain(flag)]).str.contains(f"^(?:{pattern})$").fill_null(False)
        count = int((disowned & cells.is_not_null()).sum())
        notes.add("Values that the provider flags as not measured: {count} ({names}).", name, count=count)
        changed[plain(name)] = cells.set(disowned, None)
    return replace(sheet, columns=[changed.get(plain(column.name), column) for column in sheet.columns])


def with_station_columns(layout: Layout) -> Layout:
    """Each column of numbers becomes a value column, named after its station."""

    def is_station(column: Column) -> bool:
        cells = column.cells.drop_nulls().head(100).cast(pl.String)
        return column.role == "measured" and not (len(cells) and cells.str.contains(r"^\p{L}{5}").all())

    return replace(layout, columns=[replace(c, role="value") if is_station(c) else c for c in layout.columns])


def stacked(
    layout: Layout, keys: pl.DataFrame, variables: pl.Series | None, known: Format, file: str
) -> tuple[Layout, pl.DataFrame, pl.Series | None]:
    """The stations' columns one below the other, with the keys and the variables' names repeated to match."""
    columns = layout.all("value")
    names = pl.Series([known.aliases.get(c.name, c.name) for c in columns], dtype=pl.Categorical)
    rows = pl.int_range(len(keys) * len(columns), eager=True)
    keys = pl.concat([keys] * len(columns)).with_columns(station=names.gather(rows // len(keys)))
    same_type = len({column.cells.dtype for column in columns}) == 1
    cells = pl.concat([column.cells if same_type else column.cells.cast(pl.String) for column in columns])
    if variables is None:
        held = Column(cells.alias(_variable_in_name(known, file, layout)), "measured", CHOSEN)
        return replace(layout, columns=[held]), keys, None
    variables = pl.concat([variables] * len(columns))
    return replace(layout, columns=[Column(cells.alias("value"), "value")]), keys, variables


def _variable_in_name(known: Format, file: str, layout: Layout) -> str:
    if entry_for("value", layout.renames):
        return "value"
    name = re.sub(r"(?:19|20)\d\d", " ", file)
    spelled = known.variables.items()
    found = {to for word, to in spelled if re.search(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z\d])", name)}
    if len(found) != 1:
        raise InputError(
            f"only the name of a {known.name} says what it holds, by one of {', '.join(known.variables)}. "
            "Rename the file, or name the variable with --column value=pm10."
        )
    return found.pop()
