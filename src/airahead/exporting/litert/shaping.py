"""Moving values about without changing them.

A slot may have more leading axes of length 1 than its node, which spares most reshapes.
"""

from collections.abc import Sequence
from math import prod

import numpy as np

from airahead.exporting.litert.flatbuffer import Slot, Subgraph
from airahead.exporting.rewriting import stride

# LiteRT for Microcontrollers joins no more.
_MOST_JOINED = 10


def reshaped(into: Subgraph, x: Slot, shape: Sequence[int]) -> Slot:
    return x if x.shape == tuple(shape) else into.result("RESHAPE", [x, into.indices(shape)], shape)


def ranked(into: Subgraph, x: Slot, rank: int) -> Slot:
    return reshaped(into, x, ((1,) * rank + x.shape)[-rank:])


def viewed(into: Subgraph, x: Slot, shape: Sequence[int]) -> Slot:
    """In this shape, but for leading axes of length 1."""
    return x if x.shape[-len(shape) :] == tuple(shape) and prod(x.shape) == prod(shape) else reshaped(into, x, shape)


def resized(shape: Sequence[int], axis: int, length: int) -> list[int]:
    changed = list(shape)
    changed[axis] = length
    return changed


def selected(into: Subgraph, x: Slot, axis: int, indices: Sequence[int]) -> Slot:
    shape, rank = resized(x.shape, axis, len(indices)), len(x.shape)
    if x.shape[axis] == len(indices) == 1:
        return x
    if not (step := stride(indices)):
        return into.result("GATHER", [x, into.indices(indices)], shape, axis=rank + axis)
    # Counted from the end, so that a reversal can run through position 0.
    stop = indices[-1] + 1 if step > 0 else indices[-1] - 1 - x.shape[axis]
    bounds = resized([0] * rank, axis, indices[0]), resized(x.shape, axis, stop), resized([1] * rank, axis, step)
    return into.result("STRIDED_SLICE", [x, *map(into.indices, bounds)], shape, beginMask=0)


def concatenated(into: Subgraph, parts: Sequence[Slot], axis: int) -> Slot:
    if len(parts) > _MOST_JOINED:
        return concatenated(into, [concatenated(into, parts[:_MOST_JOINED], axis), *parts[_MOST_JOINED:]], axis)
    rank = max(len(part.shape) for part in parts)
    parts = [ranked(into, part, rank) for part in parts]
    shape = resized(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return into.result("CONCATENATION", parts, shape, axis=rank + axis)


def transposed(into: Subgraph, x: Slot, first: int, second: int) -> Slot:
    order = list(range(len(x.shape)))
    order[first], order[second] = order[second], order[first]
    return into.result("TRANSPOSE", [x, into.indices(order)], [x.shape[axis] for axis in order])


def image(into: Subgraph, x: Slot, padding: Sequence[Sequence[int]] = ()) -> Slot:
    """`[1, height, width, channel]`, with zeros around the axes before the channels."""
    x = ranked(into, x, 4)
    if not np.any(padding):
        return x
    margins = np.array([*[(0, 0)] * (3 - len(padding)), *padding, (0, 0)])
    return into.result("PAD", [x, into.indices(margins)], (x.shape + margins.sum(axis=1)).tolist())
