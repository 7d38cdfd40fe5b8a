import re
import sys
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from interfaces import cases, routes, running, tables
from typer.main import get_command

import airahead
from airahead.cli import app
from airahead.service.assembly import assemble
from airahead.service.clock import Clock
from airahead.service.config import checked_config

CASES = cases.every(Path("/here/../data"), "/here/../peers/python")
USUAL = [case.command for name, case in CASES.items() if cases.is_usual(*name.split("/"))]


def commands(group, words=()):
    for name, command in group.commands.items():
        yield from commands(command, (*words, name)) if hasattr(command, "commands") else [(*words, name)]


def test_every_command_is_timed():
    timed = {tuple(words[1:end]) for words in USUAL if words[0] == cases.AIRAHEAD for end in (2, 3)}
    assert ("serve", "rollback") in (known := set(commands(get_command(app))))
    assert known - timed == set()


def test_every_function_is_timed():
    programs = " ".join(case.command[2] for case in CASES.values() if case.command[1] == "-c")
    assert set(re.findall(r"airahead\.(\w+)\(", programs)) == {name for name in airahead.__all__ if name.islower()}


def test_every_route_is_timed(tmp_path):
    assembly = assemble(checked_config({"state": str(tmp_path)}), Clock())
    assembly.service.database.close()
    served = {f"{verb} {route.path}" for route in iter_route_contexts(assembly.app.routes) for verb in route.methods}
    assert served == set(routes.ROUTES)


def test_targets_and_cases_name_cases_that_exist():
    needed = {f"{name.partition('/')[0]}/{other}" for name, case in CASES.items() for other in case.needs}
    assert {"race/first-NHITS", "logs/http", "logs/export-onnx"} <= needed
    assert CASES["logs/python-load"].needs == ["train"]
    assert (needed | tables.TARGETED) - CASES.keys() == set()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_refusal_is_a_result_and_a_failure_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "FOLDER", tmp_path)
    made = {
        "general/refused": cases.Case([sys.executable, "-m", "airahead", "serve", "link"]),
        "general/after-refused": cases.Case(["true", "../refused/state"]),
        "general/failed": cases.Case(["sh", "-c", f"echo >> {tmp_path}/tries; exit 2"]),
        "general/after-failed": cases.Case(["true", "../failed/state"]),
    }
    run = running.Run(tmp_path, made)
    for name in made:
        run.result(name)
    assert list(run.failures) == ["general/failed", "general/after-failed"]
    assert (tmp_path / "tries").read_text() == "\n"
    printed = list(tables.lines(run.stored()))
    assert "| `refused` | refused |" in printed
    assert "holds no store" in printed[-2]
    assert printed[-1] == "- `general/after-refused` is refused: It needs `refused`."
