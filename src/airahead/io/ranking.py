"""Several monitors of one variable at a station: the primary one's value, and another's where it has none."""

from collections import defaultdict

import polars as pl

from airahead.io.cells import Sheet
from airahead.io.notes import Notes
from airahead.io.values import Values

_EACH = 1_000


def with_ranks(keys: pl.DataFrame, sheet: Sheet, formulas: tuple[pl.Expr, ...]) -> pl.DataFrame:
    """With a `rank` that orders the rows by the first formula, then by the second, and so on."""
    if not formulas:
        return keys
    rank = pl.zeros(len(keys), pl.Int64, eager=True)
    for part in map(sheet.computed, formulas):
        if part is not None:
            rank = rank * _EACH + part.cast(pl.Int64, strict=False).fill_null(0).clip(0, _EACH - 1)
    return keys.with_columns(rank=rank) if rank.n_unique() > 1 else keys


def best_ranked(values: list[Values], notes: Notes) -> list[Values]:
    if not values or "rank" not in values[0].keys.columns:
        return values
    keys = [name for name in values[0].keys.columns if name != "rank"]
    measured = defaultdict(list)
    for one in values:
        measured[one.variable].append(one.rows.drop_nulls("value"))
    best = {name: pl.concat(parts).group_by(keys).agg(pl.col("rank").min()) for name, parts in measured.items()}
    kept = []
    for one in values:
        rows = one.rows.join(best[one.variable], on=[*keys, "rank"], how="semi", nulls_equal=True).drop("rank")
        notes.add(
            "Values left out for the primary monitor's, or the better verified: {count} ({names}).",
            one.variable,
            count=one.numbers.count() - rows["value"].count(),
        )
        kept.append(one.with_rows(rows))
    return kept
