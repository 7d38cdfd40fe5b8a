"""What must be said of an index's figures, measured or forecast."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta

import numpy as np

from airahead.data.durations import format_duration
from airahead.data.forecasts import Forecast
from airahead.data.variables import VARIABLES, describe
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.indices.engine import Index
from airahead.indices.tables import INDICES


def check_rated(index: Index, variables: Collection[str], lacking: str) -> None:
    """`lacking` begins the message: who has none of the index's variables."""
    if not set(index.variables) & set(variables):
        fitting = [name for name, other in INDICES.items() if set(other.variables) & set(variables)]
        if fitting:
            way_out = f"Give --index {fitting[0]}."
        elif set(variables) <= set(VARIABLES):
            way_out = f"No index rates {listed(list(variables))}."
        else:
            way_out = "Name the column with --column, as in 'Dust=pm10'."
        raise InputError(f"{lacking} none of what the {index.name} rates: {listed(index.variables)}. {way_out}")


def too_coarse(index: Index, steps: Iterable[tuple[str, timedelta]]) -> list[str]:
    """Name the variables that come, at these steps, too seldom for any of the index's figures."""
    mains = {scale.figure.variable: scale.figure for scale in index.scales["day"] if scale.role == "main"}
    return [
        f"The {index.name} leaves out {describe(name).label} read every {format_duration(step)}: it needs "
        f"{'hourly' if mains[name].hours >= 1 else f'{60 * mains[name].hours:.0f}-minute'} values."
        for name, step in dict.fromkeys(steps)
        if name in mains and not mains[name].possible("day", step)
    ]


def earlier_bands(index: Index, first_day: date) -> list[str]:
    return [index.revision[1]] if index.revision and first_day < index.revision[0] else []


def forecast_remarks(forecast: Forecast, index: Index) -> list[str]:
    timeline = forecast.timeline
    notes = too_coarse(index, ((name, timeline.step) for name in forecast.variables))
    notes += earlier_bands(index, timeline.local(timeline.at([1]))[0].date())
    # In clean air, where a rule on pollutants is at its strictest.
    clean = {name: 0 * forecast.mean[:, 0, at] for at, name in enumerate(forecast.variables) if name in index.variables}
    rated = ~np.isnan(list(clean.values())).all(axis=0)
    if index.quorum and (short := (rated & ~index.published(clean)).sum()):
        notes.append(
            f"Officially the {index.name} needs {index.quorum.wording}. At {short:,} of {rated.sum():,} stations it "
            "rests on fewer here, and may read low."
        )
    return notes
