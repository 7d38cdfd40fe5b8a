"""The .c and .h files around the lowered functions."""

import re
from collections.abc import Mapping
from math import prod
from pathlib import Path

import numpy as np

from airahead.data.durations import format_duration
from airahead.data.panel import Floats
from airahead.data.quantiles import LEVELS
from airahead.data.variables import OUTDOOR, describe
from airahead.exporting.c.expanding import expanded
from airahead.exporting.c.integers import rounded
from airahead.exporting.c.lowering import given_inputs, lower
from airahead.exporting.c.program import WIDEST, Program, Tables, initialiser
from airahead.exporting.c.text import identifier, quoted, templates
from airahead.exporting.source import Source
from airahead.graph.graphs import Graph
from airahead.models.exported.c import label, with_gaps
from airahead.models.layout import Layout
from airahead.records import record

_TEMPLATES = templates("airahead.exporting.c")
# Of a target's spread: what the self-test allows for another processor's rounding.
_TOLERANCE = {"float32": 0.002, "int8": 0.01}


@record
class _Function:
    inputs: dict[str, tuple[int, ...]]
    outputs: dict[str, tuple[int, ...]]
    body: str
    work: int
    kept: int

    @classmethod
    def of(cls, graph: Graph, tables: Tables, scales: Mapping[int, Floats], *, streaming: bool = False) -> "_Function":
        program = Program(tables)
        lower(program, graph, scales, streaming=streaming)
        places, size = program.places()
        inputs, lines = given_inputs(graph), "\n".join(program.lines)
        pointers = [
            *(f"const float *const in_{name} = (const float *)inputs->{name};" for name in inputs),
            *(f"float *const out_{name} = (float *)outputs->{name};" for name in graph.outputs),
            *(f"float *const {name} = cells + {place};" for name, place in places.items()),
        ]
        words = set(re.findall(r"\w+", lines))
        body = "".join(f"  {line}\n" for line in pointers if line.partition(" =")[0].split()[-1] in words) + lines
        outputs = {name: graph.nodes[position].shape for name, position in graph.outputs.items()}
        return cls(inputs, outputs, body, size + WIDEST, program.kept)


def refusal(graph: Graph, precision: str) -> str | None:
    return "it has regression trees" if any(node.operation == "forest" for node in graph.nodes) else None


def write(source: Source, precision: str, path: Path) -> list[Path]:
    graph, tables, layout, prefix = expanded(source.graph), Tables(), source.layout, identifier(path.stem)
    graph, scales = rounded(graph, source.cases) if precision == "int8" else (graph, {})
    whole = streamed = _Function.of(graph, tables, scales)
    if any(node.operation == "conv" for node in graph.nodes):
        streamed = _Function.of(graph, tables, scales, streaming=True)
    case = {name: array[:1] for name, array in source.cases.items()}
    spreads = np.array([layout.statistics[name].spread for name in layout.targets], np.float32)
    source.notes.append(_memory(whole, streamed, tables))
    return _write(
        path,
        "model",
        prefix=prefix,
        title=source.title,
        precision=precision,
        layout=layout,
        step=format_duration(layout.step),
        levels=", ".join(f"{level:.0%}" for level in LEVELS),
        columns=_columns(layout, whole.inputs),
        whole=whole,
        streamed=streamed,
        tables=tables,
        example=[initialiser(array[0]) for array in with_gaps(case, whole.inputs)],
        expected=initialiser(graph.evaluate(case)["mean"][0]),
        tolerances=initialiser(spreads * _TOLERANCE[precision]),
        label=label(prefix, graph.inputs, whole.outputs, source.description),
    )


def write_functions(path: Path, prefix: str, graphs: Mapping[str, Graph]) -> list[Path]:
    """Simplified float graphs, each as `PREFIX_NAME(const PREFIX_NAME_inputs *, PREFIX_NAME_outputs *, work)`."""
    tables = Tables()
    functions = {name: _Function.of(expanded(graph), tables, {}) for name, graph in graphs.items()}
    return _write(path, "steps", prefix=identifier(prefix), functions=functions, tables=tables)


def _memory(whole: _Function, streamed: _Function, tables: Tables) -> str:
    """The source's size says little of what a device needs."""
    inputs, outputs = (4 * sum(map(prod, shapes.values())) for shapes in (whole.inputs, whole.outputs))
    ram = inputs + outputs + 4 * (streamed.kept + max(whole.work, streamed.work))
    return (
        f"Its constants take {(tables.size + inputs) / 1000:,.1f} kB of flash, the self-test's window included, and "
        f"the code comes on top. A stream, the outputs and the work area take {ram / 1000:,.1f} kB of RAM."
    )


def _columns(layout: Layout, inputs: Mapping[str, object]) -> dict[str, list[tuple[str, str, str]]]:
    """For each array with variables as columns: their constants' names, their names as C strings, and their units."""
    arrays = {"window": layout.inputs, "weather": tuple(layout.weather), "target": layout.targets}
    columns = {}
    for array, variables in arrays.items():
        constants = [identifier(name).upper() for name in variables]
        if len(set(constants)) < len(constants):
            constants = [f"{constant}_{rank}" for rank, constant in enumerate(constants)]
        units = (describe(name.removeprefix(OUTDOOR)).unit.translate(_ASCII) for name in variables)
        if array in (*inputs, "target"):
            columns[array] = list(zip(constants, map(quoted, variables), units, strict=True))
    return columns


_ASCII = str.maketrans({"µ": "u", "³": "3", "°": "deg"})


def _write(path: Path, template: str, **facts: object) -> list[Path]:
    # The source carries the header's text, so that no file's name has to be written into it.
    header = _TEMPLATES.get_template(f"{template}.h").render(facts)
    texts = {path: _TEMPLATES.get_template(f"{template}.c").render(facts, header=header)}
    texts[path.with_suffix(".h")] = header
    for file, text in texts.items():
        file.write_text(text, "ascii")
    return list(texts)
