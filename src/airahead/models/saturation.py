"""Telling the user when an integer file has clipped the readings that it was given."""

import numpy as np
from numpy.typing import NDArray

from airahead.data.wording import listed
from airahead.models.application import Application
from airahead.models.batches import run
from airahead.models.exported.litert_steps import SATURATED
from airahead.models.weather import Runs


def saturation_notes(applied: Application, origins: NDArray[np.int64], weather: Runs | None) -> list[str]:
    """Empty for a model that has no ranges to leave."""
    model, measured = applied.model, applied.measured
    if SATURATED not in model.graph.outputs:
        return []
    origin, station = np.nonzero(~np.isnan(measured.latest(origins)).all(axis=2))
    cases = model.cases(applied.panel, origins, applied.surroundings, weather, applied.revisions)
    clipped = run(model.graph, cases, origins[origin], station)[SATURATED][:, 0] > 0
    if not clipped.any():
        return []
    stations = listed([measured.stations[at] for at in np.unique(station[clipped])])
    share = f" in {clipped.sum():,} of {len(clipped):,} forecasts" * (len(origins) > 1)
    return [
        f"The integer file saturated{share}: its inputs for {stations} lay beyond its calibrated range and were "
        "clipped, so an episode may be understated. Export it again with such readings in --data, or in float32."
    ]
