"""One process's time and memory. This needs Linux."""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

_RUNS, _ENOUGH_SECONDS = 7, 2.5
_PARTS = Path("parts.json")
_BAD_INPUT = 2


class Failure(Exception):
    pass


def report(parts):
    """From within a timed process: the seconds that its parts took."""
    _PARTS.write_text(json.dumps(parts))


def measure(command, folder, variables, store=None):
    """The quickest of several runs, if they are short. Each begins with a fresh copy of the `store`."""
    runs = []
    while len(runs) < _RUNS and sum(run["seconds"] for run in runs) < _ENOUGH_SECONDS:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if store:
            shutil.copytree(folder / store, folder / "state")
        if "refused" in (run := _run(command, folder, variables)):
            return run
        runs.append(run)
    return min(runs, key=lambda run: run["seconds"])


def _run(command, folder, variables):
    environment = os.environ | variables
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode compiled.
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.getenv("PYTHONPATH")]))
    sizes, ended = [], Event()

    def watch():
        while not ended.wait(0.25):
            sizes.append(_resident(process.pid))

    with (folder / "log").open("w") as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        Thread(target=watch).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    if process.returncode and (refusal := _refusal(process.returncode, (folder / "log").read_text())):
        return {"refused": refusal}
    if process.returncode:
        raise Failure(f"it ended with status {process.returncode}: see {folder / 'log'}")
    return {
        "seconds": seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": max(usage.ru_maxrss * 1024, *sizes, 0) / 1e6,
        "parts": json.loads((folder / _PARTS).read_text()) if (folder / _PARTS).exists() else {},
    }


def _refusal(status, log):
    """airahead's own message, from a command or from a function."""
    opening = "airahead: " if status == _BAD_INPUT else "airahead.errors.InputError: "
    return next((line.removeprefix(opening) for line in log.splitlines() if line.startswith(opening)), None)


def _resident(pid):
    """Bytes, with those of its workers. The kernel's own peak is that of the largest process alone."""
    with suppress(OSError):
        folder = Path("/proc", str(pid))
        children = [child for file in folder.glob("task/*/children") for child in file.read_text().split()]
        return int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") + sum(
            map(_resident, children)
        )
    return 0
