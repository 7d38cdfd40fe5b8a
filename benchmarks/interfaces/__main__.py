"""Time every command, Python function and HTTP route, and print the results beside their targets.

A case is named INPUT/CASE, as in beijing/forecast. One whose result is stored is not run again.
"""

import argparse
import sys
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from . import cases, tables
from .running import Run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute(), help="the folder that holds the data sets")
    parser.add_argument("--only", nargs="*", metavar="PATTERN", help="as in 'sensor/*' '*/train'; '*' is every case")
    parser.add_argument("--again", action="store_true", help="run these even if they are stored")
    parser.add_argument("--peers", type=lambda text: Path(text).absolute(), default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    run = Run(arguments.data, cases.every(arguments.data, arguments.peers))

    def is_chosen(name):
        if arguments.only is None:
            return cases.is_usual(*name.split("/"))
        return any(fnmatch(name, pattern) for pattern in arguments.only)

    # The targets' cases go first, so a run that is stopped early still has them.
    with suppress(KeyboardInterrupt):
        for name in sorted(filter(is_chosen, run.cases), key=lambda name: name not in tables.TARGETED):
            run.result(name, arguments.again)
    print(*tables.lines(run.stored()), sep="\n")
    sys.exit("\n".join(f"{name} failed, as {cause}" for name, cause in run.failures.items()) or None)


if __name__ == "__main__":
    main()
