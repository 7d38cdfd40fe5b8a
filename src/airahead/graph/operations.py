"""Every operation's meaning, written once for both array libraries.

An operation takes the backend, its input arrays and its attributes. Channels come last, and axes count from the end
so that they mean the same with and without a batch.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from airahead.graph.backends import Array, Backend

OPERATIONS: dict[str, Callable[..., Array]] = {}

# Slices have the cheaper gradient, but many of them are slow to compile.
_MOST_SLICES = 7


def _operation(function: Callable[..., Array]) -> Callable[..., Array]:
    OPERATIONS[function.__name__] = function
    return function


def _from_namespace(name: str) -> Callable[..., Array]:
    return lambda backend, *arrays, **attributes: getattr(backend.xp, name)(*arrays, **attributes)


UFUNCS = (
    *("add", "subtract", "multiply", "divide", "maximum", "minimum"),
    *("abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "floor"),
)
OPERATIONS.update((name, _from_namespace(name)) for name in (*UFUNCS, "matmul", "max", "cumsum"))


def _sum(backend: Backend, x: Array, *, axis: int, keepdims: bool = False) -> Array:
    # NumPy's own sum is several times slower than a product where the last axis is short.
    if backend.xp is np and keepdims and axis == -2:
        return np.ones((1, x.shape[-2]), x.dtype) @ x
    if backend.xp is np and keepdims and axis == -1:
        return (x.reshape(-1, x.shape[-1]) @ np.ones(x.shape[-1], x.dtype)).reshape(*x.shape[:-1], 1)
    return x.sum(axis=axis, keepdims=keepdims)


OPERATIONS["sum"] = _sum


@_operation
def mean(backend: Backend, x: Array, *, axis: int, keepdims: bool = False) -> Array:
    return _sum(backend, x, axis=axis, keepdims=keepdims) / x.shape[axis]


@_operation
def linear(backend: Backend, x: Array) -> Array:
    return x


@_operation
def relu(backend: Backend, x: Array) -> Array:
    return backend.xp.maximum(x, 0)


@_operation
def sigmoid(backend: Backend, x: Array) -> Array:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return 0.5 + 0.5 * backend.xp.tanh(0.5 * x)


@_operation
def softplus(backend: Backend, x: Array) -> Array:
    # Unlike `logaddexp`, this is vectorised. Above 20 the result is x, to rounding.
    below = backend.xp.minimum(x, 20)
    return backend.xp.log(1 + backend.xp.exp(below)) + (x - below)


@_operation
def softmax(backend: Backend, x: Array) -> Array:
    powers = backend.xp.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@_operation
def normalise(backend: Backend, x: Array, *, epsilon: float) -> Array:
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / backend.xp.sqrt((centred * centred).mean(axis=-1, keepdims=True) + epsilon)


@_operation
def select(backend: Backend, x: Array, *, axis: int, indices: Sequence[int] | Array) -> Array:
    chosen = _positions(tuple(indices))
    if backend.xp is np and not isinstance(chosen, slice):
        return x.take(chosen, axis)
    return x[(..., chosen, *[slice(None)] * (-1 - axis))]


@lru_cache(maxsize=4096)
def _positions(indices: tuple[int, ...]) -> slice | Array:
    """A slice, if they are evenly spaced."""
    if len(strides := set(np.diff(indices).tolist()) or {1}) == 1 and (stride := strides.pop()):
        stop = indices[-1] + (1 if stride > 0 else -1)
        return slice(indices[0], stop if stop >= 0 else None, stride)
    return np.array(indices)


@_operation
def fill(backend: Backend, x: Array, mask: Array, *, linear: bool) -> Array:
    """Close the gaps of `[time, channel]` with the reading before each, or with a line to the one after.

    A gap at either end takes the nearest reading, and a channel with none stays as it is.
    """
    xp, time = backend.xp, np.arange(x.shape[-2], dtype=np.float32)[:, None, None]

    def hold(held: Array, item: Array) -> tuple[Array, Array]:
        held = xp.where(xp.isnan(item), held, item)
        return held, held

    # Each reading, and for a line also its time, is carried forwards and backwards across the gaps.
    values = xp.where(mask > 0, x, np.nan).swapaxes(0, 1)
    known = xp.stack([values, values * 0 + time] if linear else [values], axis=1)
    first, after = backend.scan(hold, known[-1], known[::-1])
    before = backend.scan(hold, first, known)[1]
    filled = before[:, 0]
    if linear:
        after = xp.where(xp.isnan(after[::-1]), before, after[::-1])
        filled = filled + (time - before[:, 1]) / xp.maximum(after[:, 1] - before[:, 1], 1) * (after[:, 0] - filled)
    return xp.where(xp.isnan(filled), 0, filled).swapaxes(0, 1)


@_operation
def standardise(backend: Backend, x: Array, mean: Array, variance: Array, *, epsilon: float) -> Array:
    """Each channel by the batch's own statistics in training, and by the stored ones afterwards."""
    if backend.batch_statistics:
        rows = x.reshape(-1, x.shape[-1])
        mean, variance = rows.mean(axis=0), rows.var(axis=0)
    return (x - mean) / backend.xp.sqrt(variance + epsilon)


