"""Running an exported C file: it is compiled for this processor with `$CC` and `$CFLAGS`, and called in place."""

import base64
import ctypes
import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from airahead.data.panel import Floats
from airahead.errors import InputError
from airahead.graph.backends import Array
from airahead.records import record

Shapes = dict[str, tuple[int, ...]]

_LABEL = re.compile(rb"/\* For airahead:\n([\w+/=\n]+)\*/\s*$")
_CALLER = """
void airahead_run(const NAME_inputs *inputs, NAME_outputs *outputs, long cases, long times, NAME_work *work) {
  while (times--) for (long i = 0; i < cases; i++) { NAME_forecast(inputs + i, outputs + i, work); __asm__ volatile("" ::: "memory"); }
}
const long airahead_sizes[] = {sizeof(NAME_inputs), sizeof(NAME_outputs), sizeof(NAME_work)};
"""  # noqa: E501


def label(prefix: str, inputs: Shapes, outputs: Shapes, description: bytes) -> str:
    """The comment that ends a file, from which it can be opened again."""
    content = json.dumps([prefix, inputs, outputs]).encode() + b"\n" + description
    return f"/* For airahead:\n{base64.encodebytes(content).decode()}*/"


def with_gaps(inputs: Mapping[str, Array], names: Iterable[str]) -> list[Floats]:
    """These inputs as C takes them: NaN where the mask is 0."""
    return [np.where(inputs.get(f"{name}_mask", 1) > 0, inputs.get(name, 0), np.nan).astype("f") for name in names]


@record
class Compiled:
    description: bytes
    inputs: Shapes
    outputs: Shapes
    library: ctypes.CDLL
    saturates = False

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        run, results = self._loaded(inputs)
        run(1)
        parts = np.split(results, np.cumsum([prod(shape) for shape in self.outputs.values()])[:-1], axis=1)
        return {name: part.reshape(-1, *shape) for (name, shape), part in zip(self.outputs.items(), parts, strict=True)}

    def repeater(self, case: Mapping[str, Array]) -> Callable[[int], None]:
        return self._loaded(case)[0]

    def _loaded(self, inputs: Mapping[str, Array]) -> tuple[Callable[[int], None], Floats]:
        arrays = with_gaps(inputs, dict.fromkeys(name.removesuffix("_mask") for name in self.inputs))
        rows = [array.reshape(len(array), prod(array.shape[1:])) for array in arrays]
        cases = np.ascontiguousarray(np.concatenate(rows, axis=1))  # C reads one whole case after another.
        results = np.empty((len(cases), sum(map(prod, self.outputs.values()))), np.float32)
        *sizes, room = (ctypes.c_long * 3).in_dll(self.library, "airahead_sizes")
        if sizes != [4 * cases.shape[1], 4 * results.shape[1]]:
            raise ValueError("the inputs do not have the shapes that the C file takes")
        work = np.empty(room // 4, np.float32)

        def run(times: int) -> None:
            counts = ctypes.c_long(len(cases)), ctypes.c_long(times)
            self.library.airahead_run(cases.ctypes, results.ctypes, *counts, work.ctypes)

        return run, results


def open_file(path: Path) -> Compiled:
    code = path.read_bytes().replace(b"\r\n", b"\n")
    if not (found := _LABEL.search(code)):
        raise ValueError("it does not end with the comment that `airahead export` writes")
    facts, _, description = base64.decodebytes(found[1]).partition(b"\n")
    prefix, *sides = json.loads(facts)
    inputs, outputs = ({name: tuple(shape) for name, shape in side.items()} for side in sides)
    compiler = shlex.split(os.environ.get("CC") or "cc")
    flags = shlex.split(os.environ.get("CFLAGS", "-march=native"))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = str(Path(folder) / "model.so")
        command = [*compiler, "-O2", *flags, "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-lm"]
        built = subprocess.run(command, input=code + _CALLER.replace("NAME", prefix).encode(), capture_output=True)
        if built.returncode:
            lines = built.stderr.decode(errors="replace").splitlines() or ["no message"]
            reason = next((line for line in lines if "error" in line), lines[0])
            raise InputError(f"{path.name}: {compiler[0]} cannot compile it ({reason}). Check $CC and $CFLAGS.")
        return Compiled(description, inputs, outputs, ctypes.CDLL(library))
