"""Ten bits for a forecast, from eight-bit outputs.

One byte over all that a pollutant can reach has steps of several µg/m³, the largest rounding error of a next-hour
model. So each value is given four times, each a quarter of a step higher, and the mean of those has a quarter's error.
"""

from dataclasses import replace
from math import prod

import numpy as np

from airahead.exporting.quantising.cutting import Parts
from airahead.exporting.quantising.planning import LEAST_HEADROOM
from airahead.exporting.rewriting import rebuilt
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, apply, placeholder

_COPIES = 4
# More values mean later leads, whose own errors dwarf a step.
_MOST_VALUES = 16
# Of a value that was equalised to ±1.
_STEP = 2 * LEAST_HEADROOM / 255


def with_repeated_outputs(parts: Parts) -> Parts:
    outputs = parts.trunk.tensors()
    repeated = {
        name: _repeated(x) for name, x in outputs.items() if x.operation == "dense" and prod(x.shape) <= _MOST_VALUES
    }

    def averaged(position: int, x: Tensor) -> Tensor:
        if x.operation != "input" or (name := x.attributes["name"]) not in repeated:
            return x
        return placeholder(name, *repeated[name].shape).reshape(_COPIES, -1, axes=1).mean(-2).reshape(*x.shape)

    return replace(parts, trunk=Graph.of(**outputs | repeated), after=Graph.of(**rebuilt(parts.after, averaged)))


def _repeated(layer: Tensor) -> Tensor:
    kernel, bias = (np.asarray(part.value) for part in layer.inputs[1:])
    shifts = (np.arange(_COPIES) - (_COPIES - 1) / 2) * (_STEP / _COPIES)
    return apply("dense", layer.inputs[0], np.tile(kernel, _COPIES), np.add.outer(shifts, bias).ravel())
