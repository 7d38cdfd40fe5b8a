"""Time every command, Python function and HTTP route, and print the results beside their targets.

A case is named INPUT/CASE, as in beijing/forecast. One whose result is stored is not run again.
"""

import argparse
import json
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from . import cases, tables
from .inputs import FOLDER, inputs
from .measuring import measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute(), help="the folder that holds the data sets")
    parser.add_argument("--only", nargs="*", default=["*"], metavar="PATTERN", help="as in 'sensor/*' '*/train'")
    parser.add_argument("--again", action="store_true", help="run these even if they are stored")
    parser.add_argument("--peers", type=lambda text: Path(text).absolute(), default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    given = inputs(arguments.data)
    groups = {
        "general": cases.general(arguments.data),
        "race": cases.races(arguments.data, arguments.peers),
        **{name: cases.on(one) for name, one in given.items()},
    }

    def run(group, name, again=False):
        case, path = groups[group][name], _result(group, name)
        if path.exists() and not again:
            return
        if group in given:
            _simulate(given[group])
        for needed in case.needs:
            run(group, needed)
        result = measure(case.command, path.with_suffix(""))
        path.write_text(json.dumps(result))
        print(f"{group}/{name}: {tables.spelled(result)}", file=sys.stderr)

    names, failures = [(group, name) for group in groups for name in groups[group]], []
    for group, name in names:
        if any(fnmatch(f"{group}/{name}", pattern) for pattern in arguments.only):
            try:
                run(group, name, arguments.again)
            except RuntimeError as error:
                failures.append(f"{group}/{name} failed, as {error}")
    stored = {name: json.loads(_result(*name).read_text()) for name in names if _result(*name).exists()}
    print(*tables.lines(stored), sep="\n")
    sys.exit("\n".join(failures) or None)


def _result(group, name):
    return FOLDER / group / f"{name}.json"


def _simulate(given):
    # In a process of its own, since a child's peak memory starts from its parent's.
    if given.simulation and not Path(given.options["stations"]).exists():
        command = [sys.executable, "-m", "interfaces.simulating", given.paths[0].parent, *map(str, given.simulation)]
        subprocess.run(command, check=True, cwd=Path(__file__).parents[1])


if __name__ == "__main__":
    main()
