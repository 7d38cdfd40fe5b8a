"""An ONNX graph in the making."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from airahead.data.panel import Floats
from airahead.records import record

Shape = tuple[int, ...]


@record(eq=False)
class Value:
    """A tensor that depends on the inputs. Reshaping one costs no node until another needs it in that shape."""

    name: str
    shape: Shape
    """As the network sees it, without the batch axis."""
    held: Shape
    """As ONNX holds it, after a first axis that is the batch or a multiple of it."""

    def reshaped(self, shape: Shape) -> "Value":
        return replace(self, shape=shape)


Operand = Value | Floats


class Builder:
    """Nodes and constants by name. What is asked for twice is written once."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names: dict[Hashable, str] = {}

    def node(self, kind: str, *inputs: str, output: int = 0, **attributes: Any) -> str:
        """The name of a node's output; those before it are left out."""
        key = (kind, inputs, output, repr(attributes))
        if key not in self._names:
            self._names[key] = name = f"{kind.lower()}{len(self.nodes)}"
            self.nodes.append(helper.make_node(kind, inputs, [""] * output + [name], **attributes))
        return self._names[key]

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        array: Any = np.asarray(values, dtype)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._names:
            self._names[key] = f"c{len(self.constants)}"
            self.constants.append(numpy_helper.from_array(array, self._names[key]))
        return self._names[key]

    def integers(self, values: ArrayLike) -> str:
        return self.constant(values, np.int64)

    def name(self, operand: Operand, held: Shape | None = None) -> str:
        """The operand in its own shape after the batch axis, or with these as its last axes."""
        if not isinstance(operand, Value):
            return self.constant(operand)
        held = operand.shape if held is None else held
        return operand.name if held == operand.held else self.node("Reshape", operand.name, self.integers([-1, *held]))
