"""A graph as an ONNX file with a free batch dimension."""

import json
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

from onnx import TensorProto, ValueInfoProto, helper

from airahead.data.quantiles import LEVELS
from airahead.data.variables import OUTDOOR, describe
from airahead.exporting.onnx.builder import Builder, Operand, Shape, Value
from airahead.exporting.onnx.operations import EMITTERS
from airahead.exporting.rewriting import RECURRENT, sole_readers, takes_last_step
from airahead.exporting.source import Source
from airahead.exporting.windows import columns
from airahead.graph.graphs import Graph
from airahead.models.exported.onnx import DESCRIPTION

# Those of ONNX 1.13, so that runtimes which are years old open the file.
_OPSET, _IR_VERSION = 18, 8


def refusal(graph: Graph, precision: str) -> str | None:
    unknown = {node.operation for node in graph.nodes if node.inputs} - set(EMITTERS)
    return f"ONNX has no {min(unknown)} operation" if unknown else None


def write(source: Source, precision: str, path: Path) -> list[Path]:
    graph, onnx = _with_last_states(source.graph), Builder()
    values: dict[int, Operand] = dict(graph.arrays)
    for position, node in enumerate(graph.nodes):
        if node.operation == "input":
            values[position] = _input(onnx, node.attributes["name"], graph)
        elif node.inputs:
            inputs = (values[source] for source in node.inputs)
            values[position] = EMITTERS[node.operation](onnx, node.shape, *inputs, **node.attributes)
    for name, position in graph.outputs.items():
        onnx.nodes.append(helper.make_node("Identity", [onnx.name(values[position])], [name]))
    body = helper.make_graph(
        onnx.nodes,
        "forecast",
        [_end(name, shape) for name, shape in graph.inputs.items()],
        [_end(name, graph.nodes[position].shape) for name, position in graph.outputs.items()],
        onnx.constants,
    )
    model = helper.make_model(
        body,
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="airahead",
        doc_string=source.title,
    )
    helper.set_model_props(model, {DESCRIPTION: b64encode(source.description).decode(), "layout": _legend(source)})
    path.write_bytes(model.SerializeToString())
    return [path]


def _with_last_states(graph: Graph) -> Graph:
    """A recurrent layer that is read at its last step alone gives only that step."""
    nodes = list(graph.nodes)
    for source, position in sole_readers(graph).items():
        layer, node = graph.nodes[source], graph.nodes[position]
        if layer.operation in RECURRENT and takes_last_step(node, layer):
            nodes[source] = replace(layer, shape=node.shape)
            nodes[position] = replace(node, operation="reshape", attributes={"axes": 2, "shape": node.shape})
    return replace(graph, nodes=tuple(nodes))


def _input(onnx: Builder, name: str, graph: Graph) -> Value:
    shape = graph.inputs[name]
    if (mask := f"{name}_mask") in graph.inputs:
        # A product with the mask would let a NaN through.
        name = onnx.node("Where", onnx.node("Cast", mask, to=TensorProto.BOOL), name, onnx.constant(0))
    return Value(name, shape, shape)


def _end(name: str, shape: Shape) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])


def _legend(source: Source) -> str:
    """What the axes stand for, for a program that has the file and nothing of airahead."""
    layout = source.layout
    named = {name: variables for name, variables in columns(layout).items() if name in source.graph.inputs}
    variables = dict.fromkeys(variable for group in (layout.targets, *named.values()) for variable in group)
    return json.dumps(
        {
            "step_seconds": layout.step.total_seconds(),
            "columns": named,
            "targets": layout.targets,
            "levels": LEVELS,
            "units": {name: describe(name.removeprefix(OUTDOOR)).unit for name in variables},
        }
    )
