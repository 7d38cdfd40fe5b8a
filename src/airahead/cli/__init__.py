"""The command line: arguments in, text out."""

import atexit
import gc
import io
import os
import sys

from airahead.cli.commands import app
from airahead.cli.plain import narrowed
from airahead.cli.terminal import printable
from airahead.errors import InputError

_OBJECTS_BEFORE_A_COLLECTION, _OBJECTS_BETWEEN_COLLECTIONS = 200_000, 50_000


def program() -> None:
    """`main` in a process of its own, which ends as quickly as it can."""
    atexit.register(_leave)
    try:
        main()
    except BaseException as end:
        if not isinstance(end, SystemExit) or end.code:
            atexit.unregister(_leave)
        raise


def main() -> None:
    # Importing makes many objects and no garbage.
    gc.set_threshold(_OBJECTS_BEFORE_A_COLLECTION)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    # The linear algebra runs on one thread anyway, and idle ones spin for a while after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console has µ and ³.
    try:
        narrowed(app, sys.argv[1] if sys.argv[1:] else None)(prog_name="airahead")
    except InputError as error:
        print(f"airahead: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)


def _leave() -> None:
    """Once threads have ended and libraries have cleaned up, the system frees the rest faster than Python would."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(0)
