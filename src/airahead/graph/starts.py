"""The random values that a kernel starts from."""

import math

import numpy as np
from numpy.typing import NDArray

SCHEMES = ("lecun", "glorot", "he", "small")


def random_start(
    shape: tuple[int, ...], scheme: str, random: np.random.Generator, *, gain: float, recurrent: bool
) -> NDArray[np.float32]:
    """For a kernel shaped `[..., input, output]`. A recurrent one is orthogonal under every scheme."""
    if not gain:
        return np.zeros(shape, np.float32)
    fan_in, fan_out = math.prod(shape[:-1]), math.prod(shape[:-2]) * shape[-1]
    if recurrent:
        basis, triangle = np.linalg.qr(random.standard_normal(shape[::-1]))
        values = (basis * np.sign(np.diag(triangle))).T
    elif scheme in ("lecun", "he"):
        values = random.standard_normal(shape) * math.sqrt((2 if scheme == "he" else 1) / fan_in)
    else:
        values = random.uniform(-1, 1, shape) * (math.sqrt(6 / (fan_in + fan_out)) if scheme == "glorot" else 0.05)
    return np.asarray(gain * values, np.float32)
