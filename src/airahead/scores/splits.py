"""Which stretches of history are held back from a fit."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_SHORTEST_BLOCK_DAYS = 5
_LONG_HISTORY_DAYS = 365


def held_back(measured: NDArray[np.int64], steps: int, leads: int, steps_per_day: int) -> NDArray[np.bool_]:
    """A mask over `steps`: blocks spread evenly through the `measured` steps, the last of them at the very end.

    One block at the end would leave the newest season out of the fit and every other season out of the calibration.
    A block spans several horizons, so that most of its cases are far from anything fitted.
    """
    share = 0.15 if len(measured) > _LONG_HISTORY_DAYS * steps_per_day else 0.25
    blocks = max(1, int(share * len(measured) / max(3 * leads, _SHORTEST_BLOCK_DAYS * steps_per_day)))
    mask = np.zeros(steps, bool)
    for period in np.array_split(measured, blocks):
        mask[period[-max(1, round(share * len(period)))] : period[-1] + 1] = True
    return mask


def forward_chaining(measured: NDArray[np.int64], folds: int) -> list[range]:
    """The steps that each fold is scored on; it is fitted on all that come before them.

    The `measured` steps are cut into equal blocks, so that an outage empties no fold. The first is only fitted on.
    """
    starts = [int(block[0]) for block in np.array_split(measured, folds + 1)[1:]]
    return [range(start, stop) for start, stop in pairwise([*starts, int(measured[-1]) + 1])]
