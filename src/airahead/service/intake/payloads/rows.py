"""Rows of numbers under a header, as Arduino sketches print them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from airahead.data.variables import VARIABLES
from airahead.io.formats.bme680 import FORMATS
from airahead.io.layout import entry_for
from airahead.io.recognition import GENERAL, Format, Kind
from airahead.io.spellings import bare, spelled_role, spelled_variable
from airahead.service.intake.messages import Message
from airahead.service.intake.scalars import is_number

_LOGGED = next(known for known in FORMATS if known.name == "BSEC serial output")
_BSEC = replace(
    _LOGGED,
    labels={"^time": "ignore", "^(?:iaqacc|accuracy)": "accuracy"},  # Its time counts from the board's start.
    picks={**_LOGGED.picks, "temperature": f"comp temp|{_LOGGED.picks['temperature']}"},
)
_SEPARATORS = "\t;,"


@dataclass(frozen=True)
class Header:
    labels: tuple[str, ...]
    separator: str
    known: Format

    @classmethod
    def of(cls, line: str, columns: Mapping[str, str]) -> "Header | None":
        """Two of its cells must mean something, or a sketch's chatter could pass for one."""
        separator = next((one for one in _SEPARATORS if one in line), ",")
        labels = tuple(_cells(line, separator))
        meant = [
            label
            for label in labels
            if label and (entry_for(label, columns) or spelled_role(label) or spelled_variable(label)[0] in VARIABLES)
        ]
        if len(meant) < 2 or any(map(is_number, labels)) or re.search(r"^[{\[<]|[:=]", line):
            return None
        words = tuple(map(bare, labels))
        if all(not set(words).isdisjoint(map(bare, names.split("|"))) for names in _BSEC.signature):
            # Without their units: it says hPa, and most versions print Pa.
            return cls(words, separator, _BSEC)
        return cls(labels, separator, GENERAL)

    def message(self, line: str) -> Message | None:
        """None unless the line is one of its rows."""
        if not is_row(line) or len(cells := _cells(line, self.separator)) != len(self.labels):
            return None
        return Message(dict(zip(self.labels, cells, strict=True)), self.known, kind=self._kind)

    @property
    def _kind(self) -> Kind | None:
        return "indoor" if self.known is _BSEC else None


def is_row(line: str) -> bool:
    """Whatever its header is."""
    cells = re.split(f"[{_SEPARATORS}]", line)
    return len(cells) > 1 and not re.search(r"[{\[]|<=>", line) and any(map(is_number, cells))


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip(' "') for cell in line.split(separator)]
