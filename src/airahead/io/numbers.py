"""Cells to numbers: decimal marks, thousands, compass points and the markers of a missing value."""

import math
from typing import cast

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.io.cells import CellError, first_of
from airahead.io.coding import on_distinct

_MISSING = (
    r"(?i)^(?:[-–—−_.?*/]*|#?n[/.]?[ad]\.?|[+-]?(?:nan|inf|infinity)|<na>|nat|null|none|nil|\\n|missing|no ?data|"
    r"unknown|unavailable|invalid|offline|err|error|#[a-z/0]+[!?]|calm|cv|vrb|var|variable|"
    r"invld|calib|zero|span|down|purge|<samp)$"
)
_UNDETECTED = r"(?i)^(?:[<≤]=? ?(?:l?lo[dq]|m?dl|bg|nwg|l[dq])?|b[dq]l|blo[dq]|below (?:the )?(?:lod|detection.*))$"
_BOUND = r"^([<≤>≥])=? ?([\d.,]+)$"
_COMMONLY_MISSING = ["NA", "N/A", "null", "None", "", "NaN", "nan"]
"""Those of `_MISSING` that are worth a quicker look."""
_FEW = 2000
_MARKERS = [-999.0, -999.9, -999.99, -9999.0, -9999.9, -99999.0]
_SHORT_MARKERS = [-99.0, -99.9, -200.0]
_HIGH_MARKERS = [9999.0, 99999.0]
_POINTS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
_COMPASS = {point: 22.5 * rank for rank, point in enumerate(_POINTS)}
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
"""A thousand, or one: only other cells can tell."""


def _grouped(thousands: str, decimal: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[{decimal}]\d*)?$"


def _tidy(cells: pl.Series) -> pl.Series:
    """Without padding, a spreadsheet's text marks, a percent sign, or spaces and apostrophes between thousands."""
    text = (
        cells.str.normalize("NFKC")
        .str.strip_chars()
        .str.replace(r"""^'|^="(.*)"$""", "$1")
        .str.replace("−", "-", literal=True)
    )
    text = text.str.replace(r"(\d)\s*%$", "$1")
    spaced = text.str.contains(_grouped(r"\s'’", ".,"))
    return text.str.replace_all(r"[\s'’]", "").zip_with(spaced, text)


def with_decimal_marks(
    columns: list[pl.Series], given: str | None, separator: str | None
) -> list[tuple[pl.Series, str | None]]:
    """Each column with its `decimal_marks`. Where all have a point, those of plain numbers come parsed."""
    if given == "." or not (given or separator == ";"):
        parsed = list(map(_parsed_if_plain, columns))
        if given or not _has_decimal_commas(parsed):
            return [(column, ".") for column in parsed]
    return list(zip(columns, decimal_marks(columns, given, separator), strict=True))


