"""What a second core gains, what regions cost in error, and what a station costs in time and memory."""

import os
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from accuracy import tasks

import airahead

SEARCH = [
    *("--model", "wardana/cnn-lstm", "--at", "Dongsi", "--targets", "pm25", "--horizon", "1h", "--search", "grid"),
    *("--vary", "rate=0.0003,0.0005,0.001,0.002,0.003,0.005", "--folds", "4", "--timezone", "Asia/Shanghai"),
]


def cores(options):
    """The whole command, start-up and compiling included, confined to one core and then to two."""
    available, seconds, scores = sorted(os.sched_getaffinity(0)), {}, {}
    (data,) = (options.data / "beijing-multisite").glob("*Dongsi*")
    for count in (1, 2):
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "airahead", "tune", data, *SEARCH, "-o", Path(folder, "best")]
            began, confined = time.perf_counter(), partial(os.sched_setaffinity, 0, available[:count])
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, preexec_fn=confined)
            seconds[count] = time.perf_counter() - began
            scores[count] = pl.read_csv(Path(folder, "best.trials.csv"))["score"].to_list()
    print(f"One core {seconds[1]:.1f} s, two {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f} times.")
    print("The scores are", "identical." if scores[1] == scores[2] else f"not the same: {scores}")


def regions(options):
    task = tasks.TASKS[options.task]
    readings = task.read(options.data)
    print("| Model | Regions | Relative MAE | Within the 80 % interval |\n|---|---|---|---|")
    for model in options.models:
        for count in options.counts:
            tested = task.backtest(readings, model, regions=count, every="24h", jobs=1, seed=options.seed)
            print(f"| `{model}` | {count} | {tested.relative_mae:.3f} | {100 * tested.coverage:.0f} % |", flush=True)


def units(options):
    """Of one region, as a worker would have it."""
    readings = airahead.simulate_network(options.stations, options.days)
    start = readings.span[1] - np.timedelta64(30, "D").item()
    print(f"{readings.table.height:,} readings of {len(readings.variables)} variables")
    print(f"Their table: {readings.table.estimated_size() / readings.table.height:.0f} bytes a reading")
    began = time.process_time()
    model = airahead.train(readings, until=start, jobs=1)
    trained = time.process_time()
    tested = airahead.backtest(readings, model, test_from=start, jobs=1)
    forecasts = len(tested.origins) * options.stations
    print(f"Training: {trained - began:.0f} core-seconds")
    print(f"Backtest: {1000 * (time.process_time() - trained) / forecasts:.2f} core-ms a station and origin")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        header = int.from_bytes(path.read_bytes()[:8], "little")
        print(f"Model file: {path.stat().st_size / 1e6:.1f} MB, of which {header / 1e6:.2f} MB header")


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("cores").set_defaults(run=cores)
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
