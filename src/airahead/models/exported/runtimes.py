"""What runs each kind of exported file, and what that needs installed."""

import os
import shlex
import shutil
from importlib import import_module
from pathlib import Path

from airahead.errors import InputError
from airahead.extras import require
from airahead.models.exported.runner import Runner

RUNNERS = {".onnx": "onnx", ".tflite": "litert", ".c": "c"}
"""By extension, the module beside this one that has an `open_file`."""

_PACKAGES = {".onnx": "onnxruntime", ".tflite": "ai_edge_litert"}


def check_runtime(suffix: str) -> None:
    if suffix in _PACKAGES:
        require(f"A {suffix} file", "export", _PACKAGES[suffix])
    elif not shutil.which(compiler := shlex.split(os.environ.get("CC", "").strip() or "cc")[0]):
        raise InputError(
            f"A .c file needs a C compiler, and {compiler} was not found. Install gcc or clang, or set CC."
        )


def open_runner(path: Path) -> Runner:
    suffix = path.suffix.lower()
    check_runtime(suffix)
    runner: Runner = import_module(f"{__package__}.{RUNNERS[suffix]}").open_file(path)
    return runner
