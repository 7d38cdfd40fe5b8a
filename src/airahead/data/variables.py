"""The glossary: each known variable's name, its one unit and the values that it can physically take."""

import math
from typing import Literal

from airahead.records import record

Role = Literal["pollutant", "indoor", "weather", "other"]


@record
class Variable:
    """A measured quantity. A reading below `low - tolerance` or above `high` is impossible."""

    name: str
    label: str
    unit: str
    role: Role
    low: float = -math.inf
    high: float = math.inf
    tolerance: float = 0.0
    """Analysers drift a little below zero in clean air, and agencies publish those values."""

    @property
    def is_concentration(self) -> bool:
        """A target by default."""
        return self.role in ("pollutant", "indoor")


VARIABLES = {
    variable.name: variable
    for variable in (
        Variable("pm1", "PM1", "µg/m³", "pollutant", 0, 20_000, 15),
        Variable("pm25", "PM2.5", "µg/m³", "pollutant", 0, 20_000, 15),
        Variable("pm10", "PM10", "µg/m³", "pollutant", 0, 50_000, 15),
        Variable("no", "NO", "µg/m³", "pollutant", 0, 10_000, 15),
        Variable("no2", "NO₂", "µg/m³", "pollutant", 0, 10_000, 15),
        Variable("nox", "NOx", "µg/m³", "pollutant", 0, 20_000, 15),
        Variable("o3", "O₃", "µg/m³", "pollutant", 0, 5_000, 15),
        Variable("so2", "SO₂", "µg/m³", "pollutant", 0, 50_000, 15),
        Variable("co", "CO", "µg/m³", "pollutant", 0, 1_000_000, 500),
        Variable("co2", "CO₂", "ppm", "indoor", 0, 40_000),
        Variable("iaq", "IAQ", "", "indoor", 0, 500),
        Variable("temperature", "Temperature", "°C", "weather", -90, 85),
        Variable("dew_point", "Dew point", "°C", "weather", -90, 60),
        Variable("humidity", "Humidity", "%", "weather", 0, 105),
        Variable("pressure", "Pressure", "hPa", "weather", 300, 1_100),
        Variable("wind_speed", "Wind speed", "m/s", "weather", 0, 120),
        Variable("wind_direction", "Wind direction", "°", "weather", 0, 360),
        Variable("rain", "Rain", "mm", "weather", 0, 2_000),
    )
}
OUTDOOR = "outdoor:"
"""Before a variable's name: its value outside a room, as one of the room's inputs."""

_RANK = {name: rank for rank, name in enumerate(VARIABLES)}


def describe(name: str) -> Variable:
    """The glossary's entry, or an unbounded, unitless one for a user's own column."""
    return VARIABLES.get(name) or Variable(name, name, "", "other")


def is_rooted(name: str) -> bool:
    """Never negative and skewed to the right, so modelled on square roots."""
    measured = name.removeprefix(OUTDOOR)
    return describe(measured).is_concentration or measured == "rain"


def glossary_order(name: str) -> tuple[int, str]:
    """Sort key: known variables as listed above, then users' own by name."""
    return _RANK.get(name, len(_RANK)), name
