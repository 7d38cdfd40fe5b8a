"""Habits of tables that people lay out for the eye: blocks side by side, units in the cells, a label written once."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise

import polars as pl

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES
from airahead.io.cells import Sheet, as_text, check_size
from airahead.io.coding import unpacked
from airahead.io.layout import Column, Layout
from airahead.io.recognition import Request
from airahead.io.spellings import TIME_ROLES, plain, spelled_role, spelled_variable
from airahead.io.stamps import looks_dated

_WITH_UNIT = r"^([-+−<>]? ?[\d.,]*\d) ?([^\d\s.,%].*)$"
_OPENING_ROWS = 20


def with_blocks_stacked(sheet: Sheet) -> Sheet:
    """Columns that share a header, one block below the other: each has its own time, or a station named above it."""
    sheet = _with_variables_as_header(sheet)
    named = [(at, cells) for at, cells in enumerate(sheet.columns) if cells.name]
    times = [cells.name for _, cells in named if _is_time(cells.name)]
    variables = [cells.name for _, cells in named if _is_variable(cells.name)]
    above: list[str] = [*(sheet.title[-1] if sheet.title else ()), *[""] * len(sheet.columns)]
    # A merged cell holds its text in its first column.
    owners = list(accumulate(above, lambda before, cell: cell or before, initial=""))[1:]
    is_by_station = len(set(variables)) < len(variables)
    if times and times.count(times[0]) > 1:
        starts = [0, *[at for at, cells in named if cells.name == times[0]][1:], len(sheet.columns)]
        blocks = [[(at, cells) for at, cells in named if start <= at < stop] for start, stop in pairwise(starts)]
        if not all(any(not spelled_role(cells.name) for _, cells in block) for block in blocks):
            return sheet
    elif is_by_station:
        keys = [(at, cells) for at, cells in named if _is_time(cells.name)]
        by_owner = defaultdict(list)
        for at, cells in named:
            if not _is_time(cells.name):
                by_owner[owners[at]].append((at, cells))
        blocks = [keys + own for own in by_owner.values()]
    else:
        return sheet
    frames, stations = [], [owners[block[-1][0]] for block in blocks]
    if is_by_station and (len(set(stations) - {""}) < len(blocks) or sheet.find("station") is not None):
        return sheet
    check_size(len(blocks) * sheet.height, len({cells.name for _, cells in named}))
    for block, station in zip(blocks, stations, strict=True):
        if len({cells.name for _, cells in block}) < len(block):
            return sheet
        frame = pl.DataFrame([cells.cast(pl.String) for _, cells in block])
        frames.append(frame.with_columns(station=pl.lit(station)) if is_by_station else frame)
    return replace(sheet, columns=pl.concat(frames, how="diagonal").get_columns())


def _with_variables_as_header(sheet: Sheet) -> Sheet:
    """Where the header names stations and the first row variables, the header becomes a title."""
    if not sheet.height or sheet.first_line is None:
        return sheet
    first = [str(cells[0] or "").strip() for cells in sheet.columns]
    variables = [name for name in first if _is_variable(name)]
    if len(set(variables)) == len(variables) or any(name[:1].isdigit() for name in first):
        return sheet
    columns = [cells[1:].alias(name or cells.name) for cells, name in zip(sheet.columns, first, strict=True)]
    title = (*sheet.title, [cells.name for cells in sheet.columns])
    return replace(sheet, columns=columns, title=title, first_line=sheet.first_line + 1)


def _is_time(header: str) -> bool:
    return (spelled_role(header) or ("",))[0] in TIME_ROLES


def _is_variable(header: str) -> bool:
    return spelled_variable(header)[0] in VARIABLES


def with_units_apart(layout: Layout) -> Layout:
    """A column of cells like `12 ppb` becomes one of numbers and one of units."""
    columns, headers = [], {plain(column.name) for column in layout.columns}
    for column in layout.columns:
        variable = layout.variable(column.name)[0] if column.role == "measured" else None
        if variable in VARIABLES and f"{plain(column.name)}unit" not in headers and _has_units(column.cells, variable):
            cells = as_text(unpacked(column.cells))
            written = cells.str.extract(_WITH_UNIT, 2)
            known = [unit for unit in written.drop_nulls().unique() if find_unit(unit, variable)]
            is_split = written.is_in(known).fill_null(False)
            units = written.set(~is_split, None).fill_null(strategy="forward").fill_null(strategy="backward")
            columns += [
                replace(column, cells=cells.str.extract(_WITH_UNIT, 1).zip_with(is_split, cells)),
                Column(units.alias(f"{column.name} unit"), "ignore"),
            ]
        else:
            columns.append(column)
    return replace(layout, columns=columns)


def _has_units(cells: pl.Series, variable: str) -> bool:
    opening = cells.head(_OPENING_ROWS)
    if cells.dtype.is_numeric() or not re.search(
        r"\d ?[^\d\s.,]", "\n".join(map(str, filter(None, opening.to_list())))
    ):
        return False
    written = as_text(opening).str.extract(_WITH_UNIT, 2).drop_nulls()
    return any(find_unit(unit, variable) for unit in written)


def with_labels_filled_down(layout: Layout, request: Request) -> Layout:
    """A date or a station that stands once above blanks, as merged cells are saved, holds for the rows below."""
    times = layout.all("time", "date", "hour")
    columns = []
    for column in layout.columns:
        cells = column.cells
        is_label = column.role in ("date", "time") or (column.role in ("station", "variable") and not request.weather)
        if is_label and 0 < cells.count() <= cells.null_count() and cells[0] is not None:
            clocks = [other.cells for other in times if other is not column and other.cells.count() > cells.count()]
            if column in times:
                clocks = [c for c in clocks if looks_dated(cells, numbers=True) and not looks_dated(c, numbers=True)]
            if clocks and not (cells == cells.shift()).any():
                blank = cells.is_null() & clocks[0].is_not_null()
                request.notes.add(
                    "Empty cells filled from the one above: {count} ({names}).", column.name, count=int(blank.sum())
                )
                cells = cells.fill_null(strategy="forward").zip_with(blank, cells)
        columns.append(column if cells is column.cells else replace(column, cells=cells))
    return replace(layout, columns=columns)
