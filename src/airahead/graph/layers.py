"""Operations that bring their own weights, with the usual starting values."""

import math
from typing import Literal

import numpy as np

from airahead.graph.tensors import Tensor, apply, concat, weight

Cell = Literal["rnn", "lstm", "gru"]
_GATES = {"rnn": 1, "lstm": 4, "gru": 3}
ACTIVATIONS = ("linear", "relu", "sigmoid", "softplus", "tanh")
_MOST_WEIGHTS = 50_000_000


def _kernel(*shape: int, gain: float = 1.0, recurrent: bool = False) -> Tensor:
    if not 0 < math.prod(shape) <= _MOST_WEIGHTS:
        raise ValueError(f"a layer of {' × '.join(map(str, shape))} weights is empty or over {_MOST_WEIGHTS:,}")
    return weight(np.zeros(shape), gain, recurrent=recurrent)


def _checked(activation: str) -> str:
    if activation not in ACTIVATIONS:
        raise ValueError(f"there is no activation {activation}, only {', '.join(ACTIVATIONS)}")
    return activation


def dense(x: Tensor, units: int, activation: str | None = None, *, gain: float = 1.0) -> Tensor:
    """A fully connected layer over the last axis. With `gain=0` it starts out silent."""
    result = apply("dense", x, _kernel(x.shape[-1], units, gain=gain), weight(np.zeros(units)))
    return result.map(_checked(activation)) if activation else result


def conv(
    x: Tensor,
    filters: int,
    size: tuple[int, ...],
    activation: str | None = None,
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
    result = apply("conv", x, kernel, weight(np.zeros(filters)), stride=[stride] * len(size), padding=margins)
    return result.map(_checked(activation)) if activation else result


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
    kernels = _kernel(x.shape[-1], width), _kernel(units, width, recurrent=True)
    return apply(cell, x, *kernels, weight(bias), activation=_checked(activation))


def bidirectional(x: Tensor, cell: Cell, units: int, activation: str = "tanh", *, sequence: bool = True) -> Tensor:
    """Both directions side by side: `[time, 2 × units]`, or without `sequence` each one's final state."""
    forward, backward = (recurrent(way, cell, units, activation) for way in (x, _reversed(x)))
    return concat([forward, _reversed(backward)] if sequence else [last(forward), last(backward)])


def last(x: Tensor) -> Tensor:
    """The newest step of `[time, channel]`."""
    return x.select([-1], -2).reshape(-1)


def _reversed(x: Tensor) -> Tensor:
    return x.select(reversed(range(x.shape[-2])), -2)


def batch_normalise(x: Tensor) -> Tensor:
    """Batch normalisation of each channel. Its statistics are measured once, when training ends."""
    zeros, ones = np.zeros(x.shape[-1]), np.ones(x.shape[-1])
    return apply("standardise", x, weight(zeros), weight(ones), epsilon=1e-3) * weight(ones) + weight(zeros)


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation over the last axis, with a trained gain and offset."""
    channels = x.shape[-1]
    return apply("normalise", x, epsilon=1e-5) * weight(np.ones(channels)) + weight(np.zeros(channels))


def dropout(x: Tensor, rate: float) -> Tensor:
    if not 0 <= rate < 1:
        raise ValueError(f"a dropout of {rate} is not below 1")
    return apply("dropout", x, rate=rate) if rate else x


def _check_window(x: Tensor, size: tuple[int, ...]) -> None:
    if len(size) != len(x.shape) - 1 or any(width > length for width, length in zip(size, x.shape, strict=False)):
        kernel, given = (" × ".join(map(str, shape)) for shape in (size, x.shape[:-1]))
        raise ValueError(f"a kernel of {kernel} is larger than its input of {given}")
