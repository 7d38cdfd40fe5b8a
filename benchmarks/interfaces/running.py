"""Runs each case after those whose files it reads, and keeps the results."""

import json
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

from .inputs import FOLDER, inputs
from .measuring import Failure, measure
from .tables import spelled

_BENCHMARKS = Path(__file__).parents[1]


class Run:
    def __init__(self, data, cases):
        self.data, self.cases, self.failures = data, cases, {}
        self._fresh = set()

    def stored(self):
        return {name: json.loads(_path(name).read_text()) for name in self.cases if _path(name).exists()}

    def result(self, name, again=False):
        """None if it failed. A failure is not stored, so the next run tries it again."""
        if name not in self.failures and (not _path(name).exists() or (again and name not in self._fresh)):
            _path(name).unlink(missing_ok=True)
            try:
                result = self._measured(name)
            except Failure as failure:
                self.failures[name] = str(failure)
                print(f"{name}: failed, as {failure}", file=sys.stderr)
            else:
                _path(name).write_text(json.dumps(result))
                self._fresh.add(name)
                print(f"{name}: {spelled(result)}", file=sys.stderr)
        return None if name in self.failures else json.loads(_path(name).read_text())

    def _measured(self, name):
        case, group = self.cases[name], name.partition("/")[0]
        if given := inputs(self.data).get(group):
            _simulate(given)
        for needed in case.needs:
            if (result := self.result(f"{group}/{needed}")) is None:
                raise Failure(f"{needed} did")
            if "refused" in result:
                return {"refused": f"It needs `{needed}`."}
        with _stand_ins(self.data) if case.downloads else nullcontext({}) as environment:
            return measure(case.command, FOLDER / name, environment, case.changes)


def _path(name):
    return FOLDER / f"{name}.json"


# These two work in processes of their own, since a child's peak memory starts from its parent's.
def _simulate(given):
    if given.simulation and not Path(given.options["stations"]).exists():
        command = [sys.executable, "-m", "interfaces.simulating", given.paths[0].parent, *map(str, given.simulation)]
        subprocess.run(command, check=True, cwd=_BENCHMARKS)


@contextmanager
def _stand_ins(data):
    command = [sys.executable, "-m", "interfaces.stand_ins", data]
    with subprocess.Popen(command, cwd=_BENCHMARKS, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline())
