import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
import pytest

from airahead import InputError
from airahead.execution import Shared, executing
from airahead.execution.parcels import pack
from airahead.progress import silent

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def mapped(tasks, marker):
    """The caller's own first task lasts until `marker` says that a helper has had its turn."""
    with executing(jobs=2) as executor:
        return executor.map({"waiting": lambda _: wait_until(marker), **tasks}, "Working", silent)


def test_a_small_job_starts_no_process(monkeypatch):
    monkeypatch.setattr("airahead.execution.local._PATIENCE_SECONDS", 60)
    shares, began = [], time.monotonic()
    with executing(jobs=4) as executor:
        tasks = {number: lambda _: os.getpid() for number in range(4)}
        results = executor.map(tasks, "Working", lambda stage, done: shares.append(done))
    assert set(results.values()) == {os.getpid()}
    assert shares == [0, 0.25, 0.5, 0.75, 1]
    assert time.monotonic() - began < 60


def test_a_helper_gets_shared_data_once_and_may_print(tmp_path):
    class Counted(Shared):
        def __setstate__(self, state):
            with (tmp_path / "arrivals").open("a") as file:
                file.write("x")

    data = Counted()
    data.size = 1

    def task(number, _):
        print("Not a reply.", data, flush=True)
        (tmp_path / str(number)).touch()
        return number, os.getpid()

    results = mapped({number: partial(task, number) for number in range(3)}, (tmp_path / "2").exists)
    assert [results[number][0] for number in range(3)] == [0, 1, 2]
    assert results[0][1] != os.getpid()
    assert (tmp_path / "arrivals").read_text() == "x"


def test_what_a_killed_helper_was_doing_is_done_again(caplog):
    caller = os.getpid()

    def task(_):
        return "done" if os.getpid() == caller else os.kill(os.getpid(), signal.SIGKILL)

    assert mapped({"fatal": task}, lambda: caplog.messages)["fatal"] == "done"
    assert "ended with status -9" in caplog.text


def test_what_cannot_be_sent_is_done_by_the_caller(caplog):
    lock = threading.Lock()
    assert mapped({"locked": lambda _: lock.locked()}, lambda: caplog.messages)["locked"] is False
    assert "cannot pickle" in caplog.text


def test_an_error_that_cannot_come_back_is_raised_by_the_caller_itself(caplog):
    class Odd(Exception):
        def __init__(self, what, why):
            super().__init__(f"{what}, as {why}")

    def fail(_):
        raise Odd("No", "it is odd")

    with pytest.raises(Odd, match="No, as it is odd"):
        mapped({"odd": fail}, lambda: caplog.messages)


def test_where_no_process_can_start_the_caller_does_the_work(caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert mapped({"next": lambda _: "done"}, lambda: caplog.messages)["next"] == "done"
    assert "goes on without" in caplog.text


def test_in_a_notebook_installed_packages_are_not_taken_for_ones_own(monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(Path(pl.__file__).parents[1] / "ipykernel_launcher.py")])
    parcel, _ = pack(pl.concat)
    assert len(parcel) < 100


def test_an_error_in_a_helper_stops_the_callers_own_task():
    def refuse(_):
        raise InputError("Bad input.")

    tasks = {"long": lambda progress: wait_until(lambda: progress("Training", 0)), "bad": refuse}
    with executing(jobs=2) as executor, pytest.raises(InputError, match="Bad input") as caught:
        executor.map(tasks, "Working", silent)
    assert "in refuse" in caught.value.__notes__[0]


def test_a_family_stays_with_one_worker():
    order = []
    with executing(jobs=1) as executor:
        tasks = dict.fromkeys(("a1", "b1", "a2", "b2"), lambda _: None)
        executor.each(tasks, lambda key, _: order.append(key), "Working", silent, family=lambda key: key[0])
    assert order == ["a1", "a2", "b1", "b2"]


@contextmanager
def script(folder, text):
    (folder / "script.py").write_text(text)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "script.py"], cwd=folder, process_group=0, **pipes) as process:
        yield process


def test_a_script_without_a_guard_trains_an_ensemble_of_its_own_as_one_process_does(tmp_path):
    (tmp_path / "mine.py").write_text("""
import os, pathlib, time
from airahead.models.ridge import ridge

def first(layout):
    while os.environ["JOBS"] == "2" and not pathlib.Path("helped").exists():
        time.sleep(0.01)
    return ridge(layout, window="1d")

def second(layout):
    if str(os.getpid()) != os.environ["CALLER"]:
        pathlib.Path("helped").touch()
    return ridge(layout, window="2d")
""")
    text = """
import os, airahead
print("began")
for jobs in (1, 2):
    os.environ.update(JOBS=str(jobs), CALLER=str(os.getpid()))
    given = {"targets": "pm25", "horizon": "3h", "settings": {"eliminate": False}, "jobs": jobs}
    airahead.train(airahead.simulate_network(2, 20), "mine:first+mine:second", **given).save(f"{jobs}.safetensors")
"""
    with script(tmp_path, text) as process:
        assert process.communicate(timeout=120) == ("began\n", "")
    assert (tmp_path / "1.safetensors").read_bytes() == (tmp_path / "2.safetensors").read_bytes()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_helper_ends_silently_with_its_caller(tmp_path, stop):
    text = """
import pathlib, time
from airahead.execution import executing

def helping(_):
    pathlib.Path("helping").touch()
    time.sleep(600)

try:
    with executing(jobs=2) as executor:
        executor.map({1: lambda _: time.sleep(600), 2: helping}, "", lambda *_: None)
except KeyboardInterrupt:
    pass
"""
    with script(tmp_path, text) as process:
        wait_until((tmp_path / "helping").exists)
        os.killpg(process.pid, stop)  # As a terminal sends it.
        # The helper shares the pipe for errors, which so stays open for as long as it lives.
        assert process.communicate(timeout=30) == ("", "")
