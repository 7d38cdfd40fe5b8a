"""A peer from Beijing's raw files to a forecast, set up as in the accuracy benchmark and with airahead's reader."""

import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from accuracy.contenders import PEERS
from accuracy.problem import Problem
from accuracy.tasks import TASKS

from airahead.data.durations import HOUR
from airahead.data.gridding import grid

from .measuring import report

_LEADS = 48


def latest_problem(data):
    """The last two origins that have a whole horizon after them, as the neural peers' wrapper needs two."""
    task = TASKS["b48"]
    readings = task.read(data)
    targets = grid(readings, HOUR, task.targets)
    origins = len(targets) - _LEADS - np.array([2, 1])
    return Problem.of(task, readings, SimpleNamespace(measured=targets, origins=origins, mean=np.empty((0, 0, _LEADS))))


def timed(call):
    began = time.perf_counter()
    call()
    report({"call": time.perf_counter() - began})


def from_saved(module, problem, saved):
    engine, series = module.NeuralForecast.load(saved), module.Series(problem)
    past = series.frame(series.stop - engine.models[0].input_size, series.stop)
    ahead = series.frame(series.stop, series.stop + _LEADS)
    timed(lambda: engine.predict(past, futr_df=ahead))


def main(data, name, saved=None):
    module, function, *settings = PEERS[name]
    module, problem = import_module(f"accuracy.{module}"), latest_problem(Path(data))
    forecast = getattr(module, function)
    if saved:
        from_saved(module, problem, saved)
    elif name == "Chronos-2":
        pipeline = module.Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
        with patch.object(module.Chronos2Pipeline, "from_pretrained", return_value=pipeline):
            timed(lambda: forecast(replace(problem, origins=problem.origins[:1]), *settings))
    elif name == "NHITS":
        # The wrapper keeps its engine to itself.
        with patch.object(module.NeuralForecast, "fit", autospec=True, side_effect=module.NeuralForecast.fit) as fit:
            forecast(problem, *settings)
        fit.call_args.args[0].save("model", save_dataset=False)
    else:
        forecast(problem, *settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
