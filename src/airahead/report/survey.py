"""The part of the data that the data page looks into, and what it calls things."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

import numpy as np

from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.data.panel import Panel
from airahead.data.variables import Variable, describe
from airahead.evaluation.wind import EASTERLY, NORTHERLY, mean_over_stations, with_components
from airahead.records import record
from airahead.scores.correlations import Doubles

MOST_VARIABLES = 20
MOST_STATIONS = 16

_COMPONENTS = {EASTERLY: "Wind from east", NORTHERLY: "Wind from north"}
_PERIODS = {
    "1m": ("minute", MINUTE),
    "10m": ("ten minutes", 10 * MINUTE),
    "1h": ("hour", HOUR),
    "6h": ("six hours", 6 * HOUR),
    "1d": ("day", DAY),
    "1w": ("week", 7 * DAY),
    "1mo": ("month", 30 * DAY),
    "1q": ("quarter", 91 * DAY),
    "1y": ("year", 365 * DAY),
}


@record(eq=False)
class Survey:
    panel: Panel
    variables: dict[str, Variable]
    """The panel's, in order."""
    left_out: list[str]
    """The labels of the variables past `MOST_VARIABLES`."""

    @classmethod
    def of(cls, panel: Panel, rooms: Sequence[str]) -> "Survey":
        """A variable measured both in rooms and outdoors becomes two, as the two are not one population."""
        indoors, measured = np.isin(panel.stations, rooms), panel.any_measured(0)
        parts = []
        for column, name in enumerate(panel.variables):
            variable, here = describe(name), measured[:, column]
            if name != "wind_direction" and here[indoors].any() and here[~indoors].any():
                inside = replace(variable, name=f"{name}\0indoors", label=f"{variable.label} indoors")
                parts += [(name, variable, indoors), (name, inside, ~indoors)]
            else:
                parts.append((name, variable, np.zeros_like(indoors)))
        kept = parts[:MOST_VARIABLES]
        values = panel.select([name for name, *_ in kept]).values.copy()
        for column, (*_, elsewhere) in enumerate(kept):
            values[:, elsewhere, column] = np.nan
        variables = {variable.name: variable for _, variable, _ in kept}
        left_out = [variable.label for _, variable, _ in parts[MOST_VARIABLES:]]
        return cls(replace(panel, values=values, variables=tuple(variables)), variables, left_out)

    @cached_property
    def shares(self) -> Doubles:
        return self.panel.completeness()

    @cached_property
    def mean(self) -> Panel:
        """The mean over the stations, with wind direction as components."""
        return mean_over_stations(with_components(self.panel))

    def label(self, name: str) -> str:
        return self.variables[name].label if name in self.variables else _COMPONENTS[name]

    def fullest(self, variable: str | None = None, most: int = MOST_STATIONS) -> Panel:
        """The most complete stations that measure one variable, or else any, in the order of their names."""
        columns = slice(None) if variable is None else [self.panel.variables.index(variable)]
        shares = self.shares[:, columns].sum(axis=1)
        chosen = np.sort(np.argsort(-shares, kind="stable")[: min(most, max(np.count_nonzero(shares), 1))])
        return Panel(
            self.panel.values[:, :, columns][:, chosen],
            self.panel.timeline,
            tuple(self.panel.stations[station] for station in chosen),
            self.panel.variables if variable is None else (variable,),
        )


def period(step: timedelta, steps: int, most: int) -> tuple[str, str]:
    """The shortest period that cuts so many steps into about `most` at most: its Polars name, and its English one."""
    fitting = (key for key, (_, length) in _PERIODS.items() if length >= step and steps * step <= most * length)
    every = next(fitting, "1y")
    return every, _PERIODS[every][0]
