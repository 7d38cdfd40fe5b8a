"""Making training cases as imperfect as live ones: uncertain weather, lost inputs, young stations."""

from functools import reduce
from operator import and_

import numpy as np

from airahead.data.durations import DAY, HOUR
from airahead.data.variables import OUTDOOR, describe
from airahead.graph.backends import Array
from airahead.models.cases import Batch
from airahead.models.layout import Layout

# The assumed error of a weather forecast at a station, at first and as added by each day of lead.
# For wind speed and rain it is the error of the logarithm.
_WEATHER_ERRORS = {
    "temperature": (1.0, 0.35),
    "dew_point": (1.2, 0.45),
    "humidity": (6.0, 1.5),
    "pressure": (0.5, 0.6),
    "wind_speed": (0.2, 0.05),
    "wind_direction": (15.0, 8.0),
    "rain": (0.6, 0.2),
}
_RELATIVE = ("wind_speed", "rain")
_ERROR_LASTS = 9 * HOUR


def forecast_weather(
    layout: Layout, batch: Batch, random: np.random.Generator, *, to_learn_from: bool = False
) -> Batch:
    """Where no real forecast was issued, make one of the weather that came, with errors that grow with lead."""
    if "hindsight" not in batch:
        return batch
    leads = np.arange(1, layout.leads + 1, dtype=np.float32)[:, None]
    first, growth = np.array([_WEATHER_ERRORS.get(name, (0, 0)) for name in layout.weather], np.float32).T
    place = leads * min(1, layout.step / _ERROR_LASTS)
    blend = (1 - np.abs(place - np.arange(place[-1, 0] + 1, dtype=np.float32))).clip(0)
    blend /= np.linalg.norm(blend, axis=1, keepdims=True)
    count = len(batch["hindsight"])
    # Some all but perfect forecasts teach what weather does, which serves poor forecasts better too.
    shocks = random.standard_normal((count, blend.shape[1], len(first)))
    shocks *= random.uniform(0 if to_learn_from else 0.5, 1.5, (count, 1, 1))
    error = blend @ shocks.astype(np.float32) * (first + growth * leads * (layout.step / DAY))
    relative = np.isin(list(layout.weather), _RELATIVE)
    made_up = batch["hindsight"] * np.exp(error * relative) + error * ~relative
    issued = batch["weather_mask"].max(axis=(1, 2), keepdims=True) > 0
    return batch | {
        "weather": np.where(issued, batch["weather"], made_up * batch["hindsight_mask"]),
        "weather_mask": np.where(issued, batch["weather_mask"], batch["hindsight_mask"]),
    }


def withhold(layout: Layout, batch: Batch, random: np.random.Generator) -> Batch:
    """Hide inputs as life does, so that one model serves with and without each."""
    batch = dict(batch)
    count = len(batch["observed"])

    def chance(share: float, variables: int = 1) -> Array:
        return random.random((count, 1, variables)) < share

    def steps_kept(steps: int, share: float) -> Array:
        """Now and then, only the first so many of `steps`."""
        return ~chance(share) | (np.arange(steps)[:, None] <= steps * random.random((count, 1, 1)) ** 2)

    def keep(name: str, *conditions: Array) -> None:
        # NumPy is fast only where both factors lie alike in memory, which is with the cases side by side.
        kept = reduce(and_, (condition.transpose(1, 2, 0).copy() for condition in conditions)).astype(np.float32)
        for key in (name, f"{name}_mask"):
            batch[key] = (batch[key].transpose(1, 2, 0) * kept).transpose(2, 0, 1)

    if "weather" in batch:
        keep("weather", ~chance(0.5), ~chance(0.04, len(layout.weather)), steps_kept(layout.leads, 0.1))
    alone = chance(0.1)
    for name in ("neighbours", "peers"):
        if name in batch:
            keep(name, ~alone)
    if "bearings" in batch:
        batch["bearings"] = batch["bearings"] * ~chance(0.03)
    if "window" in batch:
        from_afar = np.array([describe(name).role == "weather" or name.startswith(OUTDOOR) for name in layout.inputs])
        spared = np.isin(layout.inputs, layout.targets)
        lost = (chance(0.03, len(layout.inputs)) | chance(0.05) & from_afar) & ~spared
        keep("window", ~lost, steps_kept(batch["window"].shape[1], 0.05)[:, ::-1])
    return batch
