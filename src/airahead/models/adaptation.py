"""Intervals that follow drift: each reaches as far as it would have had to, to cover its share of recent errors.

An error's size is measured against its own forecast's quantiles, as a normal score without its sign: one that just
reaches the edge of the 80 % interval has 1.28. A calibrated model's sizes are therefore half-normal.
"""

from math import erf, sqrt

import numpy as np
from numpy.typing import NDArray

from airahead.data.drift import Counts
from airahead.data.panel import Floats
from airahead.data.quantiles import LEVELS, MEDIAN, NORMAL_SCORES, from_roots, to_roots

MEMORY = 96
"""In slots."""
REACHES = NORMAL_SCORES[MEDIAN + 1 :]
"""The sizes that the 50, 80 and 90 % intervals take in, before they adapt."""

_COVERAGES = 2 * np.array(LEVELS[MEDIAN + 1 :]) - 1
_EDGES = np.union1d(np.geomspace(0.1, 12, 29), [0, *REACHES])
_EXPECTED = np.array([erf(edge / sqrt(2)) for edge in _EDGES])
SIZES = len(_EDGES) - 1

# A quantile of few errors covers a little less than its level, so each interval aims to miss a twentieth less.
_AIMS = 1 - 0.95 * (1 - _COVERAGES)
_PRIOR = 0.25
"""The weight of a slot without errors. It speaks for the fit's calibration, which so fades as the memory fills."""
_SHARING = 0.25
"""The weight in each band of all the bands' mean. Short leads are the first to show a change."""
_MOST_SURGE = 1.25
_LEAST_REACH = 0.2
_KNOTS = np.array([0, *REACHES], np.float32)


def sizes_of(observed: Floats, quantiles: Floats, dither: Floats) -> NDArray[np.intp]:
    """The bin of each error, from square roots of `[case]` values and `[case, quantile]` forecasts.

    A value at a bound where outer quantiles pile up, such as zero, may lie anywhere beyond the first of them.
    `dither`, spread evenly from 0 to 1, places it there.
    """
    error = observed - quantiles[:, MEDIAN]
    below, above = (np.abs(side - quantiles[:, MEDIAN, None]) for side in _sides(quantiles))
    is_above = np.where(error == 0, above[:, -1] < below[:, -1], error > 0)
    distances, error = np.where(is_above[:, None], above, below), np.abs(error)
    passed = (distances < error[:, None]).sum(axis=1)
    inner = (passed - 1).clip(0, MEDIAN - 1)
    near, far = (np.take_along_axis(distances, inner[:, None] + side, axis=1)[:, 0] for side in (0, 1))
    within = _KNOTS[inner] + np.diff(_KNOTS)[inner] * (error - near) / np.maximum(far - near, 1e-6)
    sizes = np.where(passed > MEDIAN, _KNOTS[-1] * error / np.maximum(far, 1e-6), within)
    least = np.append(0, _COVERAGES)[passed.clip(max=MEDIAN)]
    sizes = np.where(error == distances[:, -1], np.interp(least + dither * (1 - least), _EXPECTED, _EDGES), sizes)
    return np.asarray(np.searchsorted(_EDGES[1:-1], sizes))


def reaches_after(counts: Counts, stops: NDArray[np.int64], delays: Floats) -> Floats:
    """`[stop, pool, band, target, interval]`: how far to reach, given the `MEMORY` slots before each of `stops`.

    NaN where those hold no error. `delays` has each band's lead in slots, since an error's age counts from its origin.
    """
    # Errors within a slot move together, so a slot weighs the same however many it has.
    shares = counts.astype(np.float32)
    totals = shares.sum(axis=-1, keepdims=True)
    shares = np.where(totals > 0, shares / totals.clip(1), _PRIOR * np.diff(_EXPECTED).astype(np.float32))
    ages = stops[:, None] - np.arange(len(counts))
    remembered = ((ages > 0) & (ages <= MEMORY)).astype(np.float32)

    def reaches(weights: Floats) -> Floats:
        tally = np.stack([np.tensordot(w, shares[:, :, band], 1) for band, w in enumerate(weights)], axis=2)
        return _quantiles(tally + _SHARING * tally.mean(axis=2, keepdims=True))

    recent = reaches(remembered / (ages.clip(1).astype(np.float32) + delays[:, None, None]))
    lasting = reaches(np.broadcast_to(remembered, (len(delays), *ages.shape)))
    # When smoke arrives the first misses are vast, but the model then sees it and widens by itself.
    limited = np.clip(recent, _LEAST_REACH * REACHES, _MOST_SURGE * np.maximum(lasting, REACHES))
    return np.where(np.tensordot(remembered, totals.sum(axis=2, keepdims=True), 1) > 0, limited, np.nan)


def reaching(quantiles: Floats, reaches: Floats, targets: tuple[str, ...]) -> Floats:
    """`[..., target, quantile]` with each interval moved out or in to `reaches[..., target, interval]`, unless NaN."""
    roots = to_roots(quantiles, targets, -2)
    median = roots[..., MEDIAN, None]
    weights = [np.interp(reaches, _KNOTS, row).astype(np.float32) for row in np.eye(MEDIAN + 1)[1:]]
    # Beyond the outermost quantile the line runs through the median, as the outer two may lie close together.
    weights[-1] *= np.maximum(reaches / _KNOTS[-1], 1)
    below, above = (
        from_roots(
            sum(((side[..., rank, None] - median) * weight for rank, weight in enumerate(weights, 1)), median).mT,
            targets,
        ).mT
        for side in _sides(roots)
    )
    kept = quantiles[..., MEDIAN, None]
    moved = np.concatenate([np.minimum(below, kept)[..., ::-1], kept, np.maximum(above, kept)], axis=-1)
    return np.where(np.isnan(reaches[..., :1]), quantiles, np.sort(moved))


def _sides(quantiles: Floats) -> tuple[Floats, Floats]:
    """From the median outwards: down, and up."""
    return quantiles[..., MEDIAN::-1], quantiles[..., MEDIAN:]


def _quantiles(tally: Floats) -> Floats:
    """The size below which each interval's share of a tally lies."""
    total = tally.sum(axis=-1, keepdims=True)
    passed = np.concatenate([0 * total, tally.cumsum(axis=-1) / total], axis=-1)
    bins = (passed[..., None, :] < _AIMS[:, None]).sum(axis=-1) - 1
    start, end = (np.take_along_axis(passed, bins + side, axis=-1) for side in (0, 1))
    sizes = _EDGES[bins] + np.diff(_EDGES)[bins] * (_AIMS - start) / (end - start)
    return np.asarray(sizes, np.float32)
