"""A table's contents as a short text, by which stored work knows what it was made from."""

import hashlib
import json

import numpy as np
import polars as pl


def digest(table: pl.DataFrame) -> str:
    """Polars's own hashes change from version to version."""
    summed = hashlib.sha256()
    for column in table:
        if not column.dtype.is_numeric() and not column.dtype.is_temporal():
            names = column.unique().drop_nulls().cast(pl.String).sort().to_list()
            summed.update(json.dumps(names).encode())
            column = column.cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1)
        summed.update(np.ascontiguousarray(column.to_physical().to_numpy()).data)
    return summed.hexdigest()
