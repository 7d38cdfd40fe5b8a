"""Tasks B1 and IAQ: one step ahead from every step of the test period, through plain `backtest`."""

import time

import polars as pl
import tasks

import airahead

INDOORS = ["temperature", "pressure", "humidity"]


def b1(data):
    """PM2.5 at Beijing's 12 stations. Errors are per station, then averaged."""
    readings = tasks.beijing(data)
    task = {"test_from": tasks.BEIJING_TEST_FROM, "every": "1h", "horizon": "1h", "targets": "pm25"}
    print("| B1 | RMSE | MAE | Fit and backtest |\n|---|---|---|---|")
    for model in ("persistence", "ridge", "wardana/cnn-lstm-spatial", "auto"):
        start = time.perf_counter()
        scores = airahead.backtest(readings, model, **task).scores("station")
        seconds = time.perf_counter() - start
        print(f"| `{model}` | {scores['rmse'].mean():.2f} | {scores['mae'].mean():.2f} | {seconds:.0f} s |", flush=True)


def iaq(data):
    """A house's index over the last 30 % of its readings, scaled by its range before that."""
    house = data / "mexico-city-indoor-bme680" / "merged_30min_2021-02_2022-07.csv.gz"
    readings = airahead.read(house, timezone="America/Mexico_City")
    index = readings.table.filter(variable="iaq")
    test_from = index["time"][int(0.7 * index.height)]
    training = index.filter(pl.col("time") < test_from)["value"]
    task = {"test_from": test_from, "every": "30min", "horizon": "30min", "targets": "iaq"}
    print("| IAQ | Past index | Scaled MSE |\n|---|---|---|")
    for model, with_past in (("ridge", False), ("auto", False), ("persistence", True), ("ridge", True), ("auto", True)):
        inputs = INDOORS + ["iaq", "gasResistance"] * with_past
        rmse = airahead.backtest(readings, model, inputs=inputs, **task).scores()["rmse"].item()
        error = (rmse / (training.max() - training.min())) ** 2
        print(f"| `{model}` | {'yes' if with_past else 'no'} | {error:.5f} |", flush=True)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("--tasks", nargs="+", default=["b1", "iaq"], choices=["b1", "iaq"])
    arguments = parser.parse_args()
    for name in arguments.tasks:
        {"b1": b1, "iaq": iaq}[name](arguments.data)
