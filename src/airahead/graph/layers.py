"""Operations that bring their own weights, with the usual starting values."""

import math
from typing import Literal

import numpy as np

from airahead.graph.tensors import Tensor, apply, weight

Cell = Literal["rnn", "lstm", "gru"]
_GATES = {"rnn": 1, "lstm": 4, "gru": 3}


def _kernel(*shape: int, gain: float = 1.0) -> Tensor:
    return weight(np.zeros(shape), gain / math.sqrt(math.prod(shape[:-1])))


def dense(x: Tensor, units: int, activation: str | None = None, *, gain: float = 1.0) -> Tensor:
    """A fully connected layer over the last axis. With `gain=0` it starts out silent."""
    result = apply("dense", x, _kernel(x.shape[-1], units, gain=gain), weight(np.zeros(units)))
    return result.map(activation) if activation else result


def conv(
    x: Tensor,
    filters: int,
    size: tuple[int, ...],
    *,
    stride: int = 1,
    padding: Literal["valid", "same", "causal"] = "valid",
) -> Tensor:
    """A convolution of `[time, channel]` with `size=(n,)`, or of `[time, across, channel]` with `size=(n, m)`."""
    margins = [
        {"valid": [0, 0], "same": [(width - 1) // 2, width // 2], "causal": [width - 1, 0]}[padding] for width in size
    ]
    if padding == "valid":
        _check_window(x, size)
    kernel = _kernel(*size, x.shape[-1], filters)
    return apply("conv", x, kernel, weight(np.zeros(filters)), stride=[stride] * len(size), padding=margins)


def pool(x: Tensor, size: tuple[int, ...], reduction: Literal["max", "mean"] = "max") -> Tensor:
    """Reduce windows that do not overlap, over the axes before the channels."""
    _check_window(x, size)
    return apply("pool", x, size=list(size), stride=list(size), reduction=reduction)


def recurrent(x: Tensor, cell: Cell, units: int, activation: str = "tanh") -> Tensor:
    """`[time, channel]` to the hidden state after each step, `[time, units]`."""
    width = _GATES[cell] * units
    bias = np.zeros((2, width) if cell == "gru" else width)
    if cell == "lstm":
        bias[units : 2 * units] = 1  # An open forget gate lets early gradients through.
    return apply(cell, x, _kernel(x.shape[-1], width), _kernel(units, width), weight(bias), activation=activation)


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation over the last axis, with a trained gain and offset."""
    channels = x.shape[-1]
    return apply("normalise", x, epsilon=1e-5) * weight(np.ones(channels)) + weight(np.zeros(channels))


def dropout(x: Tensor, rate: float) -> Tensor:
    return apply("dropout", x, rate=rate) if rate else x


def _check_window(x: Tensor, size: tuple[int, ...]) -> None:
    if len(size) != len(x.shape) - 1 or any(width > length for width, length in zip(size, x.shape, strict=False)):
        raise ValueError(f"a window of {size} does not fit an input of shape {x.shape}")