def _parsed_if_plain(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() == cells.count():
        return numbers
    rest = cells.filter(numbers.is_null())
    words = (rest.unique() if len(rest) > _FEW else rest).head(_FEW).to_list()
    return numbers if set(words) <= {None, *_COMMONLY_MISSING} else cells


def _has_decimal_commas(columns: list[pl.Series]) -> bool:
    with_commas = (text for text in columns if text.dtype == pl.String and text.str.contains(",", literal=True).any())
    return any(text.str.contains(r"\d,\d").any() for text in with_commas)


def decimal_marks(columns: list[pl.Series], given: str | None, separator: str | None) -> list[str | None]:
    """Each column's decimal mark, from its own cells or else from the others'. None where nothing tells."""
    # Semicolons are the sign of a country where 1.234 may be a thousand.
    if given or not (separator == ";" or _has_decimal_commas(columns)):
        return [given or "."] * len(columns)
    marks = [_evident_decimal(column) if column.dtype == pl.String else None for column in columns]
    shown = {mark for mark in marks if mark}
    common = shown.pop() if len(shown) == 1 else None
    return [mark or common for mark in marks]


def _evident_decimal(column: pl.Series) -> str | None:
    cells = _tidy(column.unique())
    cells = cells.filter(~cells.str.contains(_EITHER))
    shown = [
        mark
        for mark, other in (".,", ",.")
        if cells.str.contains(rf"^[+-]?\d*[{mark}]\d+$|{_grouped(other, mark)}").any()
    ]
    return shown[0] if len(shown) == 1 else None


def parse_numbers(cells: pl.Series, mark: str | None) -> tuple[pl.Series, pl.Series]:
    """Finite numbers or null, and which cells held something that is neither a number nor a word for missing."""
    values = cells.cast(pl.Float64, strict=False)
    unread = values.is_null() & cells.is_not_null()
    if cells.dtype == pl.String:
        if unread.any():
            unread &= ~cells.is_in(_COMMONLY_MISSING).fill_null(False)
        rest = unread if mark == "." else cells.is_not_null()
        if rest.any():
            rows = rest.arg_true()
            odd = on_distinct(cells.gather(rows), _tidy)
            if mark is None and (either := odd.str.contains(_EITHER)).any():
                row, cell = first_of(either, odd)
                raise CellError(
                    int(rows[row]),
                    f"{cell} in column {cells.name} can be read with a decimal mark or with a thousands separator. "
                    "Name the decimal mark with --decimal . or --decimal ,",
                )
            values = values.scatter(rows, on_distinct(odd, lambda distinct: _numbers(distinct, mark)))
            unread = unread.scatter(rows, values.gather(rows).is_null() & ~odd.str.contains(_MISSING))
    finite = values.is_finite()
    return values if finite.all() else values.set(~finite, None), unread


def beyond_limits(cells: pl.Series, mark: str | None) -> tuple[pl.Series, pl.Series]:
    """Half the limit for `<2`, the limit for `>1000`; and which cells are `<LOD`, whose limit is unknown."""
    text = _tidy(cells.cast(pl.String))
    limits = _numbers(text.str.extract(_BOUND, 2), mark)
    return limits.zip_with(text.str.contains("^[>≥]"), limits / 2), text.str.contains(_UNDETECTED)


def _numbers(text: pl.Series, mark: str | None) -> pl.Series:
    either = text.str.contains(_EITHER)
    for thousands, decimal in (",.", ".,"):
        grouped = text.str.contains(_grouped(thousands, decimal)) & (~either | (mark == decimal))
        text = text.str.replace_all(thousands, "", literal=True).zip_with(grouped, text)
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def plain_compass_points(cells: pl.Series) -> pl.Series:
    """Degrees, if each cell is one of the sixteen points or missing. Any other column stays as it is."""
    if cells.dtype != pl.String or _COMPASS.keys().isdisjoint(cells.head(20).to_list()):
        return cells
    points = cells.cast(pl.Enum([*_POINTS, *_COMMONLY_MISSING]), strict=False)
    degrees = pl.Series([*_COMPASS.values(), *[None] * len(_COMMONLY_MISSING)])
    return degrees.gather(points.to_physical()) if points.count() == cells.count() else cells


def with_compass_points(cells: pl.Series) -> pl.Series:
    """Cells with NNE, or North-northeast, turned to degrees."""

    def degrees(text: pl.Series) -> pl.Series:
        letters = text.str.to_uppercase().str.replace_all(r"ORTH|OUTH|AST|EST|[\s-]", "")
        return letters.replace_strict(_COMPASS, default=None, return_dtype=pl.Float64).cast(pl.String).fill_null(text)

    return on_distinct(cells, degrees).alias(cells.name) if cells.dtype == pl.String else cells


def missing_markers(variable: str) -> list[float]:
    high = _HIGH_MARKERS if variable in VARIABLES and variable not in ("co", "co2", "pressure") else []
    return _MARKERS + _SHORT_MARKERS + high


def without_markers(values: pl.Series, times: pl.Series, variable: str) -> tuple[pl.Series, int]:
    """With null for whatever is not finite or is a logger's stand-in for no value, and the number of stand-ins."""
    # The extremes cost far less than the look-up, which most columns do not need.
    low, high = (cast(float, end or 0) for end in (values.min(), values.max()))
    if max(_SHORT_MARKERS) < low and high < min(_HIGH_MARKERS) and not math.isnan(values.sum()):
        return values, 0
    marked = values.is_in(missing_markers(variable)).fill_null(False)
    if variable not in VARIABLES and marked.any():
        # A signal strength can really be -99, but then it has been near there before.
        near = times.filter(values.is_between(-300, -50) & ~marked)
        if len(near):
            marked &= ~(values.is_in(_SHORT_MARKERS).fill_null(False) & (times >= near.min()))
    return values.set(marked | ~values.is_finite(), None), int(marked.sum())
