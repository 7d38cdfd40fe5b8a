"""`aqi`: an index of what was measured."""

from datetime import timedelta
from typing import Unpack

from airahead.api.reading import DataArguments, read
from airahead.data.cadence import parse_step
from airahead.data.quality.strays import without_strays
from airahead.data.readings import Readings
from airahead.indices import find_index
from airahead.indices.measured import AirQuality, rate
from airahead.io.reading import Data


def aqi(
    data: Data | Readings, index: str = "us", *, step: str | timedelta | None = None, **arguments: Unpack[DataArguments]
) -> AirQuality:
    """An air-quality index of what was measured, for every station by hour and by day."""
    found, parsed = find_index(index), None if step is None else parse_step(step)
    return rate(without_strays(read(data, **arguments)), found, parsed)
