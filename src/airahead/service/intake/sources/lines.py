"""One message or row a line, from a serial port or standard input."""

import logging
import os
from collections.abc import Callable

from airahead.service.intake.intake import Intake
from airahead.service.intake.parcels import Delivery
from airahead.service.intake.payloads.rows import Header, is_row
from airahead.service.intake.settings import Serial
from airahead.service.store.database import Unwritable

log = logging.getLogger(__name__)

_LONGEST_LINE, _LONGEST_ROW = 65_536, 2000
_PAUSE_SECONDS = 1
_NO_HEADER = "no header fits this row. Reset the board so that it prints one, or set header under [[serial]]."


def read_lines(settings: Serial, intake: Intake) -> None:
    """Until the service stops, or standard input ends. A port that is unplugged is opened again."""
    if settings.port == "-":
        # Unbuffered, as a thread that waits inside sys.stdin makes the interpreter's exit fail.
        _take(lambda: os.read(0, _LONGEST_LINE) or None, settings, intake)
        return
    import serial

    fault = None
    while not intake.service.stopping.is_set():
        try:
            with serial.Serial(settings.port, settings.baud, timeout=0.5, exclusive=True) as port:
                fault = None
                _take(lambda: bytes(port.read(port.in_waiting or 1)), settings, intake)
        except (OSError, ValueError) as error:
            if fault != str(error):
                log.warning("%s cannot be read, and is tried again: %s", settings.port, error)
            fault = str(error)
            intake.service.stopping.wait(_PAUSE_SECONDS)


def _take(read: Callable[[], bytes | None], settings: Serial, intake: Intake) -> None:
    """`read` gives None at the end."""
    stopping, rest, reader = intake.service.stopping, b"", _LineReader(settings, intake)
    while not stopping.is_set():
        chunk = read()
        *lines, rest = (rest + (b"\n" if chunk is None else chunk)).replace(b"\r", b"\n").split(b"\n")
        if len(rest) > _LONGEST_LINE:
            lines, rest = [*lines, rest], b""
        deliveries = [delivery for line in lines if (delivery := reader.delivery(line))]
        while deliveries and not stopping.is_set():
            try:
                intake.take(deliveries)
                break
            except Unwritable:
                stopping.wait(_PAUSE_SECONDS)
        if chunk is None:
            return


class _LineReader:
    """For one opening of a port, since another board, or another sketch, may be there the next time."""

    def __init__(self, settings: Serial, intake: Intake) -> None:
        self._settings, self._intake = settings, intake
        self._source = "standard input" if settings.port == "-" else settings.port
        self._columns = intake.rules.columns(intake.service.station_called(settings.station))
        self._header = Header.of(settings.header, self._columns) if settings.header else None
        self._may_be_cut = settings.port != "-"

    def delivery(self, line: bytes) -> Delivery | None:
        is_cut, self._may_be_cut = self._may_be_cut, False
        text = line.decode("utf-8-sig", "replace").strip() if len(line) <= _LONGEST_ROW else ""
        if header := Header.of(text, self._columns):
            self._header = header
        # A row that has lost the first digits of its first number still looks whole.
        if header or not line.strip() or (is_cut and is_row(text)):
            return None
        delivery = Delivery(self._source, line, self._intake.now(), self._settings.station)
        if is_row(text):
            delivery.message = self._header.message(text) if self._header else None
            delivery.fault = None if delivery.message else _NO_HEADER
        return delivery
