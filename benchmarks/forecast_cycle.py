"""The service's forecast cycle for a large simulated network, and forecast reads meanwhile.

    python benchmarks/forecast_cycle.py [--stations 1000] [--cycles 10] [--filled DIR]

The settings are the defaults, with Mosquitto on loopback and a driven clock. Each station has five weeks of six
pollutants and six weather variables, which fills the default model's window.
"""

# ruff: noqa: E402
import argparse
import http.client
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from airahead.service.interpreter import tune_polars

tune_polars()

import numpy as np
import polars as pl

import airahead
from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.service.assembly import assemble
from airahead.service.clock import DrivenClock
from airahead.service.config import checked_config
from airahead.service.forecasting.cycle import TICK
from airahead.service.process import run
from airahead.service.store.readings import rows_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from served import Mosquitto, eventually, free_port, is_listening

START, TOKEN = datetime(2025, 1, 6, tzinfo=UTC), "a-token-for-the-benchmark"


def feed(service, readings, since, until):
    table = readings.table.filter(pl.col("time").is_between(since, until, "left"))
    for part in table.sort("time").iter_slices(100_000):
        service.readings.add(rows_of(part), list(readings.places.values()))


def assembled(folder, now, **settings):
    os.environ["AIRAHEAD_TOKEN"] = TOKEN
    settings = {"state": str(folder), "timezone": "Europe/Berlin", **settings}
    return assemble(checked_config(settings), DrivenClock(now))


def read_forecasts(port, stations, is_done, pipe):
    """A client in its own process. It sends 50 requests a second, and counts each from when it was due."""
    connection, random, found = http.client.HTTPConnection("127.0.0.1", port), np.random.default_rng(0), []
    pipe.send("ready")
    due = time.monotonic()
    while not is_done.is_set():
        due += 0.02
        time.sleep(max(due - time.monotonic(), 0))
        path = f"/api/v1/forecast?station={quote(stations[random.integers(len(stations))])}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {TOKEN}"})
        reply = connection.getresponse()
        assert reply.read().startswith(b'[{"origin"')
        found.append((due, time.monotonic() - due))
    pipe.send(found)


def speed(folder, stations, cycles, filled):
    days, port = 35, free_port()
    network, now = airahead.simulate_network(stations, days + 1, start=START), START + days * DAY
    with closing(Mosquitto(folder / "broker")) as broker:
        broker.start()
        settings = {"http": {"port": port}, "mqtt": broker.settings, "retraining": {"enabled": False}}
        if not filled.exists():
            feed(assembled(filled, now).service, network, START, now)
        assembly = assembled(shutil.copytree(filled, folder / "state"), now, **settings)
        with ThreadPoolExecutor(1) as pool:
            measuring = pool.submit(measure, assembly, network, cycles)
            measuring.add_done_callback(lambda _: os.kill(os.getpid(), signal.SIGTERM))
            run(assembly)
            measuring.result()


def measure(assembly, network, cycles):
    now, port = assembly.service.clock.now(), assembly.service.config.http.port
    service, cycle = assembly.service, assembly.cycle
    began = time.monotonic()
    eventually(lambda: cycle.view.batches and is_listening(port), 900)
    print(f"First forecast, with the model's fit: {time.monotonic() - began:.1f} s")

    def settle():
        for _ in range(2):  # A job that had its turn during the cycle gets another.
            service.clock.advance(TICK)
            service.schedule.run_due()
        return time.monotonic()

    service.clock.advance(MINUTE)
    began = time.monotonic()
    print(f"First index, alerts, MQTT and report: {settle() - began:.1f} s")
    context = multiprocessing.get_context("spawn")
    is_done, (pipe, other_end) = context.Event(), context.Pipe()
    # A simulated outage may leave a station without a forecast later on.
    steady = network.table.filter(pl.col("time") >= now - 12 * HOUR, pl.col("time") < now, variable="pm25")
    names = steady["station"].unique().cast(pl.String).to_list()
    context.Process(target=read_forecasts, args=(port, names, is_done, other_end), daemon=True).start()
    pipe.recv()
    spans = []
    for hour in range(cycles):
        before = cycle.view
        # The cycle waits for this lock, so it sees the whole hour at once.
        with service.database.lock:
            feed(service, network, now + hour * HOUR, now + (hour + 1) * HOUR)
            service.clock.advance(HOUR)
        began, running = time.monotonic(), threading.Thread(target=service.schedule.run_due)
        running.start()
        eventually(lambda before=before: cycle.view is not before, 120)
        served = time.monotonic()
        running.join()
        spans.append((began, settle()))
        scored = service.metrics.get_sample_value("airahead_forecast_cycle_seconds")
        print(
            f"{len(cycle.view.located):,} stations by {cycle.view.batches[0].forecast.model}: served after "
            f"{served - began:.2f} s; kept and scored after {scored:.2f} s; "
            f"index, alerts and MQTT after {spans[-1][1] - began:.2f} s"
        )
    is_done.set()
    reads = [1000 * took for due, took in pipe.recv() if any(first <= due <= last for first, last in spans)]
    median, slow = np.percentile(reads, [50, 99])
    print(f"{len(reads):,} reads meanwhile: median {median:.1f} ms, p99 {slow:.1f} ms, slowest {max(reads):.1f} ms")
    assert not [job.fault for job in service.schedule.jobs if job.fault]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stations", type=int, default=1000)
    parser.add_argument("--cycles", type=int, default=10)
    parser.add_argument("--filled", type=Path, metavar="DIR", help="Keeps the five weeks for the next run.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch), given.stations, given.cycles, given.filled or Path(scratch, "filled"))
