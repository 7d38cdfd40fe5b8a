"""Tables that were joined end to end, each under a header of its own."""

from collections import Counter

import polars as pl

from airahead.io.coding import on_distinct
from airahead.io.spellings import TIME_ROLES, spelled_role


def header_rows(rows: pl.DataFrame, headers: list[str]) -> list[int]:
    """The rows that hold words only, among them one of the first header's time columns or two of its others."""
    names = [name for name in headers if name]
    times = [name for name in names if (spelled_role(name) or ("",))[0] in TIME_ROLES]
    words = [cells for cells in rows if not cells.dtype.is_float()]
    if any(map(_starts_with_digits, words[:3])):
        return []
    found = [_rows_holding(cells, names) for cells in words[:3]]
    if not (candidates := pl.concat(found).unique().sort()).len():
        return []
    cells = [pl.col(name).cast(pl.String).str.strip_chars().fill_null("") for name in rows.columns]
    named = (pl.sum_horizontal(cell.is_in(names) for cell in cells) >= 2) | (
        pl.any_horizontal(cell.is_in(times) for cell in cells) & (pl.sum_horizontal(c != "" for c in cells) >= 2)
    )
    is_header = named & ~pl.any_horizontal(cell.str.contains(r"^[-+]?\d") for cell in cells)
    return candidates.filter(rows[candidates].select(is_header).to_series()).to_list()


def _starts_with_digits(cells: pl.Series) -> bool:
    return (
        cells.dtype == pl.String and not cells.has_nulls() and str(cells.min())[:1].isdigit() and str(cells.max()) < ":"
    )


def _rows_holding(cells: pl.Series, names: list[str]) -> pl.Series:
    if isinstance(cells.dtype, pl.Categorical):
        if not cells.dtype.categories.to_series().str.strip_chars().is_in(names).any():
            return pl.Series(dtype=pl.UInt32)
        return on_distinct(cells, lambda distinct: distinct.str.strip_chars().is_in(names)).arg_true()
    return cells.str.strip_chars().is_in(names).arg_true()


def aligned(tables: list[tuple[list[str], pl.DataFrame]]) -> tuple[list[str], pl.DataFrame]:
    """One table with every header's columns. Each part's last column, that of surplus cells, stays the last."""
    places: dict[tuple[str, int], str] = {}
    parts = []
    for headers, rows in tables:
        seen: Counter[str] = Counter()
        names = []
        for header in headers:
            meaning = "station" if (spelled_role(header) or ("",))[0] == "station" else header
            seen[meaning] += 1
            names.append(places.setdefault((meaning, seen[meaning]), f"{len(places)} {header}"))
        parts.append(rows.rename(dict(zip(rows.columns, [*names, "surplus"], strict=True))))
    table = pl.concat(parts, how="diagonal").select(*places.values(), "surplus")
    return [name.partition(" ")[2] for name in places.values()], table
