"""Delimited text to a Sheet: its encoding, its separator and the line that holds its header."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice

import polars as pl

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import NotDataError, Sheet, too_many
from airahead.io.frames import MAX_CELLS
from airahead.io.notes import Notes, listed
from airahead.io.options import ReadOptions
from airahead.io.spellings import TIME_ROLES, plain, spelled_role, spelled_variable

HEADER_LINES = 100
MAX_COLUMNS = 10_000
_SEPARATORS = ",;\t| "
_NUMBER_LIKE = re.compile(r"[-+]?\d[\d\s.,:/+TZ-]*")


def text_sheet(content: bytes, options: ReadOptions, notes: Notes, *, may_be_prose: bool) -> Sheet:
    """Every cell below the header as text. Blank rows stay, so that a row's number gives its line."""
    if may_be_prose and not _has_rows_of_numbers(content):
        raise NotDataError("this is text, not a table.", table_like=False)
    content = _as_utf8(content, options.encoding)
    lines = [line.decode().rstrip("\n") for line in islice(io.BytesIO(content), HEADER_LINES)]
    if not content or content.isspace():
        raise InputError("the file is empty. Export it again, or remove it.")
    if re.match(rb"\s*(?:<[!?]|<html|\{|\[\s*[\[{\]])", content, re.IGNORECASE):
        raise InputError("this is JSON, XML or a web page, not a table. Export the readings as CSV or Parquet.")
    separator, start, headers = _find_header(lines, options)
    below = _split(lines[start + 1], separator) if start + 1 < len(lines) else []
    if _is_row_of_units(below):
        start += 1
        units = (cell.strip("()[]") for cell in [*below, *[""] * len(headers)])
        headers = [f"{name} [{unit}]" if unit else name for name, unit in zip(headers, units, strict=False)]
    while not headers[-1]:
        headers.pop()
    body = content[sum(len(line.encode()) + 1 for line in lines[: start + 1]) :]
    *columns, surplus = _read_rows(body, separator, len(headers) + 1)
    spilled = surplus.str.strip_chars().fill_null("") != ""
    if count := int(spilled.sum()):
        line = start + 2 + int(spilled.arg_true()[0])
        if too_many(count, len(spilled)):
            raise InputError(
                f"line {line} and {count - 1:,} more have more cells than the header ({listed(headers)}). "
                f"Give every column a name, and quote cells that hold a '{separator}'."
            )
        notes.add(
            "Rows left out for having more cells than the header: {count} ({names}).", f"line {line}", count=count
        )
        columns = [column.set(spilled, None) for column in columns]
    return Sheet([column.alias(name) for column, name in zip(columns, headers, strict=True)], start + 2, separator)


def _has_rows_of_numbers(content: bytes) -> bool:
    lines = [line for line in content[:50_000].replace(b"\0", b"").splitlines() if line.strip()]
    return 3 * sum(bool(re.search(rb"\d{8}|\d+[-/.,;\t]\w+[-/.,;\t]\d", line)) for line in lines) > len(lines)


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    """UTF-8 with plain line ends, and without the padding that loggers leave after a power cut."""
    from charset_normalizer import from_bytes  # Slow to import, and only text needs it.

    try:
        if encoding:
            content = content.decode(encoding).encode()
        elif match := from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best():
            content = match.output()
        else:
            raise UnicodeError
    except UnicodeError:
        raise InputError(
            f"not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is a CSV file, name its encoding with --encoding; otherwise export it as CSV or Parquet."
        ) from None
    content = content.removeprefix("\ufeff".encode())
    for old, new in ((b"\r\r\n", b"\n"), (b"\r\n", b"\n"), (b"\r", b"\n"), (b"\0", b""), (b"\x1a", b"")):
        if old[:1] in content:
            content = content.replace(old, new)
    return content


def _split(line: str, separator: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error:
        return [line]


def _find_header(lines: list[str], options: ReadOptions) -> tuple[str, int, list[str]]:
    """The separator and line that give the most meaningful names. Title rows defeat `csv.Sniffer`."""
    mapped = {plain(name) for name in options.columns}

    def worth(cell: str) -> int:
        role = spelled_role(cell)
        if role and role[0] != "ignore":
            return 3 if role[0] in TIME_ROLES else 1
        return int(plain(cell) in mapped or spelled_variable(cell)[0] in VARIABLES)

    candidates = []
    for separator in _SEPARATORS:
        rows = [_split(line, separator) if separator in line else [] for line in lines]
        filled = [(number, row) for number, row in enumerate(rows) if sum(map(bool, row)) > 1 or row[:1] == [""]]
        # Words of a title are no header, so spaces count only where nothing else divides the rows.
        if separator == " " and any(width for (_, width, *_), _ in candidates):
            break
        for place, (number, row) in enumerate(filled):
            words = [cell for cell in row if cell and not _NUMBER_LIKE.fullmatch(cell)]
            if words:
                fits = any(len(later) == len(row) for _, later in filled[place + 1 : place + 4])
                is_data = len(words) < sum(map(bool, row))
                score = sum(map(worth, set(words))) + 2 * fits - 3 * is_data
                candidates.append(((score, fits * len(row), -number), (separator, number, row)))
    if not candidates:
        raise InputError(
            "no header was found. The file needs a line of column names, such as time,pm25, above its rows."
        )
    return max(candidates)[1]


def _is_row_of_units(cells: list[str]) -> bool:
    return (
        any(map(find_unit, cells))
        and not any(cell[:1].isdigit() and len(cell) > 1 for cell in cells[:2])
        and not any(map(_NUMBER_LIKE.fullmatch, cells))
    )


def _read_rows(body: bytes, separator: str, width: int) -> list[pl.Series]:
    lines = body.count(b"\n") + 1
    if width > MAX_COLUMNS or lines * width > MAX_CELLS:
        raise InputError(f"it has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Split it up.")
    schema = {str(number): pl.String for number in range(width)}
    if separator != " " and f'{separator} "'.encode() not in body[:100_000]:
        with suppress(pl.exceptions.PolarsError):
            # Without a full first row, Polars would take the width from a blank or short one.
            rows = pl.read_csv(
                separator.join(schema).encode() + b"\n" + body,
                separator=separator,
                schema=schema,
                truncate_ragged_lines=True,
            )
            if len(rows) >= lines - 1 or not _has_swallowed_rows(rows, separator):
                return rows.get_columns()
    # Padded or stray quotes: line by line is slower, but a fault then costs one row at most.
    split = (_split(line, separator) for line in body.decode().split("\n"))
    cells = [[cell or None for cell in row[:width]] + [None] * (width - len(row)) for row in split]
    return pl.DataFrame(cells, schema, orient="row").get_columns()


def _has_swallowed_rows(rows: pl.DataFrame, separator: str) -> bool:
    """Whether a cell holds what looks like whole rows, as the text between two stray quotes does."""
    row_like = rf"\n[^\n]*\d[^\n]*{re.escape(separator)}"
    return any(column.str.contains(row_like).any() for column in rows)
