"""The SQLite file: durable transactions, readers beside the writer, and each part's schema version."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from airahead.errors import InputError

log = logging.getLogger(__name__)

FILE_NAME = "airahead.sqlite"
_DISK_FAULTS = {
    getattr(sqlite3, f"SQLITE_{name}") for name in ["BUSY", "CANTOPEN", "CORRUPT", "FULL", "IOERR", "READONLY"]
}
_ROWS_AT_ONCE = (1024, 128, 16, 4, 1)


class Unwritable(InputError):
    """The disk is full or failing. Nothing of the transaction was kept, and it may be tried again."""


class Database:
    """Safe to use from any thread, and to open from a second process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        """Held by whoever writes. Hold it for longer to keep something in memory in step with the file."""
        self.fault: str | None = None
        """Why the last write failed, if it did."""
        self._readers = SimpleQueue[sqlite3.Connection]()
        try:
            # Closing any descriptor of an open store would drop this process's locks on it.
            if not path.exists():
                path.touch(0o600)
            self._writer = self._connect()
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute("PRAGMA synchronous = FULL")
            self._writer.execute("PRAGMA journal_size_limit = 8000000")
            self._writer.execute(
                "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)"
            )
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"{path}: cannot be opened as a store ({error}).") from None
        self.migrate("database", ["CREATE TABLE settings (name TEXT PRIMARY KEY, value)"])

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)

    def migrate(self, part: str, steps: Sequence[str]) -> None:
        """Bring one part's tables up to date. Each step is SQL statements; a released step is never changed."""
        ((version,),) = self.query("SELECT coalesce(max(version), 0) FROM versions WHERE part = ?", part)
        if version > len(steps):
            raise InputError(f"{self.path}: a newer airahead wrote this store. Upgrade, or restore a backup.")
        if version < len(steps):
            with self.writing() as connection:
                for statement in ";".join(steps[version:]).split(";"):
                    connection.execute(statement)
                connection.execute("REPLACE INTO versions VALUES (?, ?)", (part, len(steps)))

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends. Raises Unwritable."""
        with self.lock:
            changes = self._writer.total_changes
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                with self._writer:
                    yield self._writer
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DISK_FAULTS:
                    raise
                if not self.fault:
                    log.error("The store cannot be written: %s. Readings are not acknowledged meanwhile.", error)
                self.fault = f"The store cannot be written: {error}."
                raise Unwritable(self.fault) from error
            if self._writer.total_changes != changes:
                self.fault = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that does not wait for the writer."""
        try:
            connection = self._readers.get_nowait()
        except Empty:
            connection = self._connect()
            connection.execute("PRAGMA query_only = ON")
            connection.execute("PRAGMA cache_size = -256")  # kB: there may be many of these, and the system caches too.
        try:
            yield connection
        finally:
            self._readers.put(connection)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(sql, parameters).fetchall()

    def outside_writes(self) -> int:
        """A number that changes when another process has written."""
        with self.lock:
            return int(self._writer.execute("PRAGMA data_version").fetchone()[0])

    def setting(self, name: str) -> Any:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return found[0][0] if found else None

    def close(self) -> None:
        with self.lock:
            while not self._readers.empty():
                self._readers.get().close()
            self._writer.close()


def insert_rows(
    connection: sqlite3.Connection, statement: str, rows: Sequence[Sequence[object]], ending: str = ""
) -> None:
    """Run `statement`, such as "REPLACE INTO t", with these rows as its values.

    `executemany` gives up the interpreter lock for each row, and beside a busy thread waits 5 ms to get it back.
    """
    done = 0
    for size in _ROWS_AT_ONCE:
        while len(rows) - done >= size:
            marks = ",".join([f"({','.join('?' * len(rows[0]))})"] * size)
            connection.execute(
                f"{statement} VALUES {marks} {ending}", tuple(chain.from_iterable(rows[done : done + size]))
            )
            done += size
