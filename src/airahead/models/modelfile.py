"""The model file: safetensors, with one JSON description, a format version and a checksum. Nothing is pickled."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from airahead.atomic import replacing
from airahead.data.panel import Floats
from airahead.errors import InputError

FORMAT_VERSION = 2
_KEY = "airahead"
_LONGEST_HEADER = 50_000_000


def write_model(path: Path, description: dict[str, Any], arrays: dict[str, Floats]) -> None:
    header = {"format": FORMAT_VERSION, "checksum": _checksum(description, arrays), "model": description}
    text, stored = json.dumps(header, separators=(",", ":")), dict[str, Any](arrays)
    if len(text) > _LONGEST_HEADER:
        # Safetensors refuses a header of 100 MB, which a few hundred regions reach, but no array.
        stored[_KEY], text = np.frombuffer(text.encode(), np.uint8), json.dumps({"format": FORMAT_VERSION})
    with replacing(path) as scratch:
        scratch.write_bytes(save(stored, {_KEY: text}))


def read_model(path: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
    if not path.is_file():
        raise InputError(f"{path}: no such model file. Check the path, or make one with `airahead train`.")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if _KEY in arrays:
            header = json.loads(arrays.pop(_KEY).tobytes())
        newer = header["format"] > FORMAT_VERSION
        intact = 1 <= header["format"] <= FORMAT_VERSION and header["checksum"] == _checksum(header["model"], arrays)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error}). Check its permissions.") from error
    except (SafetensorError, ValueError, KeyError, TypeError):
        newer = intact = False
    if newer:
        raise InputError(
            f"{path}: written by a newer airahead (model format {header['format']}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade airahead, or train the model again with this version."
        )
    if not intact:
        raise InputError(
            f"{path}: damaged, or not an airahead model file. Copy it again, or make a new one with `airahead train`."
        )
    return header["model"], arrays


def _checksum(description: dict[str, Any], arrays: dict[str, Floats]) -> str:
    digest = hashlib.sha256(json.dumps(description).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
