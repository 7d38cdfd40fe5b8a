"""Split: a history's cases, divided into those to fit on and those held back."""

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Panel
from airahead.models.cases import Cases
from airahead.models.layout import Layout
from airahead.records import record
from airahead.scores.splits import held_back

Indices = NDArray[np.int64]


@record
class Part:
    """Pairs of origin and station, in a history whose `observed` holds this part's targets only."""

    cases: Cases
    origins: Indices
    stations: Indices
    days: float

    def strided(self, stride: int) -> "Part":
        """Every nth origin."""
        if stride == 1:
            return self
        kept = (self.origins - self.origins[0]) % stride == 0
        return Part(self.cases, self.origins[kept], self.stations[kept], self.days)

    def sample(self, count: int, random: np.random.Generator) -> "Part":
        chosen = np.sort(random.choice(len(self.origins), min(count, len(self.origins)), replace=False))
        return Part(self.cases, self.origins[chosen], self.stations[chosen], self.days)

    def spread(self, count: int, random: np.random.Generator) -> "Part":
        """One case from each of so many equal runs."""
        edges = np.arange(count + 1) * len(self.origins) // count
        chosen = random.integers(edges[:-1], edges[1:])
        return Part(self.cases, self.origins[chosen], self.stations[chosen], self.days)


def split(targets: Panel, cases: Cases, layout: Layout, unseen: int = 0) -> tuple[Part, Part]:
    """The fitted and the held-back part. No target is in both, and each origin's first lead is in its own.

    Nothing is held back before the step `unseen`, up to which the weights may have been trained already.
    """
    measured = targets.measured_steps()
    held = held_back(measured[measured >= unseen], len(targets), layout.leads, layout.steps_per_day)
    return part(targets, cases, layout, ~held), part(targets, cases, layout, held)


def part(targets: Panel, cases: Cases, layout: Layout, times: NDArray[np.bool_]) -> Part:
    reading = targets.any_measured(2)
    recent = _any_within(reading, 1 - layout.steps_per_day, 0)
    ahead = _any_within(reading & times[:, None], 1, layout.leads)
    origins, stations = np.nonzero((recent & ahead)[:-1] & times[1:, None])
    observed = np.where(times[:, None], cases.observed, np.nan)
    days = (times & reading.any(axis=1)).sum() / layout.steps_per_day
    return Part(cases._replace(observed=observed), origins, stations, days)


def _any_within(flags: NDArray[np.bool_], first: int, last: int) -> NDArray[np.bool_]:
    """For each step, whether a flag is set from `first` to `last` steps after it."""
    totals = np.pad(flags.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
    steps = np.arange(len(flags))
    before, through = (totals[(steps + shift).clip(0, len(flags))] for shift in (first, last + 1))
    return np.asarray(through > before)
