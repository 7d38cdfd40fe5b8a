"""PurpleAir's older downloads have a file for each channel. Side by side in one table, the two check each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

import polars as pl

from airahead.io.cells import Sheet, as_text, naming
from airahead.io.notes import Notes
from airahead.io.sheets import load_sheet
from airahead.io.sources import Source
from airahead.io.spellings import plain
from airahead.io.stamps import parse_stamps

_FILE = re.compile(
    r"(?P<sensor>.+?) (?:\((?:outside|inside)\)|(?P<b>B \(undefined\)))(?P<rest>.* Primary(?: \d+_minute)?)"
)
_STAMP = "created_at"
_TOGETHER = timedelta(minutes=1)
"""A sensor sends its channels one after the other, every 80 or 120 seconds."""


def with_channels_paired(sources: Iterable[Source], notes: Notes) -> Iterator[Source]:
    """All of a sensor's files with one averaging period become one source. Any other source stays as it is."""
    sensors = defaultdict[tuple[str, str], tuple[list[Source], list[Source]]](lambda: ([], []))
    for source in sources:
        if source.path and (named := _FILE.match(source.path.name)):
            sensors[named["sensor"], named["rest"]][bool(named["b"])].append(source)
        else:
            yield source
    for (sensor, _), (first, second) in sensors.items():
        sheets = {source: load_sheet(source, notes) for source in first + second} if first and second else {}
        if not sheets or any(sheet.find(_STAMP) is None for sheet in sheets.values()):
            yield from first + second
            continue
        a, b = (pl.concat([_rows(one, sheets[one]) for one in files], how="diagonal") for files in (first, second))
        notes.add("Channels A and B are joined from their files: {names}.", sensor)
        yield replace(first[0], content=_side_by_side(a, b))


def _rows(source: Source, sheet: Sheet) -> pl.DataFrame:
    """The cells as text, and each row's `instant`."""
    rows = pl.DataFrame(
        {_STAMP if plain(cells.name) == plain(_STAMP) else cells.name: as_text(cells) for cells in sheet.columns}
    )
    with naming(source.name):
        return rows.with_columns(instant=parse_stamps(rows[_STAMP], source.options.date_order)["time"])


def _side_by_side(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    """Each of A's rows with the nearest of B's, and then those of B that A has no row for."""
    particles = {name: re.sub(r"(?i)(_ug/m3)?$", r"_b\1", name, count=1) for name in b.columns if name[:2] == "PM"}
    b = b.select(name for name in b.columns if name in (_STAMP, "instant", *particles) or name not in a.columns)
    b = b.rename(particles)

    def nearest(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        timed = others.drop_nulls("instant").sort("instant")
        return rows.sort("instant").join_asof(timed, on="instant", strategy="nearest", tolerance=_TOGETHER)

    lone = nearest(b, a.select("instant", paired=True)).filter(pl.col("paired").is_null()).drop("paired")
    return pl.concat([nearest(a, b.drop(_STAMP)), lone], how="diagonal").drop("instant")
