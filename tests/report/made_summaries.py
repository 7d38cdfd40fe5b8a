"""Readings for the data page, and a page's visible text."""

import html
import re
from datetime import UTC, datetime

import numpy as np
import polars as pl

import airahead
from airahead.data.durations import HOUR


def noise(length=240, seed=0):
    return 30 + np.random.default_rng(seed).normal(0, 3, length)


def made_summary(stations, step=HOUR, timezone="Europe/Berlin"):
    """`stations` maps each name to its variables' values."""
    start = datetime(2025, 1, 6, tzinfo=UTC)
    rows = [
        (start + at * step, station, variable, float(value))
        for station, series in stations.items()
        for variable, values in series.items()
        for at, value in enumerate(values)
    ]
    frame = pl.DataFrame(rows, ["time", "station", "variable", "value"], orient="row")
    return airahead.inspect(frame, timezone=timezone)


def text(page: str) -> str:
    """What a reader without JavaScript sees."""
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", page.partition("</footer>")[0], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
