"""What the lines above a table's header, or else its file's name, say about it."""

import re
from itertools import pairwise

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES, describe
from airahead.io.cells import Sheet
from airahead.io.options import is_zone
from airahead.io.spellings import spelled_variable

_ZONE = r"(?P<zone>(?:UTC|GMT)(?: ?[+-](?:0?\d|1[0-4])(?::?[0-5]\d)?)?(?! ?[+-]\d|[\w/])|[A-Z][a-z]+/[\w/+-]+)"
# "Exported at 12:00 UTC" says nothing of the stamps.
_CLOCK = (
    r"(?i)(?:time.?zone|\btz\b|zeitzone|\btime(?:.?stamp)?s?\b|\ball data\b|\bzeiten\b)"
    rf"(?:\W+(?:is|are|all|given|shown|recorded|reported|in))*\W+{_ZONE}"
)
_ENDING = re.compile(r"(?i)\b(?:hour|time|period|interval).ending\b|\bend of (?:the |each )?(?:hour|period|interval)")


def stated_clock(sheet: Sheet) -> str | None:
    """The zone of the stamps, by its name or as `UTC+5:30`."""
    zones = {told["zone"] for line in sheet.title_text.splitlines() for told in re.finditer(_CLOCK, line)}
    zones = {zone for zone in zones if "/" not in zone or is_zone(zone)}
    return zones.pop() if len(zones) == 1 else None


def mentions_utc(sheet: Sheet) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(?:utc|gmt)(?![a-z])", sheet.title_text))


def says_ending(text: str) -> bool:
    """Whether the stamps are said to mark the ends of their intervals."""
    return bool(_ENDING.search(text))


def says_ppb(sheet: Sheet) -> bool:
    """Whether the title gives ppb as the unit, and no mass that a gas might be in."""
    title = sheet.title_text
    said = re.search(r"(?i)\b(?:units?|in)\W+ppbv?\b|[(\[]ppbv?[)\]]", title)
    return bool(said) and not re.search(r"(?i)[uµμ]g\W*m", title)


def subject(sheet: Sheet, file: str) -> str | None:
    """The one variable that the title or else the file's name speaks of, with the title's unit, as a header."""
    stem = re.sub(r"(?:\.[A-Za-z]+)+$", "", file)
    # In prose, "no" and "co" are words.
    for place in (re.sub(r"\b(?:[Nn]o|[Cc]o)\b(?!\d)", "", sheet.title_text), re.sub(r"(?:19|20)\d\d", " ", stem)):
        words = re.findall(r"(?i)pm[ _-]?(?:2[._,]?5|10|1)(?!\d)|[^\W_]+", place)
        phrases = [*words, *map(" ".join, pairwise(words))]
        named = {phrase: spelled_variable(phrase)[0] for phrase in (*phrases, place.strip("-_ "))}
        found = {name for name in named.values() if describe(name).is_concentration}
        found = found or {name for phrase, name in named.items() if name in VARIABLES and len(phrase) > 3}
        if len(found) == 1:
            (variable,) = found
            tokens = re.findall(r"[^\s,;:()\[\]]{2,}", sheet.title_text)
            unit = next((token for token in tokens if token not in ("in", "of") and find_unit(token, variable)), None)
            return f"{variable} ({unit})" if unit else variable
    return None
