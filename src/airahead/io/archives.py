"""The files inside gz, xz, bz2, zip and tar archives, unpacked in memory and within a limit."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import IO, Any

from airahead.errors import InputError
from airahead.io.documents import is_json_lines
from airahead.io.notes import Notes

MAX_BYTES = 4 * 2**30
"""For one file, and for all that comes out of one archive."""
MAX_GROWTH = 250
"""Readings shrink some tens of times when packed. More than this would fill the memory for nothing."""
ANY_GROWTH_BYTES = 2**28
MAX_DEPTH = 4
ARCHIVE_SUFFIXES = (".gz", ".xz", ".bz2", ".zip", ".tar", ".tgz")

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh\d(?:1AY&SY|\x17rE8P)": bz2.open,
}
# RuntimeError is how zipfile reports a password or an unknown method.
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


class Unpacker:
    """Reads one file from disk and whatever is packed in it. Archives are known by their content, not their name."""

    def __init__(self, path: PurePath, size: int, wanted: Callable[[PurePath], bool], notes: Notes) -> None:
        """`size` is that of the file on disk, or 0 for a pipe."""
        self._wanted, self._notes = wanted, notes
        if size > MAX_BYTES:
            raise InputError(f"{path}: more than {MAX_BYTES:,} bytes. Split it into smaller files.")
        self._limit = min(MAX_BYTES, max(ANY_GROWTH_BYTES, MAX_GROWTH * size)) if size else MAX_BYTES
        self._left = self._limit

    def files(self, path: PurePath, stream: IO[bytes], depth: int = 0) -> Iterator[tuple[PurePath, bytes]]:
        """Each plain file, under `path` for a compressed one and under `path/member` for an archive's member."""
        try:
            if depth > MAX_DEPTH:
                raise InputError(f"{path}: archives are nested more than {MAX_DEPTH} deep. Unpack it first.")
            content = self._content(path, stream)
            opener = next((opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, content)), None)
            if opener:
                yield from self.files(path, opener(io.BytesIO(content)), depth + 1)
            elif (members := _members(content)) is not None:
                for name, open_member in members:
                    member = path.joinpath(*(part for part in re.split(r"[/\\]", name) if part != ".."))
                    if self._wanted(PurePath(name)):
                        yield from self.files(member, open_member(), depth + 1)
            else:
                if content.startswith(b"PK\x03\x04"):
                    self._spend(path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
                yield path, content
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path}: this archive is damaged, cut short or locked ({error}). Copy it again, or unpack it first."
            ) from None

    def _content(self, path: PurePath, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        # Unlike `read`, `read1` hands over all that came before a cut.
        read = stream.read1 if isinstance(stream, gzip.GzipFile) else stream.read
        try:
            while chunk := read(2**23):
                self._spend(path, len(chunk))
                if content.tell():
                    content.write(chunk)
                else:
                    content = io.BytesIO(chunk)  # Which, unlike a write, makes no copy.
                    content.seek(len(chunk))
        except EOFError:
            # A log is cut short whenever its logger is stopped. Any other file has lost something.
            if not (isinstance(stream, gzip.GzipFile) and is_json_lines(content.getvalue())):
                raise
            self._notes.add("Logs that were never closed, read as far as they go: {names}.", path.name)
        return content.getvalue()

    def _spend(self, path: PurePath, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(f"{path}: more than {self._limit:,} bytes once unpacked. Unpack it, or split it up.")


def is_unpacked_text(opening: bytes) -> bool:
    """Archives, workbooks and Parquet files all have a zero byte near their start, and UTF-8 has none."""
    return b"\0" not in opening and not any(re.match(magic, opening) for magic in _COMPRESSIONS)


def _members(content: bytes) -> list[tuple[str, Callable[[], Any]]] | None:
    """A zip or tar archive's regular files. A workbook is a zip too, but is not taken apart."""
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        zipped = zipfile.ZipFile(io.BytesIO(content))
        if {"[Content_Types].xml", "mimetype"} & set(zipped.namelist()):
            return None
        return [(file.filename, partial(zipped.open, file)) for file in zipped.infolist() if not file.is_dir()]
    if content[257:262] == b"ustar":
        tar = tarfile.TarFile(fileobj=io.BytesIO(content))
        files = [(file.name, partial(tar.extractfile, file)) for file in tar if file.isfile()]
        # tarfile takes a damaged or absent header for the end of the archive.
        if content[tar.offset : tar.offset + 512] != bytes(512):
            raise tarfile.ReadError("no end marker")
        return list(files)
    return None