@_operation
def noise(backend: Backend, spread: Array) -> Array:
    return spread * (0 if backend.random is None else backend.random.standard_normal(spread.shape))


@_operation
def forest(backend: Backend, x: Array, columns: Array, thresholds: Array, leaves: Array) -> Array:
    """The mean of full binary trees in heap order: `[tree, split]` twice, and `[tree, leaf, output]`."""
    trees, splits = np.arange(len(columns)), columns.shape[1]
    node = backend.xp.zeros((len(x), len(trees)), np.int32)
    for _ in range(splits.bit_length()):
        values = backend.xp.take_along_axis(x, columns[trees, node].astype(np.int32), axis=1)
        node = 2 * node + 1 + (values > thresholds[trees, node])
    return leaves[trees, node - splits].mean(axis=1)


@_operation
def reshape(backend: Backend, x: Array, *, axes: int, shape: Sequence[int]) -> Array:
    return x.reshape(*x.shape[: x.ndim - axes], *shape)


@_operation
def transpose(backend: Backend, x: Array, *, axes: Sequence[int]) -> Array:
    return backend.xp.swapaxes(x, *axes)


@_operation
def concat(backend: Backend, *arrays: Array, axis: int) -> Array:
    return backend.xp.concatenate(arrays, axis=axis)


@_operation
def dropout(backend: Backend, x: Array, *, rate: float) -> Array:
    if backend.random is None:
        return x
    return x * (backend.random.random(x.shape) >= rate) / (1 - rate)


@_operation
def thin(backend: Backend, x: Array, *, axis: int) -> Array:
    return x if backend.leads is None else backend.xp.take(x, backend.leads, axis=axis, mode="clip")


@_operation
def dense(backend: Backend, x: Array, kernel: Array, bias: Array) -> Array:
    return (x.reshape(-1, x.shape[-1]) @ kernel + bias).reshape(*x.shape[:-1], kernel.shape[-1])


def _patches(backend: Backend, x: Array, size: Sequence[int], stride: Sequence[int]) -> Array:
    """What lies under each place of a window sliding over the axes before the channels, as that place's channels.

    They are ordered `[across, time, channel]`.
    """
    xp = backend.xp
    for axis, width, step in zip(range(-1 - len(size), -1), size, stride, strict=True):
        starts = np.arange(0, x.shape[axis] - width + 1, step)
        if width <= _MOST_SLICES:
            x = xp.concatenate([select(backend, x, axis=axis, indices=starts + tap) for tap in range(width)], axis=-1)
        else:
            places = starts[:, None] + np.arange(width)
            x = xp.expand_dims(x, axis - 1) if width == x.shape[axis] else xp.take(x, places, axis=axis, mode="clip")
            x = xp.moveaxis(x, axis, -2)
            x = x.reshape(*x.shape[:-2], -1)
    return x


