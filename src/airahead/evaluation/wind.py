"""Wind direction is an angle, so it is counted by sector or split into components, and never averaged as degrees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from airahead.data.panel import Floats, Panel
from airahead.records import record

CALM = 0.5
"""In m/s. A vane says nothing of a wind slower than this."""
EASTERLY, NORTHERLY = "wind_from_east", "wind_from_north"


@record(eq=False)
class Rose:
    """How often the wind came from each sector, by class of some value. The shares and `calm` add up to 1."""

    directions: NDArray[np.float64]
    """Each sector's centre, in degrees clockwise from north."""
    edges: tuple[float, ...]
    """Between the classes; an edge belongs to the class above it."""
    shares: NDArray[np.float64]
    """`[sector, class]`"""
    means: NDArray[np.float64]
    """The value's mean in each sector; NaN in an empty one."""
    calm: float
    count: int


def rose(direction: Floats, speed: Floats, values: Floats, edges: Sequence[float]) -> Rose:
    """A pollution rose, or a wind rose if `values` is the speed. The arrays broadcast; a speed may be unknown."""
    direction, speed, values = np.broadcast_arrays(direction, speed, values)
    known = ~np.isnan(values)
    calm = known & (speed < CALM)
    blowing = known & ~calm & ~np.isnan(direction)
    direction, values = direction[blowing], values[blowing]
    sectors, classes = _sector_count(direction), len(edges) + 1
    sector = (direction * (sectors / 360) + 0.5).astype(np.intp) % sectors
    cell = sector * classes + np.digitize(values, np.array(edges, values.dtype))
    counts = np.bincount(cell, minlength=sectors * classes).reshape(sectors, classes)
    total, in_sector = len(values) + int(calm.sum()), counts.sum(axis=1)
    means = np.bincount(sector, values, sectors) / np.where(in_sector, in_sector, np.nan)
    centres = np.linspace(0, 360, sectors, endpoint=False)
    return Rose(centres, tuple(edges), counts / max(total, 1), means, calm.sum() / max(total, 1), total)


def wind_of(panel: Panel) -> tuple[Floats, Floats]:
    """Direction and speed, each `[time, station]`."""
    values = panel.select(["wind_direction", "wind_speed"]).values
    return values[..., 0], values[..., 1]


def with_components(panel: Panel) -> Panel:
    """Wind direction replaced by its sine and cosine, `EASTERLY` and `NORTHERLY`, which are 0 in a calm."""
    if "wind_direction" not in panel.variables:
        return panel
    direction, speed = wind_of(panel)
    names = [name for name in panel.variables if name not in ("wind_direction", EASTERLY, NORTHERLY)]
    split = panel.select([*names, EASTERLY, NORTHERLY])
    for column, part in ((-2, np.sin), (-1, np.cos)):
        # Rounding keeps the sine of 180° from looking like a signal.
        split.values[..., column] = np.where(speed < CALM, 0, part(np.radians(direction)).round(5))
    return split


def mean_over_stations(panel: Panel) -> Panel:
    """One station with the mean of those that measured; for wind direction, the mean of unit vectors."""

    def mean(values: Floats) -> Floats:
        count = (~np.isnan(values)).sum(axis=1, keepdims=True)
        total = np.nansum(values, axis=1, keepdims=True, dtype=np.float64)
        return np.asarray(total / np.where(count, count, np.nan), np.float32)

    def bearing(degrees: Floats) -> Floats:
        angles = np.radians(degrees)
        return np.asarray(np.degrees(np.arctan2(mean(np.sin(angles)), mean(np.cos(angles)))).round(3) % 360)

    columns = [
        (bearing if name == "wind_direction" else mean)(panel.values[:, :, column])
        for column, name in enumerate(panel.variables)
    ]
    return replace(panel, values=np.stack(columns, axis=2), stations=("mean",))


def _sector_count(directions: Floats) -> int:
    """Sixteen, unless the directions are rounded so that some of those would get more than their share."""
    sample = np.unique(directions[:: len(directions) // 10_000 + 1])
    return next((count for unit, count in ((45, 8), (10, 12)) if not (sample % unit).any()), 16)
