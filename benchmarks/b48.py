"""Task B48: six pollutants at Beijing's 12 stations, 48 h ahead, daily through the last year, beside LightGBM.

Each side runs in a process of its own, which reads the files, fits, and forecasts every origin.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import tasks

import airahead
from airahead.data.durations import HOUR
from airahead.data.gridding import grid
from airahead.evaluation.reliability import daily_reliability

TASK = {"test_from": tasks.BEIJING_TEST_FROM, "every": "24h", "horizon": "48h"}


def ours(readings, model, with_weather, seed):
    start = time.perf_counter()
    tested = airahead.backtest(readings, model, observed_weather=with_weather, seed=seed, **TASK)
    return tested, time.perf_counter() - start


def lightgbm(readings, with_weather):
    """Scored on the very cases of a backtest of persistence."""
    import lightgbm_reference

    cases = airahead.backtest(readings, "persistence", **TASK)
    start = time.perf_counter()
    medians = lightgbm_reference.forecast(
        grid(readings, HOUR), cases.measured.variables, cases.origins, 48, with_weather
    )
    seconds = time.perf_counter() - start
    medians = np.where(np.isnan(cases.mean), np.nan, medians).astype(np.float32)
    return replace(cases, mean=medians, quantiles=medians[..., None].repeat(7, axis=-1)), seconds


def row(data, model, with_weather, seed):
    readings = tasks.beijing(data)
    tested, seconds = (
        lightgbm(readings, with_weather) if model == "LightGBM" else ours(readings, model, with_weather, seed)
    )
    quantiles = tested.quantiles[np.isfinite(tested.mean)]
    if (np.diff(quantiles) < 0).any() or (quantiles < 0).any():
        raise SystemExit(f"{model}: quantiles cross or are negative")
    figures = f"{tested.relative_mae:.3f} | " + ("" if model == "LightGBM" else f"{100 * tested.coverage:.1f} %")
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"| {model} | {'observed' if with_weather else 'none'} | {figures} | {seconds:.0f} s | {gigabytes:.2f} GB |")
    if model == "auto" and not with_weather:
        return daily_reliability(tested)
    return None


def main():
    parser = tasks.parser(__doc__)
    parser.add_argument("--models", nargs="+", default=["auto", "LightGBM", "ridge", "seasonal", "climatology"])
    parser.add_argument("--seed", type=int, default=0, help="for airahead's models")
    arguments = parser.parse_args()
    print("| Model | Weather | Relative MAE | In the 80 % interval | Fit and backtest | Memory |\n" + "|---" * 6 + "|")
    daily = None
    for model in arguments.models:
        for with_weather in (False, True) if model in ("auto", "LightGBM") else (False,):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                daily = process.submit(row, arguments.data, model, with_weather, arguments.seed).result() or daily
    if daily:
        print("The daily figures of auto:", daily.aqi, daily.guidelines, daily.guideline_bins, sep="\n")


if __name__ == "__main__":
    main()
