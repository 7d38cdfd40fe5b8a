"""Small readings with known values."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl

import airahead

START = datetime(2024, 1, 1)
HOUR = timedelta(hours=1)
QUANTILES = ["q05", "q10", "q25", "q50", "q75", "q90", "q95"]


def frame(step=HOUR, start=START, station="A", **columns):
    count = len(next(iter(columns.values())))
    times = [start + number * step for number in range(count)]
    values = {name: pl.Series(np.array(column, float), nan_to_null=True) for name, column in columns.items()}
    return pl.DataFrame({"time": times, "station": station, **values})


def wave(count, period=24, seed=0):
    """A daily cycle around 30, with slow noise."""
    random = np.random.default_rng(seed)
    slow = np.convolve(random.standard_normal(count + 11), np.ones(12) / 2, "valid")
    return 30 + 10 * np.sin(2 * np.pi * np.arange(count) / period) + slow + random.standard_normal(count)


def read(*frames, **options):
    return airahead.read(list(frames), **options)


def where(readings, condition):
    return replace(readings, table=readings.table.filter(condition))


def assert_sound(table):
    values = table.select("mean", *QUANTILES).to_numpy()
    assert len(values)
    assert np.isfinite(values).all()
    assert (values >= 0).all()
    assert (np.diff(values[:, 1:]) >= 0).all()
