"""Heat maps as HTML tables, so that names stay text and no script is needed. The `heat_map` macro lays them out."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from airahead.records import record
from airahead.report.wording import MISSING, fixed


@record
class HeatMap:
    columns: Sequence[str]
    rows: list[tuple[str, list[tuple[str, float]]]]
    """Each row's name, and each of its cells' text and shade."""


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: ArrayLike,
    write: Callable[[float], str] = lambda value: fixed(value, 2),
    shade: Callable[[float], float] = lambda value: 0.75 * value,
) -> HeatMap:
    """Of `values[row, column]`; the defaults suit correlations. A shade runs from -1 (orange) through 0 to 1 (blue)."""
    table = np.asarray(values, np.float64).reshape(len(rows), len(columns)).tolist()
    cells = [[(write(value), shade(value)) if value == value else (MISSING, 0.0) for value in row] for row in table]
    return HeatMap(columns, list(zip(rows, cells, strict=True)))
