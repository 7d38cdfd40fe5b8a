"""General charts, as numbers that `templates/charts.js` draws: lines, bands, bars, dots, boxes and roses.

Plotly reads its labels as markup, so every text that reaches it is escaped here. Keys are written in HTML.
"""

import math
from collections.abc import Sequence
from html import escape
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from airahead.records import record

Chart = dict[str, Any]
Mark = dict[str, Any]
Colour = Literal["accent", "ink", "baseline", "later"]

_DIGITS = 4


@record
class Axis:
    title: str = ""
    suffix: str = ""
    labels: Sequence[str] = ()
    """Names for the positions 0, 1, 2..."""
    range: tuple[float, float] | None = None
    tick: float | None = None
    from_zero: bool = False
    log: bool = False
    rule: float | None = None
    """A level to mark with a dotted line."""


def plot(*marks: Mark, x: Axis | None = None, y: Axis | None = None) -> Chart:
    """Marks are drawn in order, and those with a name get an entry in the key."""
    return {"kind": "plot", "marks": marks, "x": _axis(x or Axis()), "y": _axis(y or Axis())}


def line(x: ArrayLike, y: ArrayLike, name: str = "", colour: Colour = "accent", dashed: bool = False) -> Mark:
    return _mark("line", x, name, colour, y=y) | {"dashed": dashed}


def dots(x: ArrayLike, y: ArrayLike, name: str = "", colour: Colour = "accent") -> Mark:
    return _mark("dots", x, name, colour, y=y)


def bars(x: ArrayLike, y: ArrayLike, name: str = "") -> Mark:
    return _mark("bars", x, name, "accent", y=y)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, name: str = "") -> Mark:
    return _mark("band", x, name, "accent", low=low, high=high)


def boxes(x: ArrayLike, table: pl.DataFrame) -> Mark:
    """A box for each row of `evaluation.distributions.statistics`, with whiskers at 5 and 95 %, and its mean."""
    return _mark("boxes", x, "", "accent", **{key: table[key] for key in ("q05", "q25", "q50", "q75", "q95", "mean")})


def rose(directions: ArrayLike, shares: ArrayLike, classes: Sequence[str], warm: bool) -> Chart:
    """`shares[sector, class]`, stacked outwards."""
    return {
        "kind": "rose",
        "directions": numbers(directions),
        "shares": [numbers(column.round(4)) for column in np.transpose(shares)],
        "classes": [_text(name) for name in classes],
        "ramp": "warm" if warm else "cool",
    }


def numbers(values: ArrayLike) -> list[float | None]:
    """Short enough to keep a page small, with null for a gap."""
    exact = np.asarray(values, np.float64)
    rounded = exact.round(decimals(exact, _DIGITS))
    return [value if math.isfinite(value) else None for value in rounded.tolist()]


def decimals(values: NDArray[np.floating], digits: int) -> int:
    """Digits count from the spread, so that a pressure keeps its decimals and a spike does not flatten the rest."""
    sizes = np.sort(np.abs(values[np.isfinite(values) & (values != 0)]))
    scale = min(sizes[len(sizes) // 2], sizes[-1] - sizes[0] or math.inf) if len(sizes) else 1
    return min(max(digits - math.ceil(math.log10(scale)), 0), 15)


def _mark(shape: str, x: ArrayLike, name: str, colour: Colour, **columns: ArrayLike) -> Mark:
    positions = np.asarray(x)
    is_time = positions.dtype.kind == "M"
    return {
        "shape": shape,
        "x": np.datetime_as_string(positions, "m").tolist() if is_time else numbers(positions),
        "key": name,
        "name": _text(name),
        "colour": colour,
        **{column: numbers(values) for column, values in columns.items()},
    }


def _axis(axis: Axis) -> dict[str, Any]:
    texts = {"title": _text(axis.title), "suffix": _text(axis.suffix), "labels": [_text(name) for name in axis.labels]}
    return {key: value for key, value in (vars(axis) | texts).items() if value not in (None, "", [])}


def _text(text: str) -> str:
    return escape(text, quote=False)
