"""Keeping a spreadsheet from running a name in a CSV file as a formula, and the exact way back."""

import polars as pl

# A name that already looks escaped is escaped again, so that no two names become one.
_FORMULA = r"('*[=+\-@\t\r])"


def escaped(names: pl.Expr) -> pl.Expr:
    return names.str.replace(f"^{_FORMULA}", "'$1")


def unescaped(names: pl.Series) -> pl.Series:
    return names.str.replace(f"^'{_FORMULA}", "$1")
