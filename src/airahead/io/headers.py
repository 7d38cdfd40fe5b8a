"""The top of delimited text: its separator, its title and the line that holds its header."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice, pairwise

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import check_size
from airahead.io.options import ReadOptions
from airahead.io.recognition import Format
from airahead.io.spellings import TIME_ROLES, plain, spelled_role, spelled_variable
from airahead.records import record

HEADER_LINES = 100
_HEADLESS_LINES = 10
MAX_LINE_BYTES = 2**20
_SEPARATORS = ",;\t| "
_NUMBER_LIKE = re.compile(r"[-+]?\d[\d\s.,:/+TZ-]*")
_DATE_LIKE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2}")


@record
class Head:
    """What stands above the rows."""

    separator: str
    lines: int
    size: int
    """In bytes."""
    title: tuple[list[str], ...]
    written: list[str]
    headers: list[str]
    """With the units from a row below them."""


def find_head(content: bytes, options: ReadOptions, formats: Sequence[Format]) -> Head:
    opening = list(islice(io.BytesIO(content), HEADER_LINES))
    if max(map(len, opening)) > MAX_LINE_BYTES:
        raise InputError(f"it has a line of more than {MAX_LINE_BYTES:,} bytes. Export it as CSV, a row to a line.")
    lines = [line.decode().rstrip("\n") for line in opening]
    separator, start, headers = _supplied_header(lines, formats) or _find_header(lines, options)
    title, written = tuple(split_line(line, separator) for line in lines[: max(start, 0)]), headers
    below = split_line(lines[start + 1], separator) if start + 1 < len(lines) else []
    if _is_row_of_units(below):
        start += 1
        units = (cell.strip("()[]") for cell in [*below, *[""] * len(headers)])
        headers = [f"{name} [{unit}]" if unit else name for name, unit in zip(headers, units, strict=False)]
    check_size(0, len(headers := trimmed(headers)))
    return Head(separator, start + 1, sum(map(len, opening[: start + 1])), title, trimmed(written), headers)


def trimmed(headers: list[str]) -> list[str]:
    return headers[: max((at + 1 for at, name in enumerate(headers) if name), default=0)]


def split_line(line: str, separator: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error:
        return [line]


def _supplied_header(lines: list[str], formats: Sequence[Format]) -> tuple[str, int, list[str]] | None:
    """The header of a format that has none, as if it stood on the line above the first row."""
    headless = [(known, re.compile(known.headless)) for known in formats if known.headless]
    for number, line in enumerate(lines[:_HEADLESS_LINES]):
        for separator in _SEPARATORS.strip(" "):
            cells = split_line(line, separator) if separator in line else []
            for known, row in headless if cells else ():
                if row.fullmatch("|".join(cells)):
                    surplus = (f"field {at + 1}" for at in range(len(known.signature), len(cells)))
                    return separator, number - 1, [*known.signature, *surplus]
    return None


def _find_header(lines: list[str], options: ReadOptions) -> tuple[str, int, list[str]]:
    """The separator and line that give the most meaningful names. Title rows defeat `csv.Sniffer`."""
    mapped = {plain(name) for name in options.columns}

    def worth(cell: str) -> int:
        role = spelled_role(cell)
        if role and role[0] != "ignore":
            return 4 if role[0] in TIME_ROLES else 1
        return int(plain(cell) in mapped or spelled_variable(cell)[0] in VARIABLES)

    candidates: list[tuple[tuple[int, int, int], tuple[str, int, list[str]]]] = []
    for separator in _SEPARATORS:
        rows = [split_line(line, separator) if separator in line else [] for line in lines]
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
    # A line with a date in it is a row of a file that has no header.
    if not candidates or any(map(_DATE_LIKE.match, max(candidates)[1][2])):
        raise InputError(
            "no header was found. The file needs a line of column names, such as time,pm25, above its rows."
        )
    return _first_of_several(max(candidates)[1], lines)


def _first_of_several(best: tuple[str, int, list[str]], lines: list[str]) -> tuple[str, int, list[str]]:
    """A table with fewer columns may stand above the likeliest header, and is no title."""
    separator, start, headers = best
    times = {name for name in headers if (spelled_role(name) or ("",))[0] in TIME_ROLES}
    rows = [split_line(line, separator) for line in lines[: start + 1]]
    for number, (row, below) in enumerate(pairwise(rows)):
        is_header = times & set(row) and sum(map(bool, row)) > 1 and not any(cell[:1].isdigit() for cell in row)
        if is_header and len(below) == len(row) and any(map(_DATE_LIKE.match, below)):
            return separator, number, row
    return best


def _is_row_of_units(cells: list[str]) -> bool:
    return (
        any(map(find_unit, cells))
        and not any(cell[:1].isdigit() and len(cell) > 1 for cell in cells[:2])
        and not any(map(_NUMBER_LIKE.fullmatch, cells))
    )
