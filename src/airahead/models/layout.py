"""Layout: what a model reads and predicts, fixed by its training data."""

from dataclasses import asdict, field
from datetime import timedelta
from typing import Any, NamedTuple

from airahead.data.durations import DAY, parse_duration
from airahead.errors import InputError
from airahead.records import record

Scale = tuple[float, float]
"""A variable's mean and standard deviation in training; of its square roots if it `is_rooted`."""

LONGEST_WINDOW = 20_160


class Statistics(NamedTuple):
    """Of a variable in training, in its own unit."""

    mean: float
    spread: float
    low: float
    high: float
    correlation: float
    """Pearson's, without its sign, with the target that it follows most closely."""


@record
class Layout:
    step: timedelta
    leads: int
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    """The variables whose past the model reads."""
    scales: dict[str, Scale]
    statistics: dict[str, Statistics]
    days: float
    """The length of the training history, which says which calendar cycles can be learned."""
    neighbours: int = 0
    """The most that any station has."""
    weather: dict[str, Scale] = field(default_factory=dict)
    """The variables that the model can take a forecast of."""
    outside: dict[str, timedelta] = field(default_factory=dict)
    """The inputs that a room takes from outdoor stations, each with the step at which they come."""
    autocorrelation: tuple[float, ...] = ()
    """From lag 0: the lowest among the targets and stations."""
    at: tuple[str, ...] | None = None
    """The stations that the model was made for, if not all."""
    holidays: str = ""
    """Whose public holidays it takes for Sundays, if anyone's."""

    @property
    def has_neighbours(self) -> bool:
        return self.neighbours > 0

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

    def steps(self, window: str) -> int:
        """A `window` setting, which is a number of steps or a length of time."""
        steps = int(window) if window.isdecimal() else -(-parse_duration(window, "--set window") // self.step)
        if not 0 < steps <= LONGEST_WINDOW:
            raise InputError(f"--set window={window}: that is {steps:,} steps. Give from 1 to {LONGEST_WINDOW:,}.")
        return steps

    def window(self, window: str = "auto", default: int = 0) -> int:
        """The steps that a model looks back, rounded up to whole periods. Left to itself, about a week."""
        if window == "auto":
            return default or self.whole_periods(7, most_steps=672)
        return -(-self.steps(window) // self.period) * self.period

    def as_json(self) -> dict[str, Any]:
        outside = {name: step.total_seconds() for name, step in self.outside.items()}
        return asdict(self) | {"step": self.step.total_seconds(), "outside": outside}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Layout":
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
        for key in ("scales", "weather"):
            fields[key] = {name: tuple(scale) for name, scale in fields[key].items()}
        fields["statistics"] = {name: Statistics(*values) for name, values in fields["statistics"].items()}
        fields["outside"] = {name: timedelta(seconds=seconds) for name, seconds in fields["outside"].items()}
        fields["step"] = timedelta(seconds=fields["step"])
        return cls(**fields)
