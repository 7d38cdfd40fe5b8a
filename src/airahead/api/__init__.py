"""The Python interface, which the command line mirrors."""

from airahead.api.jobs import backtest, forecast, inspect, load, read, train
from airahead.api.outputs import write
from airahead.api.reproducing import reproduce
from airahead.api.tuning import tune
from airahead.data.forecasts import Forecast
from airahead.data.readings import Readings
from airahead.data.simulator import simulate_network, simulate_room
from airahead.evaluation.results import Backtest
from airahead.evaluation.summary import Summary
from airahead.evaluation.tuning import Tuning
from airahead.models.forecaster import Forecaster

__all__ = [
    "Backtest",
    "Forecast",
    "Forecaster",
    "Readings",
    "Summary",
    "Tuning",
    "backtest",
    "forecast",
    "inspect",
    "load",
    "read",
    "reproduce",
    "simulate_network",
    "simulate_room",
    "train",
    "tune",
    "write",
]
