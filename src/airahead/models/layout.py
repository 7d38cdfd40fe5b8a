"""Layout: what a model reads and predicts, fixed by its training data."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from airahead.data.durations import DAY
from airahead.data.panel import Floats
from airahead.data.variables import describe

Scale = tuple[float, float]
"""A variable's mean and standard deviation in training; of its square roots if it `is_rooted`."""

_SCALE_SAMPLE = 500_000


@dataclass(frozen=True)
class Layout:
    step: timedelta
    leads: int
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    """The variables whose past the model reads."""
    scales: dict[str, Scale]
    weather: dict[str, Scale]
    """The variables that the model can take a forecast of."""
    has_neighbours: bool
    days: float
    """The length of the training history, which says which calendar cycles can be learned."""

    @property
    def steps_per_day(self) -> int:
        return DAY // self.step

    @property
    def period(self) -> int:
        """The steps in the shortest cycle: a day, or a week where the step is a day."""
        return 7 if self.step == DAY else self.steps_per_day

    @property
    def variables(self) -> tuple[str, ...]:
        """The targets, then the other inputs."""
        return tuple(dict.fromkeys(self.targets + self.inputs))

    def whole_periods(self, periods: int, most_steps: int) -> int:
        """A window's length: so many periods, or as many as `most_steps` holds, and one at least."""
        return self.period * max(1, min(periods, most_steps // self.period))

    def window(self, steps: int = 0) -> int:
        """The steps that a model looks back: these, rounded up to whole periods, or else about a week."""
        return -(-steps // self.period) * self.period or self.whole_periods(7, most_steps=672)


def is_rooted(variable: str) -> bool:
    return describe(variable).is_concentration or variable == "rain"


def scale_of(variable: str, values: Floats) -> Scale:
    measured = values[~np.isnan(values)]
    measured = measured[:: 1 + len(measured) // _SCALE_SAMPLE].astype(float)
    if is_rooted(variable):
        measured = np.sqrt(measured.clip(0))
    centre = float(measured.mean())
    # A constant series still needs a spread to divide by.
    return centre, max(float(measured.std()), 1e-4 * abs(centre)) or 1e-2
