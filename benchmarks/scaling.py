"""What a second core gains, what regions cost in error, and what a station costs in time and memory."""

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from accuracy import tasks

import airahead

SENSED = ("pm25", "pm10", "temperature", "humidity")
SEARCH = {"settings": {"steps": 5000}, "targets": "pm25", "horizon": "1h"}
UNITS = (8, 10, 12, 15, 18, 20, 9, 11, 13, 14, 16, 17, 19, 21, 22, 23, 24, 25)


def cores(options):
    """A search in a new process that is confined to one core, and then to two."""
    available, runs = sorted(os.sched_getaffinity(0)), []
    for count in (1, 2):
        began, confined = time.perf_counter(), partial(os.sched_setaffinity, 0, available[:count])
        command = [sys.executable, __file__, options.data, "search", "--networks", str(options.networks)]
        printed = subprocess.check_output(command, preexec_fn=confined)
        runs.append({"The whole process": time.perf_counter() - began} | json.loads(printed))
    one, two = runs
    print("The scores are", "identical." if one.pop("scores") == two.pop("scores") else "not the same.")
    for name in one:
        print(f"{name}: {one[name]:.1f} s on one core, {two[name]:.1f} s on two, {one[name] / two[name]:.2f} times")


def search(options):
    """Networks on three folds each. Their time includes compiling, and starting the second process."""
    data, times = list((options.data / "beijing-multisite").glob("*Dongsi*")), defaultdict(list)

    def progress(stage, done):
        times[stage].append(time.perf_counter())

    vary = {"units": UNITS[: options.networks]}
    tuning = airahead.tune(data, "wardana/cnn-lstm", search="grid", vary=vary, progress=progress, **SEARCH)
    fits = times["Searching"][-1] - times["Searching"][0]
    print(json.dumps({"The independent fits": fits, "scores": tuning.trials["score"].to_list()}))


def regions(options):
    task = tasks.TASKS[options.task]
    readings = task.read(options.data)
    print("| Model | Regions | Relative MAE | Within the 80 % interval |\n|---|---|---|---|")
    for model in options.models:
        for count in options.counts:
            tested = task.backtest(readings, model, regions=count, every="24h", jobs=1, seed=options.seed)
            print(f"| `{model}` | {count} | {tested.relative_mae:.3f} | {100 * tested.coverage:.0f} % |", flush=True)


def units(options):
    """Of one region of low-cost sensors, as a worker would have it."""
    readings = airahead.simulate_network(options.stations, options.days)
    readings = replace(readings, table=readings.table.filter(pl.col("variable").is_in(SENSED)))
    start = readings.span[1] - timedelta(days=30)
    print(f"{readings.table.height:,} readings of {len(readings.variables)} variables")
    print(f"Their table: {readings.table.estimated_size() / readings.table.height:.0f} bytes a reading")
    Path("/proc/self/clear_refs").write_text("5")  # The simulation's peak is not the fit's.
    began = time.process_time()
    model = airahead.train(readings, until=start, jobs=1)
    trained = time.process_time()
    tested = airahead.backtest(readings, model, test_from=start, jobs=1)
    forecasts = len(tested.origins) * options.stations
    print(f"Training: {trained - began:.0f} core-seconds")
    print(f"Backtest: {1000 * (time.process_time() - trained) / forecasts:.2f} core-ms a station and origin")
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    print(f"Peak memory: {peak / 1e6:.1f} GB")
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        header = int.from_bytes(path.read_bytes()[:8], "little")
        print(f"Model file: {path.stat().st_size / 1e6:.1f} MB, of which {header / 1e6:.2f} MB header")


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    commands = parser.add_subparsers(required=True)
    for run in (cores, search):
        command = commands.add_parser(run.__name__)
        command.add_argument("--networks", type=int, default=6, choices=range(1, len(UNITS) + 1))
        command.set_defaults(run=run)
    command = commands.add_parser("regions")
    command.add_argument("--task", default="beijing-2018", choices=tasks.TASKS)
    command.add_argument("--models", nargs="+", default=["ridge", "auto"])
    command.add_argument("--counts", nargs="+", type=int, default=[1, 2, 4])
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(run=regions)
    command = commands.add_parser("units")
    command.add_argument("--stations", type=int, default=500)
    command.add_argument("--days", type=int, default=120)
    command.set_defaults(run=units)
    options = parser.parse_args()
    options.run(options)
