"""What an architecture reads: series with gaps, and the graph operations that make sense of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from airahead.data.panel import Floats
from airahead.data.quantiles import rooted
from airahead.data.variables import OUTDOOR
from airahead.graph.tensors import Operand, Tensor, apply, concat, placeholder
from airahead.models.layout import Layout, Scale
from airahead.records import record

_TINY = 1e-6


@record
class Series:
    """`[time, variable]` values, which are 0 wherever `mask` is 0 for "not measured"."""

    values: Tensor
    mask: Tensor
    variables: tuple[str, ...]

    @classmethod
    def named(cls, name: str, steps: int, variables: Sequence[str]) -> "Series":
        shape = (steps, len(variables))
        return cls(placeholder(name, *shape), placeholder(f"{name}_mask", *shape), tuple(variables))

    @property
    def steps(self) -> int:
        return self.values.shape[-2]

    def only(self, variables: Sequence[str]) -> "Series":
        """These variables in this order; one that is not here counts as never measured."""
        present = [name in self.variables for name in variables]
        columns = [self.variables.index(name) if name in self.variables else 0 for name in variables]
        values, mask = (part.select(columns) for part in (self.values, self.mask))
        if not all(present):
            values, mask = values * present, mask * present
        return Series(values, mask, tuple(variables))

    def at(self, steps: Sequence[int]) -> "Series":
        return replace(self, values=self.values.select(steps, -2), mask=self.mask.select(steps, -2))

    def recent(self, steps: int) -> "Series":
        return self.at(range(-min(steps, self.steps), 0))

    def thin(self) -> "Series":
        return replace(self, values=self.values.thin(), mask=self.mask.thin())

    def roots(self) -> "Series":
        return replace(self, values=roots(self.values, self.variables))

    def scaled(self, level: Operand, spread: Operand) -> "Series":
        return replace(self, values=(self.values - level) / spread * self.mask)

    def filled(self, otherwise: Operand) -> Tensor:
        return self.values + (1 - self.mask) * otherwise

    def closed(self, otherwise: Operand, *, linear: bool = False) -> Tensor:
        """Gaps closed from the window's own readings, and by `otherwise` for a variable that has none."""
        return apply("fill", self.values, self.mask, linear=linear) + (1 - self.mask.max(-2)) * otherwise

    def means(self, spans: Floats) -> "Series":
        """The mean of what was measured in each row of a `[span, time]` matrix of zeros and ones."""
        return self._ratio(spans @ self.values, spans @ self.mask)

    def mean(self) -> "Series":
        return self._ratio(self.values.sum(-2), self.mask.sum(-2))

    def last(self) -> "Series":
        """The newest measured value of each variable."""
        rank = self.mask * np.arange(1, self.steps + 1)[:, None]
        newest = (rank - rank.max(-2) + 1).maximum(0)
        return replace(self, values=(self.values * newest).sum(-2), mask=self.mask.max(-2))

    def by_period(self, period: int) -> "Series":
        """Whole periods as `[period, place in it × variable]`, so that `mean` and `last` work on each place."""
        return replace(self, values=self._rows(self.values, period), mask=self._rows(self.mask, period))

    def repeated(self, leads: int) -> "Series":
        """One row of `by_period`, carried on over the leads."""
        values, mask = (part.reshape(-1, len(self.variables)) for part in (self.values, self.mask))
        cycle = replace(self, values=values, mask=mask)
        return cycle.at([lead % cycle.steps for lead in range(leads)])

    def level_and_spread(self, scales: Mapping[str, Scale]) -> tuple[Tensor, Tensor]:
        """Each variable's own mean and standard deviation, leaning on the training set's where readings are few."""
        centre, spread = training_scale(scales, self.variables)
        level = self.mean().filled(centre)
        deviation = (self.values - level) * self.mask
        prior = self.steps / 24
        variance = ((deviation * deviation).sum(-2) + prior * spread**2) / (self.mask.sum(-2) + prior)
        return level, variance.map("sqrt")

    def _rows(self, part: Tensor, period: int) -> Tensor:
        return part.reshape(-1, period * len(self.variables))

    def _ratio(self, total: Tensor, count: Tensor) -> "Series":
        return replace(self, values=total / count.maximum(_TINY), mask=count.minimum(1))


