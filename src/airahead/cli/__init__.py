"""The command line: arguments in, text out."""

import io
import sys

from airahead.cli.commands import app
from airahead.cli.terminal import printable
from airahead.errors import InputError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console has µ and ³.
    try:
        app(prog_name="airahead")
    except InputError as error:
        print(f"airahead: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
