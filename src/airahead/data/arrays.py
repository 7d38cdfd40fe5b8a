"""What NumPy has, without what it costs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def distinct(*arrays: ArrayLike) -> NDArray[Any]:
    """Their values, sorted and once each. Unless it also counts, `np.unique` imports `numpy.ma`, which takes 15 ms."""
    return np.unique(np.concatenate(arrays, axis=None), return_counts=True)[0]
