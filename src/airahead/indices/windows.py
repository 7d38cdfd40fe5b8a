"""Means over stretches of time, with gaps. Arrays are `[time, station, path]`, and a series' paths share their gaps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from airahead.data.gridding import COMPLETENESS
from airahead.data.panel import Floats
from airahead.records import record

Rows = NDArray[np.intp]


@record
class NowCast:
    """A mean that leans on the newest hours the more the air is changing. It needs two of the newest three."""

    least_weight: float = 0.5
    weight_decimals: int | None = None
    factor: float = 1.0


def span_means(values: Floats, starts: Rows, stops: Rows, share: float = COMPLETENESS) -> Floats:
    """NaN for a span of which less than `share` is there. A span may reach beyond `values`."""
    spans, known = _zero_filled(_gathered(values, starts, stops))
    counts = known.sum(axis=1, dtype=np.float32)
    counts[counts < (share - 1e-9) * (stops - starts)[:, None, None]] = np.nan
    return np.asarray(spans.sum(axis=1, dtype=np.float64) / counts, np.float32)


def span_peaks(values: Floats, starts: Rows, stops: Rows) -> Floats:
    peaks: Floats = np.fmax.reduce(_gathered(values, starts, stops), axis=1)
    return peaks


def running_means(values: Floats, length: int, ends: range, share: float = COMPLETENESS) -> Floats:
    """Over `length` rows, up to and including each of `ends`."""
    rows = _rows(values, ends.start - length + 1, ends.stop)
    if length == 1:
        return rows
    rows, known = _zero_filled(rows)
    counts = _running(np.add, known.astype(np.float32), length)
    counts[counts < (share - 1e-9) * length] = np.nan
    return _running(np.add, rows, length) / counts


def nowcasts(values: Floats, length: int, ends: range, rule: NowCast) -> Floats:
    """Each hour weighs `lowest / highest` of the next. A missing hour leaves both sums but keeps its age."""
    rows = _rows(values, ends.start - length + 1, ends.stop)
    weight = _running(np.fmin, rows, length) / np.maximum(_running(np.fmax, rows, length), np.float32(1e-6))
    weight = np.clip(weight, rule.least_weight, 1, out=weight)
    if rule.weight_decimals is not None:
        weight = weight.round(rule.weight_decimals)
    rows, known = _zero_filled(rows)
    counted = known.astype(np.float32)
    total, weights = np.zeros_like(weight), np.zeros_like(weight)
    for oldest in range(length):
        for running, hours in ((total, rows), (weights, counted)):
            running *= weight
            running += hours[oldest : oldest + len(ends)]
    weights *= np.where(_running(np.add, counted[length - 3 :], 3) < 2, np.nan, 1 / rule.factor).astype(np.float32)
    return np.asarray(total / weights, np.float32)


def _running(combine: Callable[[Floats, Floats], Floats], rows: Floats, length: int) -> Floats:
    """By halves: a few passes whatever the length, and none of a cumulative sum's rounding error."""
    if length == 1:
        return rows
    half = length // 2
    halves = _running(combine, rows, half)
    doubled = combine(halves[:-half], halves[half:])
    return combine(doubled[:-1], rows[length - 1 :]) if length % 2 else doubled


def _rows(values: Floats, start: int, stop: int) -> Floats:
    inside = start >= 0 and stop <= len(values)
    return values[start:stop] if inside else _gathered(values, np.array([start]), np.array([stop]))[0]


def _gathered(values: Floats, starts: Rows, stops: Rows) -> Floats:
    """`[span, row, station, path]`, NaN beyond a span's end or that of `values`."""
    rows = starts[:, None] + np.arange((stops - starts).max(initial=1))
    spans = values.take(rows, axis=0, mode="clip")
    spans[(rows < 0) | (rows >= np.minimum(stops, len(values))[:, None])] = np.nan
    return spans


def _zero_filled(values: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    known = ~np.isnan(values[..., :1])
    return values if known.all() else np.where(known, values, np.float32(0)), known
