"""The files beside an int8-only model, which take firmware from readings to its integers and back."""

import json
from math import prod
from pathlib import Path
from typing import Any

from airahead.exporting.c.files import write_functions
from airahead.exporting.c.lowering import given_inputs
from airahead.exporting.c.text import identifier, templates
from airahead.exporting.litert.assembling import Integers
from airahead.exporting.litert.lines import straight_lines
from airahead.exporting.simplifying import simplified
from airahead.exporting.windows import columns
from airahead.models.exported.litert_steps import digest, packed, scaling_path

_TEMPLATES = templates("airahead.exporting.litert")
_CLOCK = ("hour", "weekday from 0 on Monday", "day of the year from 1")


def write_scaling(integers: Integers, model: Path) -> list[Path]:
    """As JSON, and as a C file with its header."""
    described = {"model": integers.source.title, "sha256": digest(model), **_arrays(integers), **_tensors(integers)}
    steps = {"before": simplified(integers.before), "after": simplified(integers.parts.after)}
    table, prefix = scaling_path(model), identifier(model.stem)
    table.write_text(json.dumps(described | {name: packed(graph) for name, graph in steps.items()}, indent=1) + "\n")

    source, header = write_functions(scaling_path(model, ".c"), prefix, steps)
    read = {name: [raw for raw in given_inputs(graph) if raw not in integers.grids] for name, graph in steps.items()}
    with header.open("a", encoding="ascii") as file:
        file.write(_TEMPLATES.get_template("scaling.h").render(described, prefix=prefix, read=read))
    return [table, source, header]


def _arrays(integers: Integers) -> dict[str, Any]:
    layout, shapes = integers.source.layout, given_inputs(integers.source.graph)
    names = columns(layout) | {"clock": _CLOCK, "bearings": ("km east", "km north") * layout.neighbours}
    readings = {name: {"shape": shape, "columns": names[name]} for name, shape in shapes.items()}
    return {"readings": readings, "targets": layout.targets}


def _tensors(integers: Integers) -> dict[str, Any]:
    trunk, lines = integers.parts.trunk, straight_lines(integers)

    def end(index: int, name: str, shape: tuple[int, ...]) -> dict[str, Any]:
        return {
            "name": name,
            "index": index,
            "shape": [1, *shape],
            "size": prod(shape),
            "scale": integers.grids[name].scale,
            "zero_point": integers.grids[name].zero,
            "columns": [column._asdict() for column in lines[name]] if name in lines else None,
        }

    shapes = {"inputs": trunk.inputs, "outputs": {name: trunk.nodes[at].shape for name, at in trunk.outputs.items()}}
    return {side: [end(index, *entry) for index, entry in enumerate(shapes[side].items())] for side in shapes}
