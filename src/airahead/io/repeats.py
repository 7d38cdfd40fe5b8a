"""Rows that claim the same station, variable and time, and must not be blended into one series."""

from itertools import combinations

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import CellError, too_many
from airahead.io.coding import microseconds
from airahead.io.layout import CHOSEN, Column, Layout
from airahead.io.notes import Notes, shown
from airahead.io.ordering import rises
from airahead.io.values import Values

_ROWS_SAMPLED, _STAMPS_SAMPLED = 2000, 100


def check_claims(values: list[Values]) -> None:
    """Two spellings may share a variable only if they never hold a value for the same station and time."""
    by_variable: dict[str, list[Values]] = {}
    for one in values:
        by_variable.setdefault(one.variable, []).append(one)
    for variable, claims in by_variable.items():
        for first, second in combinations(claims[:20], 2):
            mine, theirs = (one.rows.drop_nulls("value").drop("value") for one in (first, second))
            if not len(mine.join(theirs, on=mine.columns, how="semi", nulls_equal=True)):
                continue
            if first.label != second.label:
                raise InputError(
                    f"{shown(first.label)} and {shown(second.label)} both hold {variable}. "
                    f"Keep one, with --column '{shown(second.label)}=ignore' or another name in place of ignore."
                )
            # A long table may well give one measurement in two units.
            if first.unit == second.unit:
                raise InputError(f"two columns are named {shown(first.label)}. Rename or remove one of them.")


def check_repeats(series: pl.DataFrame, layout: Layout, used: set[str]) -> None:
    """Refuse many rows that share all of `series`, their time included, and differ in a column that was not read."""
    keys = [layout.one("station"), layout.one("variable") if "variable" in series.columns else None]
    suspects = [
        column
        for column in layout.all("measured", "variable", "station", "ignore", "latitude", "longitude")
        if not any(column.cells is cells for cells in keys)
        and (column.rank != CHOSEN or column.role == "variable")
        and not (column.name in used and layout.variable(column.name)[0] in VARIABLES)
    ]
    timed = pl.col("time").is_not_null()
    total = series["time"].count()
    if not suspects or rises(microseconds(series["time"])) or (distinct := series.filter(timed).n_unique()) == total:
        return

    def parted(column: Column) -> int:
        """How many rows this column tells from others of their time."""
        cells = column.cells
        if column.role in ("measured", "ignore") and cells.n_unique() > len(cells) / 2:
            return 0
        apart = series.with_columns(suspect=cells).filter(timed).n_unique()
        # A measurement of the user's own differs between any two rows, so it must explain nearly all of them.
        return 0 if column.name in used and apart < max(0.95 * total, 1.5 * distinct) else apart - distinct

    likeliest = max(suspects, key=parted)
    if too_many(count := parted(likeliest), total) or count >= max(1, total / 3):
        name = shown(likeliest.name)
        raise InputError(
            f"many rows share their time and differ in the column {name}. Say what it is, with "
            f"--column '{name}=station' (or =variable, =hour), or give '{name}=ignore' to blend them."
        )


def check_not_doubled(values: list[Values], layout: Layout) -> None:
    """Refuse a table in which most times have differing values, unless its stamps only lack their seconds."""
    if not values or any(column.rank == CHOSEN for column in layout.all("ignore")):
        return
    if rises(microseconds((rows := values[0].rows)["time"])):
        return
    stamps = rows["time"].head(_ROWS_SAMPLED).unique(maintain_order=True).head(_STAMPS_SAMPLED)
    if (stamps.dt.truncate("5m") != stamps).any():
        return
    rows = rows.filter(pl.col("time").is_in(stamps.implode()), pl.col("value").is_not_null())
    versions = rows.group_by(pl.exclude("value")).agg(pl.col("value").n_unique())["value"]
    if 2 * (versions > 1).sum() > len(versions) and versions.sum() - len(versions) > 5:
        raise InputError(
            f"most of its times have several different values of {shown(values[0].label)}. The stamps may lack their "
            "hour or their AM and PM, or the rows their station. Add what tells them apart."
        )


def covering_rows(series: pl.DataFrame, ends: pl.Series, file: str, notes: Notes) -> pl.Series:
    """Which rows span later ones of their series, as a daily or running mean among hours does."""
    start, keys = pl.col("time"), [name for name in series.columns if name != "time"]
    rows = series.with_columns(end=ends).with_row_index("row").sort("time")
    following = pl.when(start.shift(-1) > start).then(start.shift(-1)).backward_fill()
    middle = start + (pl.col("end") - start) / 2
    covers = rows.with_columns(covers=(following.over(keys) if keys else following) <= middle)
    covering = covers.sort("row")["covers"].fill_null(False)
    if too_many(count := int(covering.sum()), series["time"].count()):
        raise CellError(
            int(covering.arg_true()[0]),
            f"this row's interval and {count - 1:,} more span other rows, as running or daily means do. "
            "Export one averaging time, with intervals that do not overlap.",
        )
    notes.add("Rows left out for spanning other rows, as a daily mean does: {count} ({names}).", file, count=count)
    return covering
