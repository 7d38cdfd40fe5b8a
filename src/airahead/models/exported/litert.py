"""Running a .tflite file with LiteRT, on one thread."""

import json
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from airahead.errors import InputError
from airahead.graph.backends import Array
from airahead.graph.graphs import Graph
from airahead.models.exported.litert_steps import SATURATED, Grid, digest, scaling_path, unpacked
from airahead.records import record

DESCRIPTION = "airahead"
"""The name in the file's metadata."""

_STDERR = 2
_OPENING = Lock()


class Interpreted:
    """A file's own inputs to its own outputs."""

    def __init__(self, content: bytes) -> None:
        try:
            with _without_its_log():
                self._interpreter = Interpreter(model_content=content, num_threads=1)
                self._interpreter.allocate_tensors()
        except RuntimeError as error:
            raise ValueError(error) from error
        self._running = Lock()
        given, made = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        self._given = {end["name"]: end["index"] for end in given}
        self._made = {end["name"]: end["index"] for end in made}
        self.saturates = SATURATED in self._made
        self._shapes = {end["name"]: (tuple(end["shape"][1:].tolist()), end["dtype"]) for end in given + made}
        self.inputs = {name: self._shapes[name][0] for name in self._given}
        steps = {end["name"]: end["quantization"] for end in given + made if end["dtype"] == np.int8}
        self.grids = {name: Grid(scale, zero, 8) for name, (scale, zero) in steps.items()}
        model = schema.Model.GetRootAs(content)
        buffers = {entry.Name(): entry.Buffer() for entry in map(model.Metadata, range(model.MetadataLength()))}
        self.description: bytes = model.Buffers(buffers[DESCRIPTION.encode()]).DataAsNumpy().tobytes()

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        interpreter, count = self._interpreter, len(inputs[next(iter(self._given))])
        outputs = {name: np.empty((count, *self._shapes[name][0]), self._shapes[name][1]) for name in self._made}
        fed = [(index, self._cases(name, inputs)) for name, index in self._given.items()]
        read = [(index, outputs[name]) for name, index in self._made.items()]
        with self._running:
            for case in range(count):
                for index, array in fed:
                    interpreter.set_tensor(index, array[case])
                interpreter.invoke()
                for index, array in read:
                    array[case] = interpreter.get_tensor(index)
        return outputs

    def repeater(self, case: Mapping[str, Array]) -> Callable[[int], None]:
        """Of `invoke` alone."""
        self.evaluate(case)
        invoke = self._interpreter.invoke

        def repeat(times: int) -> None:
            for _ in range(times):
                invoke()

        return repeat

    def _cases(self, name: str, inputs: Mapping[str, Array]) -> Array:
        return np.ascontiguousarray(inputs[name], self._shapes[name][1])[:, None]


@record
class Scaled:
    """An int8-only file, with the float steps around it done here as firmware would do them."""

    before: Graph
    trunk: Interpreted
    after: Graph
    saturates = True

    @property
    def description(self) -> bytes:
        return self.trunk.description

    @property
    def inputs(self) -> dict[str, tuple[int, ...]]:
        read = self.before.inputs | self.after.inputs
        return {name: shape for name, shape in read.items() if name not in self.trunk.grids}

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        raw = self._measured(inputs)
        scaled = self.before.evaluate(raw)
        results = {name: self.trunk.grids[name].real(x) for name, x in self.trunk.evaluate(self._whole(scaled)).items()}
        return self.after.evaluate(raw | results) | {SATURATED: scaled[SATURATED].reshape(-1, 1)}

    def repeater(self, case: Mapping[str, Array]) -> Callable[[int], None]:
        """Of the file alone."""
        return self.trunk.repeater(self._whole(self.before.evaluate(self._measured(case))))

    def _measured(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        return {
            name: np.where(inputs.get(f"{name}_mask", 1) > 0, inputs[name], 0).astype(np.float32)
            for name in self.inputs
        }

    def _whole(self, scaled: Mapping[str, Array]) -> dict[str, Array]:
        return {name: self.trunk.grids[name].rounded(scaled[name]) for name in self.trunk.inputs}


def open_file(path: Path) -> Interpreted | Scaled:
    file = Interpreted(path.read_bytes())
    if not file.grids:
        return file
    if not (beside := scaling_path(path)).is_file():
        raise InputError(f"{path}: an int8-only file needs its scaling. Put {beside.name} from the export beside it.")
    try:
        scaling = json.loads(beside.read_bytes())
        owner, before, after = scaling["sha256"], unpacked(scaling["before"]), unpacked(scaling["after"])
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{beside}: damaged. Copy it again from the export.") from error
    if owner != digest(path):
        raise InputError(f"{beside}: belongs to another export than {path.name}. Copy the two together.")
    return Scaled(before, file, after)


@contextmanager
def _without_its_log() -> Iterator[None]:
    """LiteRT greets the terminal from C++, and has no setting against that."""
    with _OPENING, Path(os.devnull).open("wb") as nowhere:
        terminal = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(terminal, _STDERR)
            os.close(terminal)
