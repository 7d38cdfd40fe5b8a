import os
import signal
import socket
import sys
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import ray_cluster
from polars.testing import assert_frame_equal

import airahead
from airahead import InputError
from airahead.execution import executing
from airahead.models.options import ModelOptions
from airahead.progress import silent
from airahead.studies.budgets import Budget
from airahead.studies.lab import Lab
from airahead.studies.protocols import Data
from airahead.studies.trials import Trial

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray has clusters on Linux only")

READINGS = airahead.simulate_network(6, 24)
QUICK = {"targets": "pm25", "inputs": "pm25", "horizon": "3h"}


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ray_cluster.ENVIRONMENT.items():
            patch.setenv(name, value)
        yield


def searched(**where):
    given = {"vary": {"window": "1d,2d,3d"}, "folds": 2, "every": "7h"}
    return airahead.tune(READINGS, "ridge", search="grid", **QUICK, **given, **where)


def a_search_stores_its_data_once(address, monkeypatch):
    import ray

    stored, put = [], ray.put
    monkeypatch.setattr(ray, "put", lambda data: stored.append(len(data)) or put(data))
    there, here = searched(ray=address), searched(jobs=1)
    assert_frame_equal(there.trials.drop("seconds"), here.trials.drop("seconds"), check_exact=True)
    assert len(stored) == 2, "the folds for six fits, and the history for the last"


def an_ensemble_of_ones_own_is_the_same(address, folder, monkeypatch):
    """The workers are in another folder, so they cannot import it."""
    (folder / "own_network.py").write_text(
        "from airahead.graph import layers\nfrom airahead.models import series\n\n"
        "def linear(layout):\n"
        "    past = series.window(layout, 6).values.reshape(-1)\n"
        "    return layers.dense(past, layout.leads, gain=0.1).reshape(layout.leads, 1)\n"
    )
    monkeypatch.chdir(folder)
    for name, where in {"there": {"ray": address}, "here": {"jobs": 1}}.items():
        settings = {"steps": 100, "eliminate": False}
        airahead.train(READINGS, "own_network:linear+ridge", settings=settings, **QUICK, **where).save(name)
    assert Path("there").read_bytes() == Path("here").read_bytes()


def a_backtest_in_regions_is_the_same(address):
    there, here = (
        airahead.backtest(READINGS, "ridge", test_from="2025-01-25", regions=3, **QUICK, **where)
        for where in ({"ray": address}, {"jobs": 1})
    )
    np.testing.assert_array_equal(there.quantiles, here.quantiles)


def a_studys_trials_are_the_same_and_stored_here(address, folder):
    trial = Trial(Data(READINGS), "ridge", "2025-01-25", ModelOptions(("pm25",), ("pm25",)))
    trials = {window: trial.having(window=window) for window in ("1d", "2d")}
    (folder / "there").unlink()
    (folder / "there").mkdir()
    with executing(ray=address) as executor:
        there = Lab(folder, folder / "there", Budget.QUICK, silent, executor).run(trials)
    here = Lab(folder, folder, Budget.QUICK).run(trials)
    for window in trials:
        assert_frame_equal(there[window].cases, here[window].cases, check_exact=True)
    assert len(list((folder / "there").iterdir())) == 4


def faults_get_one_message(address):
    def refuse(_):
        raise InputError("Bad input.")

    lock = threading.Lock()
    faults = {"^Bad input": refuse, "cannot be sent.*lock": lambda _: lock, "No module": lambda _: __import__("absent")}
    with executing(ray=address) as executor:
        for message, task in faults.items():
            with pytest.raises(InputError, match=message):
                executor.map({0: task}, "Working", silent)


def a_node_killed_in_a_fit_loses_nothing(address, raylet, folder):
    def fit(window, _):
        if os.getppid() == raylet:
            (folder / "killed").touch()
            os.kill(raylet, signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        # Until then the head's one core is taken, so the other node is sure to get a task.
        while not (folder / "killed").exists():
            time.sleep(0.05)
        return airahead.train(READINGS, "ridge", settings={"window": window}, **QUICK).skill

    tasks = {window: partial(fit, window) for window in ("1d", "2d", "3d")}
    with executing(ray=address) as executor:
        there = executor.map(tasks, "Training", silent)
    assert there == {window: task(silent) for window, task in tasks.items()}


def test_a_cluster_gives_the_local_results_even_if_a_node_is_killed(tmp_path, monkeypatch):
    """One test, so that one cluster is started however the tests are shared out."""
    import ray

    with ray_cluster.cluster() as (address, raylet):
        with executing(ray=address):
            # As in a program that has connected by itself. The workers then last from one call to the next.
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == [ray_cluster.LOOPBACK] * 2
            a_search_stores_its_data_once(address, monkeypatch)
            an_ensemble_of_ones_own_is_the_same(address, tmp_path, monkeypatch)
            a_backtest_in_regions_is_the_same(address)
            a_studys_trials_are_the_same_and_stored_here(address, tmp_path)
            faults_get_one_message(address)
            a_node_killed_in_a_fit_loses_nothing(address, raylet, tmp_path)
        assert not ray.is_initialized()


def test_an_address_where_nothing_answers_is_refused_before_the_data_is_read():
    with socket.socket() as closed:
        closed.bind((ray_cluster.LOOPBACK, 0))
        with pytest.raises(InputError, match=r"--ray 127.0.0.1:\d+: nothing answers there \(Connection refused\)"):
            airahead.train("absent.csv", ray="{}:{}".format(*closed.getsockname()))


def test_a_server_that_is_not_ray_is_refused():
    with HTTPServer((ray_cluster.LOOPBACK, 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(InputError, match="not a Ray head"):
            airahead.train(READINGS, ray="{}:{}".format(*server.server_address))


@pytest.mark.parametrize("address", ["", "local", "ray://127.0.0.1:10001", "127.0.0.1", "127.0.0.1:99999"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="not an address"):
        airahead.train(READINGS, ray=address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install 'airahead\[ray\]'"):
        airahead.train(READINGS, ray="auto")
