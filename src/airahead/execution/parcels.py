"""A task as bytes for another process, and its result on the way back. None of these bytes is ever stored."""

import io
import os
import pickle
import secrets
import sys
import traceback
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from airahead.execution.executor import Shared, Undelivered
from airahead.progress import silent
from airahead.threads import one_thread

_MOST_KEPT = 4
_names: WeakKeyDictionary[Shared, str] = WeakKeyDictionary()
_kept: OrderedDict[str, Shared] = OrderedDict()
_packing = Lock()


def pack(task: object) -> tuple[bytes, dict[str, Shared]]:
    """The parcel, and by name what it leaves out for being Shared."""
    shared: dict[str, Shared] = {}
    return _pickled(task, shared), shared


def pack_shared(shared: Shared) -> bytes:
    return _pickled(shared, None)


def perform(parcel: bytes, fetch: Callable[[str], bytes | memoryview]) -> bytes:
    """Run a parcel's task. `fetch` gives what `pack_shared` made of something that this process does not hold."""
    # Or the first process to use a GPU would take most of its memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        task = _unpickled(parcel, fetch)
        with one_thread():
            return _pickled((task(silent), None), None)
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return _pickled((None, error), None)


def result_of(reply: bytes) -> Any:
    """What `perform` returned, or raised."""
    try:
        result, error = pickle.loads(reply)
    except Exception as cause:
        raise Undelivered(f"its reply cannot be read: {cause}") from cause
    if error:
        raise error
    return result


def _pickled(value: object, shared: dict[str, Shared] | None) -> bytes:
    own: set[ModuleType] = set()

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: object) -> str | None:
            if shared is None or not isinstance(part, Shared):
                return None
            shared[name := _names.setdefault(part, secrets.token_hex(16))] = part
            return name

        def reducer_override(self, part: object) -> Any:
            if (module := _users_module(part)) and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                own.add(module)
            return super().reducer_override(part)

    def attempt() -> bytes:
        Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
        return file.getvalue()

    with _packing:
        try:
            # A task in another thread may fill a cached property meanwhile, which breaks the walk over its object.
            for _ in range(3):
                with suppress(RuntimeError):
                    return attempt()
            return attempt()
        except Exception as error:
            raise Undelivered(str(error)) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _users_module(part: object) -> ModuleType | None:
    """Its module, if in the current folder or beside the script. No other machine has that, so it goes along."""
    if not isinstance(part, ModuleType | FunctionType | type):
        return None
    name = str(part.__name__ if isinstance(part, ModuleType) else part.__module__)
    top = name.partition(".")[0]
    if top in ("airahead", "__main__") or not (file := getattr(sys.modules.get(top), "__file__", None)):
        return None
    folder = Path(file).parents[Path(file).stem == "__init__"]
    # A notebook's script is a launcher among the installed packages.
    is_own = folder in (Path.cwd(), Path(sys.argv[0]).resolve().parent) and not folder.name.endswith("-packages")
    return sys.modules.get(name) if is_own else None


def _unpickled(parcel: bytes, fetch: Callable[[str], bytes | memoryview]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> Shared:
            _kept[name] = _kept.pop(name) if name in _kept else pickle.loads(fetch(name))
            if len(_kept) > _MOST_KEPT:
                _kept.popitem(last=False)
            return _kept[name]

    try:
        return Unpickler(io.BytesIO(parcel)).load()
    except Exception as error:
        raise Undelivered(str(error)) from error
