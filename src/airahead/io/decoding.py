"""Bytes in any supported encoding to plain UTF-8."""

import math

import numpy as np

from airahead.errors import InputError


def as_utf8(content: bytes, encoding: str | None) -> bytes:
    """UTF-8 with plain line ends, and without the padding that loggers leave after a power cut."""
    try:
        if encoding or not content.isascii() or b"\0" in content:
            content = content.decode(encoding or _detected(content)).encode()
    except UnicodeError:
        raise InputError(
            f"not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is a CSV file, name its encoding with --encoding; otherwise export it as CSV or Parquet."
        ) from None
    if b"\r" in content:
        # One byte is taken out many times faster than two are replaced.
        bare, crlf = content.replace(b"\r", b""), np.frombuffer(b"\r\n", np.uint16)
        pairs = (np.frombuffer(content, np.uint16, (len(content) - at) // 2, at) for at in (0, 1))
        if sum(np.count_nonzero(pair == crlf) for pair in pairs) == len(content) - len(bare):
            content = bare
    # Files joined end to end have a byte-order mark at each joint.
    litter = ("\ufeff".encode(), b"\0", b"\x1a")
    for old, new in ((b"\r\r\n", b"\n"), (b"\r\n", b"\n"), (b"\r", b"\n"), *((old, b"") for old in litter)):
        if old[:1] in content:
            content = content.replace(old, new)
    return content


def _detected(content: bytes) -> str:
    from charset_normalizer import from_bytes  # Slow to import, and only text needs it.

    matches = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise UnicodeError
    # The library ranks by likeness to prose, which puts cp1252 first for a table with a UTF-8 minus sign in it.
    return min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset).encoding
