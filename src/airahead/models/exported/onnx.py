"""Running an ONNX file with ONNX Runtime, on one thread."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from airahead.graph.backends import Array
from airahead.records import record

DESCRIPTION = "airahead"
"""The key in the file's metadata."""

_OUTPUTS = ("mean", "quantiles")
_CASES_AT_ONCE = 64


@record
class OnnxRunner:
    session: onnxruntime.InferenceSession
    description: bytes
    inputs: dict[str, tuple[int, ...]]
    saturates = False

    def evaluate(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        feed = self._feed(inputs)
        parts = [
            self.session.run(_OUTPUTS, {name: array[start : start + _CASES_AT_ONCE] for name, array in feed.items()})
            for start in range(0, max(map(len, feed.values())), _CASES_AT_ONCE)
        ]
        return dict(zip(_OUTPUTS, map(np.concatenate, zip(*parts, strict=True)), strict=True))

    def repeater(self, case: Mapping[str, Array]) -> Callable[[int], None]:
        feed = self._feed(case)

        def repeat(times: int) -> None:
            for _ in range(times):
                self.session.run(_OUTPUTS, feed)

        return repeat

    def _feed(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        return {name: np.ascontiguousarray(inputs[name], np.float32) for name in self.inputs}


def open_file(path: Path) -> OnnxRunner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    except (errors.Fail, errors.InvalidArgument, errors.InvalidGraph, errors.InvalidProtobuf, RuntimeError) as error:
        raise ValueError(error) from error
    description = b64decode(session.get_modelmeta().custom_metadata_map.get(DESCRIPTION, ""))
    return OnnxRunner(session, description, {given.name: tuple(given.shape[1:]) for given in session.get_inputs()})
