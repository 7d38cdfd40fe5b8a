"""`inspect`: what the data holds."""

from datetime import timedelta
from typing import Unpack

from airahead.api.reading import DataArguments, read
from airahead.data.cadence import parse_step
from airahead.data.readings import Readings
from airahead.evaluation.summary import Summary
from airahead.io.reading import Data


def inspect(
    data: Data | Readings, *, step: str | timedelta | None = None, **arguments: Unpack[DataArguments]
) -> Summary:
    """What the data holds, how complete it is, and what was dropped or assumed on the way in."""
    parsed = None if step is None else parse_step(step)
    return Summary.of(read(data, **arguments), parsed)
