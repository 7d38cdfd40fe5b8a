"""airahead from Beijing's raw files to a forecast: with training, or from a saved model."""

import sys
import time
from datetime import timedelta
from pathlib import Path

from accuracy import tasks

import airahead

from .measuring import report


def main(data, saved=None):
    readings = tasks.beijing(Path(data))
    model = airahead.load(saved) if saved else airahead.train(readings)
    # The peers too are handed only as much as they read.
    recent = readings.since(readings.span[1] - timedelta(weeks=9))
    began = time.perf_counter()
    forecast = airahead.forecast(recent, model)
    report({"call": time.perf_counter() - began})
    airahead.write(forecast, "forecast.csv")
    if not saved:
        model.save("model.safetensors")


if __name__ == "__main__":
    main(*sys.argv[1:])
