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


def main() -> None:
    # Importing makes many objects and no garbage, and at the end the system frees them all.
    gc.set_threshold(_OBJECTS_BEFORE_A_COLLECTION)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    atexit.register(gc.freeze)
    # The linear algebra runs on one thread anyway, and idle ones spin for a while after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console has µ and ³.
    try:
        narrowed(app, sys.argv[1] if sys.argv[1:] else None)(prog_name="airahead")
    except InputError as error:
        print(f"airahead: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
