"""The weather that a model can be trained on."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from airahead.data.panel import Panel
from airahead.data.stations import Station
from airahead.data.variables import OUTDOOR, describe
from airahead.models.layout import Scale
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, issued_runs, observed_runs
from airahead.training.statistics import scale_of


def training_weather(
    panel: Panel,
    targets: tuple[str, ...],
    leads: int,
    surroundings: Surroundings,
    places: Mapping[str, Station],
    table: pl.DataFrame | None,
) -> tuple[Runs | None, Runs | None, dict[str, Scale]]:
    """Forecasts that were really issued, the weather that came, and the scales of the variables in either."""
    present = dict.fromkeys(name.removeprefix(OUTDOOR) for name in panel.variables)
    candidates = [name for name in present if describe(name).role == "weather" and name not in targets]
    came = zip(candidates, np.moveaxis(observed_runs(panel, candidates, surroundings).values, 2, 0), strict=True)
    scales = {name: scale_of(name, values) for name, values in came if not np.isnan(values).all()}
    in_hindsight, issued = list(scales), None
    if table is not None:
        last = panel.timeline.time(len(panel) - 1)
        past = table.filter(pl.col("time") <= last, pl.col("issued") < pl.col("time"))
        # A few recent runs teach nothing about a variable that the readings lack.
        archived = {
            str(name): scale_of(str(name), rows["value"].sort().cast(pl.Float32).to_numpy())
            for (name,), rows in past.sort("variable").group_by("variable", maintain_order=True)
            if len(np.unique(panel.timeline.indices(rows["time"]).clip(-1))) * 4 >= len(panel.measured_steps())
        }
        scales |= {name: scale for name, scale in archived.items() if name not in scales}
        if archived:
            located = {**places, **surroundings.places}
            issued = issued_runs(past, panel, list(scales), leads, surroundings.neighbours, located)
    # A variable that only the table has must not be read from the future of the readings.
    names = [name if name in in_hindsight else "" for name in scales]
    return issued, observed_runs(panel, names, surroundings) if in_hindsight else None, scales
