"""Forecasts and backtests whose right answers are known."""

from datetime import UTC, datetime

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.durations import HOUR
from airahead.data.forecasts import Forecast
from airahead.data.panel import Panel
from airahead.data.quantiles import NORMAL_SCORES
from airahead.data.timeline import Timeline
from airahead.evaluation.results import Backtest

LAST_HOUR_IN_BERLIN = datetime(2025, 1, 13, 22, tzinfo=UTC)


def dependence(variables: int, memory: float) -> Dependence:
    return Dependence(np.float32([memory]), np.ones((1, variables), np.float32), np.eye(variables, dtype=np.float32))


def made_forecast(
    medians,
    *,
    past=None,
    spread=0.0,
    memory=1.0,
    stations=("A",),
    leads=48,
    origin=LAST_HOUR_IN_BERLIN,
    step=HOUR,
    timezone="Europe/Berlin",
) -> Forecast:
    """`medians` and `past` map variables to `[station, step]` or less. Square roots are normal with this `spread`."""
    timeline = Timeline(origin, step, timezone)
    steps = 3 * timeline.steps_per_day

    def stacked(series, length):
        return np.stack([np.broadcast_to(series[name], (len(stations), length)) for name in medians], -1, dtype="f")

    mean = stacked(medians, leads)
    measured = stacked(past, steps) if past else mean[:, :1].repeat(steps, axis=1)
    recent = Panel(measured.swapaxes(0, 1), timeline.shifted(1 - steps), tuple(stations), tuple(medians))
    quantiles = (np.sqrt(mean)[..., None] + spread * NORMAL_SCORES) ** 2
    return Forecast(recent, mean, quantiles, dependence(len(medians), memory), "ridge")


def made_backtest(medians, *, days=30, stations=("A", "B"), spread=0.5, stated_spread=None) -> Backtest:
    """24 h from each midnight. Each day's square root is drawn from the normal that the forecast states."""
    centres = np.sqrt(np.float32(list(medians.values())))
    random = np.random.default_rng(0)
    expected = centres + random.normal(0, spread, (days + 1, len(stations), len(medians)))
    values = np.float32((expected + random.normal(0, spread, expected.shape)) ** 2).repeat(24, axis=0)
    timeline = Timeline(LAST_HOUR_IN_BERLIN + HOUR, HOUR, "Europe/Berlin")
    roots = np.float32(expected[1:, :, None]).repeat(24, axis=2)
    return Backtest(
        measured=Panel(values, timeline, tuple(stations), tuple(medians)),
        origins=np.arange(days) * 24 + 23,
        mean=roots**2,
        quantiles=(roots[..., None] + (stated_spread or spread) * NORMAL_SCORES) ** 2,
        dependence=dependence(len(medians), 1),
        model="ridge",
    )
