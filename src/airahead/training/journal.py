"""A search's finished work on disk: a line of JSON for what it was made for, then one for each result.

Optuna's own journal would keep a killed run's lock and its half-written line, and knows only whole trials.
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from airahead.data.wording import listed
from airahead.errors import InputError

_KEY = "airahead tune"


class Journal:
    def __init__(self, file: BinaryIO | None = None) -> None:
        """Without a file, results last as long as this object."""
        self.results: dict[str, Any] = {}
        self._file = file

    @classmethod
    @contextmanager
    def opened(cls, path: Path | None, purpose: Mapping[str, Any]) -> Iterator["Journal"]:
        """`purpose` is all that decides a result, under the names that a refusal should give."""
        if path is None:
            yield cls()
            return
        try:
            file = path.open("a+b", buffering=0)
        except OSError as error:
            raise InputError(f"{path}: cannot be opened ({error.strerror}). Choose another -o.") from error
        with file:
            _claim(file, path)
            journal = cls(file)
            journal._resume(file, path, json.loads(json.dumps(purpose, default=str)))
            try:
                yield journal
            finally:
                if not journal.results:  # Or it would stand in the way of a corrected command.
                    file.close()
                    path.unlink(missing_ok=True)

    def record(self, key: str, result: Any) -> None:
        self._append([key, result])
        self.results[key] = result

    def _resume(self, file: BinaryIO, path: Path, purpose: dict[str, Any]) -> None:
        file.seek(0)
        *lines, torn = file.read().split(b"\n")
        way_out = "Choose another -o, or delete it to start afresh."
        if not lines and _line({_KEY: purpose}).startswith(torn):
            file.truncate(0)
            self._append({_KEY: purpose})
            return
        try:
            made_for = dict(json.loads(lines[0])[_KEY])
            self.results = dict(map(json.loads, lines[1:]))
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path}: damaged, or not the journal of a search. {way_out}") from None
        if other := [name for name in purpose | made_for if purpose.get(name) != made_for.get(name)]:
            raise InputError(f"{path}: the journal of another search, which differs in {listed(other)}. {way_out}")
        file.truncate(file.tell() - len(torn))

    def _append(self, entry: object) -> None:
        if self._file is None:
            return
        line = _line(entry)
        try:
            while line:
                line = line[self._file.write(line) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(
                f"{self._file.name}: cannot be written ({error.strerror}). Free some space and run the search again."
            ) from error


def _line(entry: object) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _claim(file: BinaryIO, path: Path) -> None:
    """The system lets go of this lock however the process ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path}: another search is writing to it. Wait for that, or choose another -o.") from None
        except OSError:
            pass  # Some network drives have no locks.
