"""The table inside a nested JSON document: records, parallel arrays, or names and rows."""

import re
from collections.abc import Iterator
from dataclasses import field, replace
from functools import lru_cache
from typing import Any

from airahead.data.variables import VARIABLES
from airahead.io.cells import check_size
from airahead.io.spellings import TIME_ROLES, spelled_role, spelled_variable
from airahead.records import record

Record = dict[str, Any]
Columns = dict[str, list[Any]]

_KIND_OF_TABLE = re.compile(r"(?i)^(?:minutely|hourly|daily|monthly|current|latest|forecast|alerts|events|meta)")


@record
class Block:
    """Some rows of the table. A nested field is named by its path, `main.temp`."""

    columns: Columns
    around: Record = field(default_factory=dict)
    """The fields of the document that holds these rows."""

    @property
    def height(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def flattened(document: Any) -> Iterator[Block]:
    if isinstance(document, dict):
        yield from _blocks(document)
    elif _is_list_of(document, list) and _is_list_of(document[0], str):
        yield Block(_named(document[0], document[1:]))
    elif isinstance(document, list):
        for item in document:
            yield from flattened(item)


def _blocks(record: Record) -> Iterator[Block]:
    fields = dict(_scalars(record))
    blocks = _inner_blocks(record, timed=any(_role(name) in TIME_ROLES for name in fields if "." not in name))
    if blocks is None:
        yield Block({name: [value] for name, value in fields.items()})
    # Of the fields around a table, only those that say where, when or what belong to its rows.
    shared = {name: value for name, value in fields.items() if blocks and _role(name)}
    for block in blocks or ():
        timed = any(_role(name) in TIME_ROLES for name in block.columns)
        kept = (name for name in shared if not (timed and _role(name) in TIME_ROLES and _role(name) != "issued"))
        yield Block({name: [shared[name]] * block.height for name in kept} | block.columns, fields)


def _inner_blocks(record: Record, *, timed: bool) -> list[Block] | None:
    """The record's hourly or longest table, and any like it. None where the record is itself a row."""
    if not _may_hold_table(record):
        return None
    names, rows = record.get("fields", record.get("columns")), record.get("data", record.get("values"))
    if _is_list_of(names, str) and (rows == [] or _is_list_of(rows, list)):
        return [Block(_with_index(_named(names, rows), record.get("index")))]
    if columns := _parallel(record, {}) or _keyed(record):
        return [Block(columns)]
    tables = {}
    for name, value in record.items():
        if isinstance(value, dict) and (columns := _parallel(value, record.get(f"{name}_units"))):
            tables[name] = [Block(columns)]
        elif isinstance(value, dict) and not timed and (inner := _inner_blocks(value, timed=False)):
            tables[name] = inner
        # A row's own list, such as its weather conditions, is a table only if it has values or times.
        elif _is_list_of(value, dict) and (not timed or any(_role(key) in ("value", *TIME_ROLES) for key in value[0])):
            tables[name] = list(flattened(value))
        elif value == [] and not timed and name in ("results", "list", "data"):
            tables[name] = []
    best = max(tables, key=lambda name: (name == "hourly", sum(b.height for b in tables[name])), default=None)
    return None if best is None else _with_siblings(best, tables)


def _may_hold_table(record: Record) -> bool:
    """A table is made of lists, or of records that hold nothing but records."""
    kinds = set(map(type, record.values()))
    if list in kinds or kinds == {dict}:
        return True
    return dict in kinds and any(_may_hold_table(value) for value in record.values() if isinstance(value, dict))


def _with_siblings(best: str, tables: dict[str, list[Block]]) -> list[Block]:
    """Tables of readings side by side are named for their stations, their variables or their dates."""

    def roles(name: str) -> set[str | None]:
        return {_role(column) for block in tables[name] for column in block.columns}

    names = [name for name in tables if not _KIND_OF_TABLE.search(name) and roles(name) & set(TIME_ROLES)]
    if best not in names or len(names) == 1:
        return tables[best]
    blocks = []
    for name in names:
        key = "variable" if any(spelled_variable(other)[0] in VARIABLES for other in names) else "station"
        is_told = key in roles(name) or re.match(r"(?:19|20)\d\d-\d\d", name)
        blocks += [
            block if is_told else replace(block, columns={key: [name] * block.height} | block.columns)
            for block in tables[name]
        ]
    return blocks


def _scalars(record: Record, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _scalars(value, f"{path}{name}.")
        elif not isinstance(value, list):
            yield path + name, value


@lru_cache(maxsize=4096)
def _role(name: str) -> str | None:
    role = spelled_role(name)
    if role is None or role[0] == "ignore":
        role = spelled_role(name.rpartition(".")[2]) or role
    return role and role[0]


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _named(names: Any, rows: Any) -> Columns:
    check_size(len(rows), len(names))
    return {str(name): [row[at] if at < len(row) else None for row in rows] for at, name in enumerate(names)}


def _with_index(columns: Columns, index: Any) -> Columns:
    """pandas keeps the time in the index."""
    fits = isinstance(index, list) and len(index) == Block(columns).height
    return {"time": index, **columns} if fits and not any(_role(name) in TIME_ROLES for name in columns) else columns


def _parallel(record: Record, units: Any) -> Columns:
    """Arrays as long as the one that holds times."""
    arrays = {name: value for name, value in record.items() if isinstance(value, list) and not _is_list_of(value, dict)}
    times = next((value for name, value in arrays.items() if _role(name) in TIME_ROLES), None)
    units = units if isinstance(units, dict) else {}
    return {
        f"{name} ({units[name]})" if units.get(name) and not _role(name) else name: value
        for name, value in arrays.items()
        if times is not None and len(value) == len(times)
    }


def _keyed(record: Record) -> Columns:
    """As pandas writes a frame: `{column: {index: value}}` or `{index: {column: value}}`."""

    def is_index(keys: Record) -> bool:
        return bool(keys) and all(key[:1].isdigit() for key in keys)

    if not _is_list_of(parts := list(record.values()), dict):
        return {}
    inner = dict.fromkeys(key for part in parts for key in part)
    check_size(len(parts), 1 + len(inner) * is_index(record))
    if is_index(record) and not any(isinstance(value, dict | list) for value in parts[0].values()):
        return _with_index({name: [part.get(name) for part in parts] for name in inner}, list(record))
    if is_index(inner):
        check_size(len(inner), len(parts))
        return _with_index({name: [part.get(key) for key in inner] for name, part in record.items()}, list(inner))
    return {}
