"""JSON and JSON Lines to a Sheet."""

import io
import json
import re
from collections import Counter
from functools import cache
from typing import Any

import polars as pl

from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.cells import NotDataError, Sheet, check_size, too_many
from airahead.io.flattening import Block, flattened
from airahead.io.frames import DAMAGE, frame_columns
from airahead.io.large import line_ends
from airahead.io.notes import Notes
from airahead.io.spellings import spelled_role, spelled_variable

_MAX_RECORD_BYTES = 2**20
_WAY = 'Write records like {"time": "2024-03-01 13:00", "pm25": 12}, or export the readings as CSV.'
_BROKEN = "Lines left out for not being whole records: {count} ({names})."
_FLAT_RECORD = r"^\{[^{}\[\]]*\}$"


def is_json_lines(content: bytes) -> bool:
    """Whether the first line is a whole JSON object."""
    return bool(re.match(rb"\s*\{[^\n]*\}\s*?(?:\n|$)", memoryview(content)[:_MAX_RECORD_BYTES]))


def json_sheet(content: bytes) -> Sheet:
    check_size(content.count(b'":'), 1)
    if re.match(rb"\s*\[\s*\{", content) and content.count(b"[") == 1 and not re.search(rb'":\s*\{', content):
        try:
            frame = pl.read_json(io.BytesIO(content), infer_schema_length=None)
        except DAMAGE:
            return _nested_sheet(content)
        check_size(*frame.shape)
        return Sheet(frame_columns(frame))
    return _nested_sheet(content)


def json_lines_sheet(content: bytes, file: str, notes: Notes) -> Sheet:
    """A record on each line. A logger that lost its power leaves a broken one."""
    check_size(fields := content.count(b'":'), 1)
    end = content.rfind(b"}\n") + 1
    if b"}" not in (rest := content[end:].strip()) and b"\n" not in rest:
        frame = _alike_records(content[:end], fields - rest.count(b'":'))
        if frame is not None:
            notes.add(_BROKEN, file, count=int(bool(rest)))
            return Sheet(frame_columns(frame))
    lines = pl.Series(content.decode().split("\n")).str.strip_chars().replace("", None).drop_nulls()
    flat = lines.str.contains(_FLAT_RECORD)
    # Polars reads flat records several times faster, but cannot pass over a broken one.
    nested = [line for line in lines.filter(~flat) if _is_record(line)]
    broken = int((~flat).sum()) - len(nested)
    if too_many(broken, len(lines)):
        raise InputError(f"this JSON is cut short or damaged. {_WAY}")
    notes.add(_BROKEN, file, count=broken)
    if nested:
        return _nested_sheet(f"[{','.join([*lines.filter(flat), *nested])}]".encode())
    # Python writes these for a failed reading, though JSON has no such words.
    text = lines.filter(flat).str.replace_all(r'(":\s*)(?:NaN|-?Infinity)\b', "${1}null").str.join("\n").item()
    try:
        return Sheet(frame_columns(pl.read_ndjson(io.StringIO(text), infer_schema_length=None)))
    except DAMAGE:
        raise InputError(f"a line of it is not valid JSON. {_WAY}") from None


def _alike_records(lines: bytes, fields: int) -> pl.DataFrame | None:
    """None unless each line is a flat record, with only such fields as the first hundred have."""
    try:
        frame = pl.read_ndjson(lines, infer_schema_length=100)
    except DAMAGE:
        return None
    unread = fields - sum(column.count() for column in frame)
    is_whole = not unread or unread == len(re.findall(rb'":\s*null\b', lines))
    is_flat = len(frame) == line_ends(lines) + 1 and not any(kind.is_nested() for kind in frame.dtypes)
    return frame if is_whole and is_flat else None


def _is_record(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _nested_sheet(content: bytes) -> Sheet:
    try:
        blocks = list(flattened(json.loads(content)))
    except json.JSONDecodeError as error:
        raise InputError(f"this JSON is cut short or damaged, at line {error.lineno}. {_WAY}") from None
    except (ValueError, RecursionError):
        raise InputError(f"this JSON is nested too deep, or holds an endless number. {_WAY}") from None
    names = list(dict.fromkeys(name for block in blocks for name in block.columns))
    if not names:
        raise NotDataError(f"this JSON holds no records. {_WAY}")
    check_size(sum(block.height for block in blocks), len(names))
    leaves = Counter(name.rpartition(".")[2] for name in names)
    columns = [_column(name, blocks).alias(_shortened(name, leaves)) for name in names]
    return Sheet(columns, title=tuple([_sound(name), _text(value) or ""] for name, value in blocks[0].around.items()))


def _shortened(name: str, leaves: Counter[str]) -> str:
    """`main.temp` is `temp`, unless the whole means something, or another column ends alike."""

    def means(label: str) -> bool:
        return (spelled_role(label) or ("ignore",))[0] != "ignore" or spelled_variable(label)[0] in VARIABLES

    leaf = name.rpartition(".")[2]
    return _sound(leaf if leaves[leaf] == 1 and means(leaf) and not means(name) else name)


def _column(name: str, blocks: list[Block]) -> pl.Series:
    cells = [cell for block in blocks for cell in block.columns.get(name) or [None] * block.height]
    kinds = set(map(type, cells)) - {type(None)}
    if float in kinds and kinds <= {int, float}:
        return pl.Series(cells, dtype=pl.Float64, strict=False).fill_nan(None)
    # Most columns of a service's reply repeat a few cells. 1 and True would be one key.
    spell = cache(_text) if len(kinds) == 1 and kinds <= {str, int, bool} else _text
    return pl.Series(list(map(spell, cells)), dtype=pl.String)


def _text(cell: Any) -> str | None:
    if isinstance(cell, list | dict) or cell is None:
        return None
    return _sound(cell) if isinstance(cell, str) else json.dumps(cell)


def _sound(text: str) -> str:
    """JSON can spell half of a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()
