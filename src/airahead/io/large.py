"""A large text file's rows, read block by block into numbers and dictionaries, which take far less room than text."""

import io
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from airahead.io.cells import check_size, fits
from airahead.io.coding import dictionary
from airahead.io.layout import entry_for
from airahead.io.options import ReadOptions
from airahead.io.spellings import spelled_role
from airahead.threads import side_by_side

LARGE_BYTES = 2**23
OPENING_BYTES = 2**18
_BLOCK_BYTES = 2**22
_UNTIDY = r'[\n\r\x00\x1a\ufeff]|^ +"'
_NUMBER = r"^-?(?:0|[1-9]\d{0,11})(?:\.\d+)?$"
_MISSING = ("NA", "N/A", "NaN", "nan", "None", "null", "No data")
_FEW_NAMES = ("station", "variable", "unit")


def compact_rows(
    text: Path | bytes, skip: int, opening: pl.DataFrame, headers: list[str], separator: str, options: ReadOptions
) -> pl.DataFrame | None:
    """The rows after `skip` lines, of which `opening` holds the first. None if the text needs tidying first."""
    size = len(text) if isinstance(text, bytes) else text.stat().st_size
    if not fits(2 * len(opening) * size // OPENING_BYTES, len(headers)):
        check_size(sum(line_ends(block) for block in _blocks(text, skip)), len(headers))
    # In some countries 1.234 is a thousand, which only the text can show.
    points = separator != ";" and options.decimal != "," and not any(c.str.contains(r"^\d+,\d").any() for c in opening)
    tight: dict[str, pl.DataType] = {name: dictionary(pl.UInt16) for name in opening.columns}
    missing: dict[str, str] = {}
    for cells, name in zip(opening, headers, strict=False):
        role = (spelled_role(name) or ("value",))[0]
        words = cells.filter(~cells.str.contains(_NUMBER)).unique().to_list()
        is_plain = points and len(words) < 2 and set(words) <= set(_MISSING)
        is_measured = role == "value" and not entry_for(name, options.columns) and not re.search("(?i)code|num", name)
        if is_plain and is_measured:
            tight[cells.name] = pl.Float64()
            missing[cells.name] = words[0] if words else ""
        elif role not in _FEW_NAMES:
            tight[cells.name] = dictionary()
    # A column that has no gap yet will spell one as the others do.
    usual = next(filter(None, missing.values()), _MISSING[0])
    missing = {name: word or usual for name, word in missing.items()}
    loose: dict[str, pl.DataType] = {name: dictionary() for name in opening.columns}
    for schema, nulls in ((tight, missing), (loose, {})):
        try:
            rows = _parsed_blocks(_blocks(text, skip), schema, nulls, separator)
        except pl.exceptions.PolarsError:
            continue
        names = (kind.categories.to_series() for kind in rows.dtypes if isinstance(kind, pl.Categorical))
        return None if any(cells.str.contains(_UNTIDY).any() for cells in names) else rows
    return None


def line_ends(text: bytes) -> int:
    """Several times faster than `bytes.count`."""
    codes = np.frombuffer(text, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + OPENING_BYTES] == ord("\n"))) for at in range(0, len(codes), OPENING_BYTES)
    )


def _blocks(text: Path | bytes, skip: int) -> Iterator[bytes]:
    """Whole lines. A block that ends within a quoted cell fails to parse, or shows that cell's line break."""
    with io.BytesIO(text) if isinstance(text, bytes) else text.open("rb") as stream:
        list(islice(stream, skip))
        end = stream.tell()
        while True:
            stream.seek(end + _BLOCK_BYTES)
            size = _BLOCK_BYTES + len(stream.readline())
            stream.seek(end)
            if not (block := stream.read(size)):
                return
            end += size
            yield block


def parsed(
    text: bytes, schema: Mapping[str, pl.DataType], separator: str, nulls: dict[str, str] | None = None
) -> pl.DataFrame:
    """A row for each line, blank and short ones too."""
    return pl.scan_csv(
        text,
        has_header=False,
        separator=separator,
        schema=dict(schema),
        null_values=nulls or None,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    ).collect()


def _parsed_blocks(
    blocks: Iterator[bytes], schema: dict[str, pl.DataType], nulls: dict[str, str], separator: str
) -> pl.DataFrame:
    parts, height = [pl.DataFrame(schema=schema)], 0
    for part in side_by_side(partial(parsed, schema=schema, separator=separator, nulls=nulls), blocks):
        parts.append(part)
        check_size(height := height + len(part), len(schema) - 1)
    return pl.concat(parts, rechunk=False)
