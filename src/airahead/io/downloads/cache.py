"""Replies kept on disk, from which an interrupted download resumes."""

import gzip
import hashlib
import os
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airahead.atomic import replacing
from airahead.errors import InputError
from airahead.records import record

_CHANGING_KEPT = timedelta(minutes=10)
_SETTLING = timedelta(days=7)
_SETTLED_KEPT = timedelta(days=30)


@record
class Reply:
    content: bytes
    fetched: datetime


class Cache:
    """A reply about hours that were a week old when it came is kept for a month; any other, for ten minutes."""

    def __init__(self) -> None:
        usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "airahead")
        self.folder = Path(os.path.expanduser(os.environ.get("AIRAHEAD_CACHE_DIR") or usual), "replies")  # noqa: PTH111 - Path.expanduser raises without a home
        self.unwritable = False

    def get(self, url: str, until: datetime | None) -> Reply | None:
        """`until` is the end of the time that the reply is about."""
        with suppress(OSError, EOFError, zlib.error), gzip.open(self._path(url)) as file:
            content = file.read()
            fetched = datetime.fromtimestamp(file.mtime or 0, UTC)
            kept = _SETTLED_KEPT if until and fetched - until > _SETTLING else _CHANGING_KEPT
            if timedelta(0) <= datetime.now(UTC) - fetched < kept:
                return Reply(content, fetched)
        return None

    def put(self, url: str, reply: Reply) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(url)) as scratch:
                scratch.write_bytes(gzip.compress(reply.content, 1, mtime=reply.fetched.timestamp()))
        except (OSError, InputError):
            self.unwritable = True

    def prune(self) -> None:
        oldest = (datetime.now(UTC) - _SETTLED_KEPT).timestamp()
        for path in self.folder.glob("*.reply.gz"):
            with suppress(OSError):
                if path.stat().st_mtime < oldest:
                    path.unlink()

    def _path(self, url: str) -> Path:
        return self.folder / f"{hashlib.sha256(url.encode()).hexdigest()}.reply.gz"