def window(layout: Layout, steps: int) -> Series:
    """The station's own past, which ends at the origin."""
    return Series.named("window", steps, layout.inputs)


def neighbours(layout: Layout, steps: int) -> Series:
    """The targets' past, averaged over the station's neighbours."""
    return Series.named("neighbours", steps, layout.targets)


def peers(layout: Layout, steps: int) -> Series:
    """The targets' past at each neighbour in turn, the closest first."""
    return Series.named("peers", steps, layout.targets * layout.neighbours)


def bearings(layout: Layout) -> Tensor:
    """`[1, neighbour × 2]`: how many kilometres east and north of the station each lies; 0 without coordinates."""
    return placeholder("bearings", 1, 2 * layout.neighbours)


def weather(layout: Layout) -> Series:
    """The weather forecast for each lead."""
    return Series.named("weather", layout.leads, tuple(layout.weather))


def observed(layout: Layout) -> Series:
    """What was then measured at each lead. Only a loss may read it."""
    return Series.named("observed", layout.leads, layout.targets)


def clock(layout: Layout) -> Tensor:
    """`[lead, 3]` on the local clock: the hour of the day, the weekday (Monday is 0) and the day of the year.

    On one of the layout's holidays the weekday is 7 more, which no wave of the week notices.
    """
    return placeholder("clock", layout.leads, 3)


def working_clock(layout: Layout) -> Tensor:
    """The same with a holiday as a Sunday."""
    days = clock(layout)
    if not layout.holidays:
        return days
    weekday = days.select([1])
    return days + (weekday.minimum(6) - weekday) * [0, 1, 0]


def training_scale(scales: Mapping[str, Scale], variables: Sequence[str]) -> tuple[Floats, Floats]:
    centre, spread = np.array([scales[name] for name in variables], np.float32).T
    return centre, spread


def roots(values: Tensor, variables: Sequence[str]) -> Tensor:
    """Square roots of the skewed variables, along the last axis; the others as they are."""
    return _where_rooted(values.maximum(0).map("sqrt"), values, variables)


def squares(values: Tensor, variables: Sequence[str]) -> Tensor:
    """The inverse of `roots`."""
    return _where_rooted(values * values.maximum(0), values, variables)


def with_wind_components(series: Series, scales: Mapping[str, Scale]) -> tuple[Series, dict[str, Scale]]:
    """Swap the wind's direction, which wraps around, for its two components; the scales follow."""
    scales = dict(scales)
    for place in ("", OUTDOOR):
        if (bearing := f"{place}wind_direction") not in series.variables:
            continue
        direction = series.only([bearing])
        wind = (direction.values * (np.pi / 180) + [0, np.pi / 2]).map("sin")
        mask, strength = direction.mask * [1, 1], 1.0
        if (pace := f"{place}wind_speed") in series.variables:
            speed = series.only([pace])
            wind, mask, strength = wind * speed.values, mask * speed.mask, float(np.hypot(*scales[pace]))
        parts = [Series(wind * mask, mask, (f"{place}wind from east", f"{place}wind from north"))]
        if others := [name for name in series.variables if name != bearing]:
            parts.append(series.only(others))
        values, masks = concat(part.values for part in parts), concat(part.mask for part in parts)
        series = Series(values, masks, (*parts[0].variables, *others))
        scales |= dict.fromkeys(parts[0].variables, (0.0, strength / np.sqrt(2)))
    return series, scales


def _where_rooted(changed: Tensor, unchanged: Tensor, variables: Sequence[str]) -> Tensor:
    chosen = rooted(variables)
    if chosen.all() or not chosen.any():
        return changed if chosen.all() else unchanged
    return changed * chosen + unchanged * ~chosen
