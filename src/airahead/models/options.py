"""What the user asks of a model."""

from collections.abc import Mapping
from dataclasses import field
from datetime import timedelta

from airahead.data.durations import DAY, HOUR, format_duration
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.records import record

DEFAULT_HORIZON = 48 * HOUR
LONGEST_HORIZON = 7 * DAY


@record
class ModelOptions:
    """None leaves a choice to the data, or to a model that is already fitted."""

    targets: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    at: tuple[str, ...] | None = None
    """The stations to fit on and forecast. The others still inform them."""
    horizon: timedelta | None = None
    step: timedelta | None = None
    seed: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    fixed_intervals: bool = False
    """Keep the calibration of the fit, as an exported file does on a device."""
    expects_weather: bool = True
    """If not, the model is for one forecast without weather, and its intervals with weather need no calibration."""

    def __post_init__(self) -> None:
        if self.horizon and self.horizon > LONGEST_HORIZON:
            raise InputError(f"--horizon {format_duration(self.horizon)}: too far ahead. Ask for at most 7d.")
        if self.seed < 0:
            raise InputError(f"--seed {self.seed}: a seed is never negative. Give 0 or more.")

    def check_stations(self, readings: Readings) -> None:
        known = set(readings.stations)
        if unknown := [name for name in self.at or () if name not in known]:
            raise InputError(
                f"{readings.source}: no station {listed(unknown)}. Choose --at from {listed(readings.stations, 20)}."
            )

    def leads(self, step: timedelta, default: timedelta = DEFAULT_HORIZON) -> int:
        """The steps that cover the horizon."""
        return -(-(self.horizon or default) // step)
