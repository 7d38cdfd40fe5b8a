"""Running an export beside the model that it was made from."""

from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from airahead.data.panel import Floats
from airahead.errors import InputError
from airahead.exporting.windows import count, joined, part, plausible, with_gaps
from airahead.models.cases import Batch
from airahead.models.forecaster import Forecaster
from airahead.records import record
from airahead.threads import one_thread

FLOAT_TOLERANCE = 1e-3
"""For every value in float32, as a share of the target's spread plus the value's distance from the target's mean."""
LOSSY_TOLERANCE = 0.1
"""In the other precisions, for the root mean square of the same."""
MOST_COST = 0.1
"""The share by which an export's RMSE may exceed the model's."""

_HARD_CASES = 32
_CASES_AT_ONCE = 32
_ROUNDING = 2e-6


class WrongExport(InputError):
    """The file does not give the model's forecasts."""


@record
class Comparison:
    model: Forecaster
    export: Forecaster
    precision: str
    absent: Collection[str]
    """The model's inputs that the export takes as never measured."""

    def check(self, unseen: Batch, random: np.random.Generator) -> pl.DataFrame:
        """A row for each target, or WrongExport. The errors and costs are null unless `unseen` holds what came."""
        layout, shapes = self.model.layout, self.model.graph.inputs
        ordinary = {name: unseen[name] for name in shapes}
        expected, got = self._compare("ordinary", ordinary)
        gappy = with_gaps(part(ordinary, slice(_HARD_CASES)), random)
        self._compare("gappy", gappy)
        empty = {name: array * (name == "clock") for name, array in part(ordinary, slice(1)).items()}
        wild = plausible(layout, shapes, _HARD_CASES, random, wild=True)
        self._compare("empty or extreme", joined(empty, wild), is_in_range=False)
        alone = self._exported(part(ordinary, slice(1)))
        if not (self._distance(got[:1], alone) <= FLOAT_TOLERANCE).all():
            raise self._wrong("one window gives two forecasts, depending on what ran before it")

        table = pl.DataFrame({"variable": layout.targets, "difference": np.abs(got - expected).max(axis=(0, 1, 2))})
        if "observed" not in unseen:
            columns = ("model_rmse", "export_rmse", "station_cost", "precision_cost")
            return table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in columns)
        whole = self._trained(ordinary, absent=()) if self.absent else expected
        with_all, unaided, exported = (_rmse(forecast[:, :, 0], unseen) for forecast in (whole, expected, got))
        table = table.with_columns(model_rmse=with_all, export_rmse=exported).with_columns(
            station_cost=_excess(unaided, with_all), precision_cost=_excess(exported, unaided)
        )
        if (cost := table.select(pl.col("precision_cost").mean()).item() or 0) > MOST_COST:
            raise self._wrong(
                f"its RMSE is {100 * cost:.0f} % above the model's, and {100 * MOST_COST:.0f} % is allowed"
            )
        return table

    def _compare(self, kind: str, batch: Batch, *, is_in_range: bool = True) -> tuple[Floats, Floats]:
        expected, got = self._trained(batch, self.absent), self._exported(batch)
        if (np.isfinite(expected) & ~np.isfinite(got)).any():
            raise self._wrong(f"on {kind} windows it gives values that are not finite")
        distance = self._distance(expected, got)
        if self.precision != "float32":
            # Beyond the calibrated range an integer file saturates, so it need not agree there.
            if is_in_range and (typical := np.sqrt((distance**2).mean(axis=(0, 1, 2))).max()) > LOSSY_TOLERANCE:
                raise self._wrong(f"on {kind} windows it is typically off by {typical:.2f} of the target's spread")
        elif len(doubtful := np.flatnonzero((distance > FLOAT_TOLERANCE).any(axis=(1, 2, 3)))):
            allowed = FLOAT_TOLERANCE + self._fragility(part(batch, doubtful), expected[doubtful])
            if (distance[doubtful] > allowed).any():
                raise self._wrong(f"on {kind} windows it is off by up to {np.nanmax(np.abs(got - expected)):.3g}")
        return expected, got

    def _fragility(self, batch: Batch, expected: Floats) -> Floats:
        """How far rounding alone moves the model in each case, as it does on the edge of a tree's split."""
        precise = {name: array.astype(float) for name, array in batch.items()}
        moves = [self._distance(expected, self._trained(precise, self.absent))]
        for factor in (1 - _ROUNDING, 1 + _ROUNDING):
            nudged = {name: array * factor if f"{name}_mask" in batch else array for name, array in batch.items()}
            moves.append(self._distance(expected, self._trained(nudged, self.absent)))
        fragility: Floats = 2 * np.max(moves, axis=(0, 2, 3, 4))[:, None, None, None]
        # Where rounding changes the forecast outright, as in an exploding ReLU cell, no value is the right one.
        return np.where(fragility > LOSSY_TOLERANCE, np.inf, fragility)

    def _distance(self, expected: Floats, got: Floats) -> Floats:
        """0 where the model itself has overflowed."""
        layout = self.model.layout
        mean, spread = np.array([layout.statistics[name][:2] for name in layout.targets]).T
        with np.errstate(invalid="ignore"):
            distance = np.abs(got - expected) / (spread + np.abs(expected - mean))
        return np.where(np.isfinite(expected), distance, 0)

    def _trained(self, batch: Batch, absent: Collection[str]) -> Floats:
        with np.errstate(all="ignore"):
            given = {name: array * (name not in absent) for name, array in batch.items()}
            return _forecasts(self.model.graph.evaluate, given)

    def _exported(self, batch: Batch) -> Floats:
        """What is unmeasured goes in as NaN, which a file must ignore."""
        shapes = self.export.graph.inputs
        given = {
            name: np.where(batch[f"{name}_mask"], batch[name], np.nan) if f"{name}_mask" in shapes else batch[name]
            for name in shapes
        }
        return _forecasts(self.export.graph.evaluate, given)

    def _wrong(self, fault: str) -> WrongExport:
        way_out = "Try another --format." if self.precision == "float32" else "Export it with --precision float32."
        return WrongExport(f"The {self.precision} export of {self.model.source} was not kept: {fault}. {way_out}")


@one_thread()
def _forecasts(evaluate: Callable[[Batch], Batch], batch: Batch) -> Floats:
    """`[case, lead, 1 + quantile, target]`, with the mean first."""
    starts = range(0, count(batch), _CASES_AT_ONCE)
    outputs = joined(*(evaluate(part(batch, slice(start, start + _CASES_AT_ONCE))) for start in starts))
    return np.concatenate([outputs["mean"][:, :, None], outputs["quantiles"]], axis=2)


def _rmse(mean: Floats, batch: Batch) -> pl.Series:
    """Null for a target that was never measured."""
    squares = ((mean - batch["observed"]) * batch["observed_mask"]).astype(float) ** 2
    return (
        (pl.Series(squares.sum(axis=(0, 1))) / pl.Series(batch["observed_mask"].sum(axis=(0, 1)))).sqrt().fill_nan(None)
    )


def _excess(error: pl.Series, base: pl.Series) -> pl.Series:
    return error / base.replace(0, None) - 1
