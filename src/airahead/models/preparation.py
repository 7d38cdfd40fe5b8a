"""The published models' preparation of a window: choosing, filling, encoding and scaling, all inside the graph.

Each part reads the window and the training set's statistics, so none can see past the origin.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from airahead.data.panel import Floats
from airahead.data.variables import OUTDOOR
from airahead.graph import layers
from airahead.graph.tensors import Tensor, apply, concat
from airahead.models import series
from airahead.models.layout import Layout, Statistics
from airahead.models.networks import Network, squared_loss
from airahead.models.series import Series
from airahead.models.settings import check_choices
from airahead.records import record

_FEWEST_STEPS = 8
_MOST_SAMPLES = 168
_NOISE_SPREADS = 0.1


@record
class Preparation:
    window: str = "24"
    """A number of steps, or a length of time (which is then eight steps at least)."""
    autocorrelation: float = 0.0
    """Above 0, this sets the window instead: the lags for which the targets' autocorrelation stays above it."""
    sampling: int = 0
    """Read every nth step of the window; 0 is as few as leave 168 samples at most."""
    fill: str = "forward"
    scaling: str = "minmax"
    wind: str = "azimuth"
    input_correlation: float = 0.0
    """Keep the inputs whose correlation with a target is at least this, either way."""
    neighbour_correlation: float = 0.0
    """Above 0, neighbours are the stations that correlate at least so well, instead of the nearest."""

    def __post_init__(self) -> None:
        check_choices(
            self,
            fill=("forward", "linear", "noise", "mean"),
            scaling=("minmax", "zscore"),
            wind=("azimuth", "floored", "components"),
        )
        for name in ("autocorrelation", "input_correlation", "neighbour_correlation"):
            if getattr(self, name) > 1:
                raise ValueError(f"{name}={getattr(self, name)} is no correlation, as it is above 1")

    def steps(self, layout: Layout) -> int:
        if self.autocorrelation:
            return max(1, int(np.cumprod(np.array(layout.autocorrelation) > self.autocorrelation).sum()))
        steps = layout.steps(self.window)
        return steps if self.window.isdecimal() else max(steps, _FEWEST_STEPS)


@record
class Prepared:
    """What a published architecture is built on."""

    layout: Layout
    preparation: Preparation

    @cached_property
    def window(self) -> Tensor:
        """`[sample, channel]`: the station's own inputs, gapless and scaled."""
        least = self.preparation.input_correlation
        if not (chosen := [name for name in self.layout.inputs if self._statistics[name].correlation >= least]):
            best = max(self._statistics[name].correlation for name in self.layout.inputs)
            raise ValueError(f"input_correlation={least} leaves no input, as the highest is {best:.2f}")
        past = self._past.only(chosen)
        if self.preparation.wind == "components":
            past, _ = series.with_wind_components(past, self.layout.scales)
        values = self._closed(past, self._column(past.variables, "mean"))
        is_direction = np.array([name.removeprefix(OUTDOOR) == "wind_direction" for name in past.variables])
        if self.preparation.wind == "floored" and is_direction.any():
            degrees = values.map("floor")
            values += (degrees + 360 * (1 - degrees.minimum(1)) - values) * is_direction
        return self._scaled(values, past.variables)

    @cached_property
    def own_targets(self) -> Tensor:
        return self._scaled(self._own, self.layout.targets)

    @cached_property
    def peers(self) -> list[Tensor]:
        """`[sample, neighbour × target]` in a list, which is empty without neighbours.

        The station's own readings stand in for a neighbour that has none.
        """
        if not self.layout.has_neighbours:
            return []
        past = self._sampled(series.peers(self.layout, self._steps))
        return [self._scaled(self._closed(past, concat([self._own] * self.layout.neighbours)), past.variables)]

    @property
    def outputs(self) -> int:
        return self.layout.leads * len(self.layout.targets)

    @property
    def truth(self) -> Series:
        """What came, scaled as `forecast` expects."""
        return series.observed(self.layout).scaled(*self._scale(self.layout.targets))

    def forecast(self, scaled: Tensor) -> Tensor:
        """`outputs` scaled values as `[lead, target]` in physical units."""
        offset, unit = self._scale(self.layout.targets)
        return scaled.reshape(self.layout.leads, -1) * unit + offset

    def network(self, features: Tensor) -> Network:
        """End with a dense layer that has an output for each lead and target, and train on the squared error."""
        forecast = self.forecast(layers.dense(features.reshape(-1), self.outputs))
        return Network(forecast, squared_loss(self.layout, forecast))

    @property
    def _steps(self) -> int:
        return self.preparation.steps(self.layout)

    @cached_property
    def _past(self) -> Series:
        return self._sampled(series.window(self.layout, self._steps))

    @cached_property
    def _own(self) -> Tensor:
        return self._closed(self._past.only(self.layout.targets), self._column(self.layout.targets, "mean"))

    def _sampled(self, past: Series) -> Series:
        """The newest step is always among the samples."""
        every = self.preparation.sampling or -(-past.steps // _MOST_SAMPLES)
        return past.at(range((past.steps - 1) % every, past.steps, every))

    def _closed(self, past: Series, otherwise: Tensor | Floats) -> Tensor:
        method = self.preparation.fill
        if method == "mean":
            return past.filled(otherwise)
        values = past.closed(otherwise, linear=method != "forward")
        if method == "noise":
            values += apply("noise", (1 - past.mask) * (_NOISE_SPREADS * self._column(past.variables, "spread")))
        return values

    def _scaled(self, values: Tensor, variables: Sequence[str]) -> Tensor:
        offset, unit = self._scale(variables)
        return (values - offset) * (1 / unit)

    def _scale(self, variables: Sequence[str]) -> tuple[Floats, Floats]:
        mean, spread, low, high = (self._column(variables, name) for name in ("mean", "spread", "low", "high"))
        return (mean, spread) if self.preparation.scaling == "zscore" else (low, np.maximum(high - low, spread))

    def _column(self, variables: Sequence[str], statistic: str) -> Floats:
        return np.array([getattr(self._statistics[name], statistic) for name in variables], np.float32)

    @cached_property
    def _statistics(self) -> dict[str, Statistics]:
        """With those of the wind's components."""
        known = dict(self.layout.statistics)
        for place in ("", OUTDOOR):
            speed = known.get(f"{place}wind_speed", Statistics(1, 0, 1, 1, 0))
            component = Statistics(0, np.hypot(speed.mean, speed.spread) / np.sqrt(2), -speed.high, speed.high, 0)
            known |= {f"{place}wind from {side}": component for side in ("east", "north")}
        return known
