"""Known layouts whose files leave something unsaid. A format is one entry here; the general reader does the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from airahead.io.cells import Sheet
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.spellings import plain


@dataclass(frozen=True)
class Format:
    """The options that a file with all the `signature` columns needs. The user's own options win."""

    name: str
    signature: tuple[str, ...]
    options: ReadOptions = field(default_factory=ReadOptions)


# OpenAQ stamps the end of each period, and nothing in its files says so.
FORMATS = (
    Format(
        "OpenAQ archive",
        ("location_id", "sensors_id", "datetime", "parameter", "units", "value"),
        ReadOptions(stamps="end"),
    ),
    Format(
        "OpenAQ explorer",
        ("location_id", "datetimeUtc", "datetimeLocal", "parameter", "unit", "value"),
        ReadOptions(stamps="end", columns={"location_name": "station"}),
    ),
)


def with_format(sheet: Sheet, options: ReadOptions, notes: Notes) -> ReadOptions:
    """`options`, completed by the format that the sheet is in, if any."""
    headers = {plain(column.name) for column in sheet.columns}
    known = next((known for known in FORMATS if headers.issuperset(map(plain, known.signature))), None)
    if known is None:
        return options
    notes.add("Recognised as {names}.", known.name)
    columns = {name: role for name, role in known.options.columns.items() if plain(name) in headers}
    own, defaults = replace(known.options, columns=columns), vars(ReadOptions())
    given: dict[str, Any] = {
        name: {**getattr(own, name), **value} if isinstance(value, Mapping) else value
        for name, value in vars(options).items()
        if name == "stations" or value != defaults[name]
    }
    return replace(own, **given)
