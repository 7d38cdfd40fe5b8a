"""Delimited text to a Sheet."""

import io
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import polars as pl

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.cells import Sheet, as_text, check_size, emptied, too_many
from airahead.io.headers import Head, find_head, split_line, trimmed
from airahead.io.large import compact_rows, line_ends, parsed
from airahead.io.notes import Notes, shown
from airahead.io.options import ReadOptions
from airahead.io.recognition import Format
from airahead.io.stacks import aligned, header_rows


def text_sheet(content: bytes, options: ReadOptions, formats: Sequence[Format], notes: Notes) -> Sheet:
    """Every cell below the header of UTF-8 text. Blank rows stay, so that a row's number gives its line."""
    head = find_head(content, options, formats)
    body, headers = content[head.size :], head.headers
    check_size(line_ends(body) + 1, len(headers))
    rows = _read_rows(body, head.separator, len(headers) + 1, head.lines + 1)
    if repeats := header_rows(rows, head.written):
        headers, rows = _under_their_headers(body, rows, repeats, head)
    return _sheet(rows, headers, head, notes)


def large_sheet(
    text: Path | bytes, opening: bytes, options: ReadOptions, formats: Sequence[Format], notes: Notes
) -> Sheet | None:
    """As `text_sheet`, for text that has been decoded only as far as `opening`. None unless it is one tidy table."""
    head = find_head(opening, options, formats)
    if head.separator == " ":
        return None
    first = _read_rows(opening[head.size :], head.separator, len(head.headers) + 1, head.lines + 1)
    rows = compact_rows(text, head.lines, first, head.headers, head.separator, options)
    return None if rows is None or header_rows(rows, head.written) else _sheet(rows, head.headers, head, notes)


def _sheet(rows: pl.DataFrame, headers: list[str], head: Head, notes: Notes) -> Sheet:
    *columns, surplus = rows.get_columns()
    spilled = as_text(surplus).is_not_null() if surplus.count() else pl.Series([False])
    if count := int(spilled.sum()):
        line = head.lines + 1 + int(spilled.arg_true()[0])
        if too_many(count, len(spilled)):
            raise InputError(
                f"line {line} and {count - 1:,} more have more cells than the header ({shown(listed(headers))}). "
                f"Give every column a name, and quote cells that hold a '{head.separator}'."
            )
        notes.add(
            "Rows left out for having more cells than the header: {count} ({names}).", f"line {line}", count=count
        )
        columns = [emptied(column, spilled) for column in columns]
    named = [column.alias(name) for column, name in zip(columns, headers, strict=True)]
    return Sheet(named, head.lines + 1, head.separator, head.title)


def _under_their_headers(
    body: bytes, rows: pl.DataFrame, repeats: list[int], head: Head
) -> tuple[list[str], pl.DataFrame]:
    """Files joined end to end repeat their header, and not always with the same columns."""
    lines = body.split(b"\n")
    if len(lines) - len(rows) > 1:
        # A cell spans lines, so rows and lines do not agree.
        lines = (
            rows.write_csv(include_header=False, separator=head.separator, line_terminator="\0").encode().split(b"\0")
        )
    later = {row: trimmed(split_line(lines[row].decode(), head.separator)) for row in repeats}
    changes = [
        (row, names) for (_, before), (row, names) in pairwise([(0, head.written), *later.items()]) if names != before
    ]
    check_size(len(rows), len({*head.written, *(name for _, names in changes for name in names)}))
    for row in repeats:
        lines[row] = b""
    tables = []
    for (start, names), (stop, _) in pairwise([(0, head.written), *changes, (len(rows), [])]):
        headers = head.headers if names == head.written else names
        part = b"\n".join([*lines[start:stop], b""])
        tables.append((headers, _read_rows(part, head.separator, len(headers) + 1, head.lines + 1 + start)))
    return aligned(tables)


def _read_rows(body: bytes, separator: str, width: int, first_line: int) -> pl.DataFrame:
    if separator == " ":
        body = re.sub(rb"(?m)^ +|(?<= ) +", b"", body)
    elif b" " in body and b'"' in body and (b' "' in body or b'" ' in body):
        # Polars takes a quote for one only right at the separator.
        gap = re.escape(separator).encode()
        body = re.sub(rb'(?m)(^|%b) *("(?:[^"\n]|"")*") *(?=%b|$)' % (gap, gap), rb"\1\2", body)
    schema = {str(number): pl.String() for number in range(width)}
    try:
        rows = parsed(body, schema, separator)
    except pl.exceptions.PolarsError:
        rows = None
    if rows is None or (b'"' in body and len(rows) < line_ends(body) and _has_swallowed_rows(rows, separator)):
        odd = (number for number, line in enumerate(io.BytesIO(body), first_line) if line.count(b'"') % 2)
        place = f"line {line} has" if (line := next(odd, None)) else "it has"
        raise InputError(f'{place} a stray quotation mark. Remove it, or write such a cell like "a 5"" pipe".')
    return rows


def _has_swallowed_rows(rows: pl.DataFrame, separator: str) -> bool:
    """Whether a cell holds what looks like whole rows, as the text between two stray quotes does."""
    row_like = rf"\n[^\n]*\d[^\n]*{re.escape(separator)}"
    return any(column.str.contains(row_like).any() for column in rows)
