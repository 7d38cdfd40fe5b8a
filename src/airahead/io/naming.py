"""Station names for tables that have no station column."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import polars as pl

from airahead.io.cells import as_names
from airahead.io.notes import Notes
from airahead.io.sources import bare_name
from airahead.io.stamps import MONTH_NAME
from airahead.io.tables import Table

FRAME_STATION = "station"
_YEAR = r"(?:19|20)\d\d"
_PERIOD = (
    rf"(?i)(?<!\d)(?:(?:\d\d?[-_.]){{1,2}}(?<![a-z\d]\d[-_.]){_YEAR}(?![-_.]?\d)|"
    rf"{_YEAR}(?:[-_.]?(?:0[1-9]|1[0-2])(?:[-_.]?[0-3]\d(?:[-_ t]?\d\d(?:[-_.:]?\d\d){{1,2}}z?)?)?|"
    r"[-_.][qw]?\d\d?)?)(?!\d)|"
    rf"(?<![a-z])(?:{MONTH_NAME}|part[-_ ]?\d+)(?![a-z])|\(\d+\)$|"
    r"^copy of | (?:copy|kopie)(?: \(?\d+\)?)?$|^(?:sheet|tabelle|feuil|hoja) ?\d+$"
)


def with_station_names(tables: list[Table], notes: Notes) -> list[Table]:
    """Name each such table after its file, less any date: one sensor's monthly files are one station.

    Files that would share a name stay apart if they lie in different folders, or measure the same hours differently.
    """
    tables = _without_towns(tables)
    groups: defaultdict[tuple[str, ...], list[Table]] = defaultdict(list)
    for table in tables:
        if "station" not in table.keys.columns and table.station is None:
            parts = _undated(_parts(table))
            groups[parts].append(table)
    identities: dict[Table, tuple[str, ...]] = {}
    for parts, group in groups.items():
        apart = _disagree(group)
        identities |= {table: _parts(table) if apart else parts for table in group}
    names = _shortest_names(set(identities.values()))
    names_of_files = {names[parts] for table, parts in identities.items() if table.path}
    notes.add("With no station column, stations are named after their files: {names}.", *names_of_files)
    return [replace(table, station=names[identities[table]]) if table in identities else table for table in tables]


def _without_towns(tables: list[Table]) -> list[Table]:
    """A title's station loses its town, unless only that tells it from another."""
    short = {t.station: re.sub(t.format.town, "", t.station) for t in tables if t.station and t.format.town}
    uses = Counter(short.values())
    return [
        replace(t, station=short[t.station]) if t.station in short and uses[short[t.station]] == 1 else t
        for t in tables
    ]


def _parts(table: Table) -> tuple[str, ...]:
    if table.path is None:
        return (table.name,) if table.name[-1].isdigit() else (FRAME_STATION,)
    folders = [bare_name(folder).name for folder in reversed(table.path.parents) if folder.name]
    return (*folders, bare_name(table.path).stem)


def _undated(parts: tuple[str, ...]) -> tuple[str, ...]:
    if len(parts) == 1 and parts[0].startswith("frame "):
        return (FRAME_STATION,)
    kept = []
    for before, part in pairwise(("", *parts)):
        # The 03 of 2024/03.csv is a month.
        within_year = re.fullmatch(r"\d\d", part) and re.fullmatch(rf"{_YEAR}(?:[-_]?\d\d)?|\d\d", before)
        undated, periods = re.subn(_PERIOD, "", part)
        rest = re.sub(r"([-_ .])[-_ .]+", r"\1", undated).strip("-_ .") if periods else part
        kept += [rest] if rest and not within_year else []
    return tuple(kept) or parts


def _disagree(tables: list[Table]) -> bool:
    """Whether two tables cover much the same time with other values, as two sensors would and two exports not."""
    series = defaultdict(list)
    for table in tables if len(tables) > 1 else []:
        for values in table.values:
            if len(rows := values.rows.drop_nulls("value").sort("time")):
                series[values.variable].append(rows)
    for frames in series.values():
        for first, second in pairwise(sorted(frames, key=lambda rows: rows["time"][len(rows) // 2])):
            start, stop = max(first["time"][0], second["time"][0]), min(first["time"][-1], second["time"][-1])
            if start < stop:
                mine, theirs = (rows.filter(pl.col("time").is_between(start, stop)) for rows in (first, second))
                shared = min(len(mine), len(theirs))
                same = len(mine.join(theirs, on=["time", "value"], how="semi"))
                if shared > 0.5 * min(len(first), len(second)) and same < 0.5 * shared:
                    return True
    return False


def _shortest_names(identities: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """The last part of each, with as many folders before it as set it apart."""
    rivals = defaultdict(list)
    for parts in identities:
        rivals[parts[-1]].append(parts)
    names: dict[tuple[str, ...], str] = {}
    for group in rivals.values():
        depth = 1
        while len({parts[-depth:] for parts in group}) < len(group):
            depth += 1
        # A name that is not valid UTF-8 on disk cannot go into a table as it is.
        names |= {parts: "/".join(parts[-depth:]).encode(errors="replace").decode() for parts in group}
    # macOS spells the accents in a file's name apart from their letters.
    return dict(
        zip(names, as_names(pl.Series(list(names.values()), dtype=pl.String)).fill_null(FRAME_STATION), strict=True)
    )