@_operation
def conv(
    backend: Backend, x: Array, kernel: Array, bias: Array, *, stride: Sequence[int], padding: Sequence[Sequence[int]]
) -> Array:
    # As one matrix product: on a CPU, and at these sizes, that is far faster than a convolution routine.
    padded = backend.xp.pad(x, [(0, 0), *map(tuple, padding), (0, 0)]) if np.any(padding) else x
    columns = _patches(backend, padded, kernel.shape[:-2], stride)
    return dense(backend, columns, kernel.swapaxes(0, -3).reshape(-1, kernel.shape[-1]), bias)


@_operation
def pool(backend: Backend, x: Array, *, size: Sequence[int], stride: Sequence[int], reduction: str) -> Array:
    patches = _patches(backend, x, size, stride)
    return OPERATIONS[reduction](backend, patches.reshape(*patches.shape[:-1], -1, x.shape[-1]), axis=-2)


def _recur(backend: Backend, cell: Callable[..., Any], states: int, units: int, sequence: Array) -> Array:
    """Run `cell(item, *state) -> state` along time from zeros; a state's first part is the output."""

    def step(state: Any, item: Array) -> tuple[Any, Array]:
        state = cell(item, *state)
        return state, state[0]

    start = (backend.xp.zeros((len(sequence), units), sequence.dtype),) * states
    if sequence.shape[1] == 1:
        return step(start, sequence[:, 0])[1][:, None]
    return backend.scan(step, start, sequence.swapaxes(0, 1))[1].swapaxes(0, 1)


def _gates(
    backend: Backend, x: Array, kernel: Array, recurrent: Array, bias: Array
) -> tuple[Array, Callable[..., Array]]:
    """A sequence to step along, and a function from its item and the hidden state to what drives the gates."""
    if x.shape[1] == 1:
        return dense(backend, x, kernel, bias), lambda drive, hidden: drive
    if 2 * len(kernel) >= len(recurrent):
        return dense(backend, x, kernel, bias), lambda drive, hidden: drive + hidden @ recurrent
    # Widening a narrow input for all steps at once would only fill the memory.
    joined, ones = backend.xp.concatenate([kernel, recurrent, bias[None]]), np.ones((len(x), 1), np.float32)
    return x, lambda item, hidden: backend.xp.concatenate([item, hidden, ones], axis=-1) @ joined


@_operation
def rnn(backend: Backend, x: Array, kernel: Array, recurrent: Array, bias: Array, *, activation: str) -> Array:
    sequence, gates = _gates(backend, x, kernel, recurrent, bias)

    def cell(item: Array, hidden: Array) -> tuple[Array]:
        return (OPERATIONS[activation](backend, gates(item, hidden)),)

    return _recur(backend, cell, 1, len(recurrent), sequence)


@_operation
def lstm(backend: Backend, x: Array, kernel: Array, recurrent: Array, bias: Array, *, activation: str) -> Array:
    """Gates in the order input, forget, candidate, output."""
    squash = OPERATIONS[activation]
    sequence, gates = _gates(backend, x, kernel, recurrent, bias)

    def cell(item: Array, hidden: Array, memory: Array) -> tuple[Array, Array]:
        admit, keep, candidate, show = backend.xp.split(gates(item, hidden), 4, axis=-1)
        memory = sigmoid(backend, keep) * memory + sigmoid(backend, admit) * squash(backend, candidate)
        return sigmoid(backend, show) * squash(backend, memory), memory

    return _recur(backend, cell, 2, len(recurrent), sequence)


@_operation
def gru(backend: Backend, x: Array, kernel: Array, recurrent: Array, bias: Array, *, activation: str) -> Array:
    """Gates in the order update, reset, candidate. The reset follows the product, so `bias` has two rows."""

    def cell(drive: Array, hidden: Array) -> tuple[Array]:
        now, before = (
            backend.xp.split(part, 3, axis=-1) for part in (drive, dense(backend, hidden, recurrent, bias[1]))
        )
        keep, reset = sigmoid(backend, now[0] + before[0]), sigmoid(backend, now[1] + before[1])
        return (keep * hidden + (1 - keep) * OPERATIONS[activation](backend, now[2] + reset * before[2]),)

    return _recur(backend, cell, 1, len(recurrent), dense(backend, x, kernel, bias[0]))
