"""The cases that an export is calibrated on, and the others that it is checked on."""

from datetime import datetime
from math import prod

import numpy as np

from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.exporting.windows import Shapes, count, joined, part, plausible, with_gaps
from airahead.models.application import Application
from airahead.models.cases import Batch, Cases, weather_that_came
from airahead.models.forecaster import Forecaster
from airahead.models.options import ModelOptions
from airahead.records import record

_MOST_CASES = 2000
_MOST_VALUES = 6_000_000
_MADE_UP = 64
_FEWEST_CASES = 24
_GAPPY_SHARE = 8


@record
class Samples:
    calibration: Batch
    unseen: Batch
    """With `observed` and its mask, if the cases are real."""
    calibrated_until: datetime
    """The model's `trained_until`, or later if calibration had to read readings after that."""
    notes: tuple[str, ...] = ()

    @classmethod
    def made_up(cls, model: Forecaster, random: np.random.Generator) -> "Samples":
        calibration, unseen = (plausible(model.layout, model.graph.inputs, _MADE_UP, random) for _ in range(2))
        return cls(_partly_gappy(calibration, random), unseen, model.trained_until)

    @classmethod
    def of(cls, model: Forecaster, readings: Readings, random: np.random.Generator) -> "Samples":
        """Calibration takes the earlier cases and the check the later ones, parted where training ended if it can."""
        layout = model.layout
        applied = Application.of(model, readings, ModelOptions(), readings)
        measured = applied.measured
        origins, stations = np.nonzero(measured.any_measured(2)[:-1])
        if len(origins) < 3 * _FEWEST_CASES:
            raise InputError(
                f"{readings.source}: holds {len(origins):,} windows, and checking an export takes "
                f"{3 * _FEWEST_CASES}. Give --data more readings."
            )
        end = measured.timeline.index(readings.moment(model.trained_until, model.source))
        split, notes = int(np.searchsorted(origins, end)), list(readings.notes)
        if min(split, len(origins) - split) < _FEWEST_CASES:
            if split >= _FEWEST_CASES:
                notes.append("The model was trained on these readings, so its RMSE flatters. The costs are fair.")
            split = int(np.searchsorted(origins, origins[2 * len(origins) // 3])) or len(origins) // 2
        last = int(origins[split - 1])

        weather = None
        if model.reads_weather:
            weather = weather_that_came(applied.panel, layout, applied.surroundings)
            if not np.isnan(weather.values).all():
                notes.append("In half of the cases, the weather that came stood in for its forecast.")
        cases = Cases.of(applied.panel, layout, applied.surroundings, weather)
        most = max(_FEWEST_CASES, min(_MOST_CASES, _MOST_VALUES // sum(map(prod, model.graph.inputs.values()))))

        def gathered(pool: range, shapes: Shapes) -> Batch:
            chosen = pool.start + random.choice(len(pool), min(most, len(pool)), replace=False)
            batch = cases.gather(shapes, origins[chosen], stations[chosen])
            if weather is not None:
                if "observed" not in shapes and not batch["weather_mask"].any():
                    # A device may be given a forecast, though these readings hold no weather.
                    batch |= plausible(layout, {"weather": shapes["weather"]}, len(chosen), random)
                batch["weather"][1::2] = batch["weather_mask"][1::2] = 0
            return batch

        calibration = _partly_gappy(gathered(range(split), model.graph.inputs), random)
        unseen = gathered(range(split, len(origins)), model.graph.inputs | {"observed": (layout.leads,)})
        until = model.trained_until if last < end else measured.timeline.time(last + 1)
        return cls(calibration, unseen, until, tuple(notes))


def _partly_gappy(batch: Batch, random: np.random.Generator) -> Batch:
    """A device will meet gaps, even if these readings have none."""
    whole = count(batch) * (_GAPPY_SHARE - 1) // _GAPPY_SHARE
    return joined(part(batch, slice(whole)), with_gaps(part(batch, slice(whole, None)), random))
