"""What a provider's format can declare, and how a sheet is told to be in one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, replace
from datetime import timedelta
from typing import Any, Literal

import polars as pl

from airahead.io.cells import Sheet, as_names
from airahead.io.clocks import has_clock, time_cells
from airahead.io.coding import encoded
from airahead.io.layout import find_layout
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.spellings import spelled_variable
from airahead.records import record

Kind = Literal["outdoor", "indoor"]
FLAGGED = "that are flagged as not measured"


@record
class Request:
    """What was asked of the table that is being read."""

    options: ReadOptions
    station: str | None
    file: str
    notes: Notes
    weather: bool


@record(eq=False)
class Flag:
    """The rows in which the values of some columns, `a|b|c`, are not measurements."""

    columns: str
    rows: pl.Expr
    reason: str = FLAGGED


@record(eq=False)
class Format:
    """What a file with all the `signature` columns leaves unsaid. The user's own options win."""

    name: str
    signature: tuple[str, ...]
    """Headers, in any case and punctuation, with or without their unit. `a|b` is either."""
    options: ReadOptions = field(default_factory=ReadOptions)
    date_order: Literal["dmy", "mdy"] | None = None
    """For dates that cannot tell. Those that a spreadsheet has rewritten may show another order, which wins."""
    mark: str | None = None
    """A pattern that the title or the header must hold, where the signature alone could be anyone's."""
    headless: str | None = None
    """For files with no header, the pattern of a row's cells joined by `|`. The signature is then the header."""
    renames: Mapping[str, str] = field(default_factory=dict)
    """For headers that mislead, from `a|b` to a name without a unit."""
    picks: Mapping[str, str] = field(default_factory=dict)
    """From a role or a variable to the headers that may hold it, `best|next`. Only the best one present is read."""
    closed: bool = False
    """Columns that are neither picked nor in the glossary are diagnostics, and are not read."""
    derived: Mapping[str, pl.Expr] = field(default_factory=dict)
    """Columns that are computed from others, where those are present."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """From a pattern to the variable that it means in the variable column. The first that fits counts."""
    flags: tuple[Flag, ...] = ()
    ranks: tuple[pl.Expr, ...] = ()
    """Of the rows with a value for one station, variable and time, the lowest by these in turn is read."""
    holds: bool = False
    """Only changes are logged."""
    utc_offset: pl.Expr | None = None
    """Hours. If all rows agree and nothing else gives a local clock, it is this standard time."""
    sums: tuple[str, ...] = ()
    """The variables that cover the step before their stamp, where the others are instants."""
    modelled: bool = False
    """Its pollutants are a model's output."""
    stations: str | None = None
    """A pattern that most station names match, where the columns alone could be anyone's."""
    station_columns: bool = False
    """Each station has a column of its own."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """From such a column to the station's name in the provider's other files."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """From a word in the file's name to the variable that those columns hold."""
    station_in_name: str | None = None
    """A pattern whose group finds the station in the file's name."""
    station_in_title: str | None = None
    """The name that the station stands beside in the title."""
    town: str | None = None
    """A pattern that is cut from that station, unless only this tells it from another."""
    kind: Kind | pl.Expr | None = None
    ending: timedelta | None = None
    """Each stamp ends an interval of this length."""
    excerpt: Callable[[bytes], bytes] | None = None
    """Cuts the table out of a text file that holds several, and leaves any other file as it is."""
    reshape: Callable[[Sheet, Request], Sheet] | None = None
    """For what no declaration can say. It comes before all the rest."""
    daily: bytes | None = None
    """If it comes as a small file for each day or hour, which names its stations: the pattern that these start with."""
    live: bool = False
    """A device also sends it as single messages, which have no time."""
    caution: str = ""

    def completing(self, options: ReadOptions) -> ReadOptions:
        """The user's options, with this format's wherever they say nothing."""
        defaults = vars(ReadOptions())
        given: dict[str, Any] = {
            name: _joined(value, getattr(self.options, name)) if isinstance(value, Mapping) else value
            for name, value in vars(options).items()
            if name == "stations" or value != defaults[name]
        }
        return replace(self.options, **given)


GENERAL = Format("", ())


def recognised(sheet: Sheet, formats: Iterable[Format]) -> Format:
    """The first format that fits, or else GENERAL."""
    signed = (known for known in formats if all(sheet.find(names) is not None for names in known.signature))
    return next((known for known in signed if _fits(known, sheet)), GENERAL)


def _fits(known: Format, sheet: Sheet) -> bool:
    headers = " ".join(column.name for column in sheet.columns)
    if known.mark and not re.search(known.mark, f"{sheet.title_text}\n{headers}", re.IGNORECASE):
        return False
    if not known.ending and known.stations is None:
        return True
    layout = find_layout(sheet, known.options.columns)
    if known.ending and not layout.has("hour") and not ((times := time_cells(layout)) and has_clock(times[0])):
        return False
    if known.stations is None:
        return True
    if known.station_columns:
        names = [column.name for column in layout.all("measured")]
    else:
        names = (
            []
            if (cells := layout.one("station")) is None
            else list(filter(None, as_names(encoded(cells)[0]).to_list()))
        )
    return 2 * sum(bool(re.fullmatch(known.stations, name, re.IGNORECASE)) for name in names) >= max(1, len(names))


def _joined(given: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    taken = {spelled_variable(name)[0].casefold() for name in given}
    return {**given, **{name: own[name] for name in own if spelled_variable(name)[0].casefold() not in taken}}
