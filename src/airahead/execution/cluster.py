"""A Ray cluster that is already running, and of which this machine is a node."""

import logging
import os
import re
import socket
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from airahead.errors import InputError
from airahead.execution.executor import Executor, Key, Result, Shared, Task, Undelivered
from airahead.execution.parcels import pack, pack_shared, perform, result_of
from airahead.extras import require
from airahead.progress import Progress

log = logging.getLogger(__name__)

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+)):(\d{1,5})")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECT_SECONDS = 10
# The head speaks HTTP/2, in which each side begins with a frame of settings.
_SETTINGS = b"\4"
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(3) + _SETTINGS + bytes(5)
_RETRIES = 5
# Tasks beyond the cores keep them busy, and tell an autoscaler that more are wanted.
_QUEUED = 64


@contextmanager
def connected(address: str, jobs: int | None) -> Iterator[Executor]:
    """A connection that the caller's own program has made is used, and stays open."""
    require("--ray", "ray", "ray")
    if address != "auto":
        _check_reachable(address)
    import ray

    if ray.is_initialized():
        yield _Cluster(address, jobs)
        return
    try:
        try:
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
        except ray.exceptions.AuthenticationError as error:
            raise InputError(f"--ray {address}: {_gist(error)}.") from error
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise InputError(
                f"--ray {address}: cannot join the cluster ({_gist(error.__cause__ or error)}). This machine must be "
                "one of its nodes (`ray start --address`), with the same Python and Ray."
            ) from error
        yield _Cluster(address, jobs)
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself would try for minutes."""
    if not (parts := _ADDRESS.fullmatch(address)) or int(parts[3]) >= 2**16:
        raise InputError(
            f"--ray {address}: not an address. Give the head's HOST:PORT, as `ray start` prints it, or auto."
        )
    host, answer = parts[1] or parts[2], None
    try:
        with socket.create_connection((host, int(parts[3])), _CONNECT_SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "").lower() not in ("1", "true"):
                connection.sendall(_GREETING)
                answer = connection.recv(4, socket.MSG_WAITALL)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"--ray {address}: nothing answers there ({getattr(error, 'strerror', None) or error}). "
            "Start a cluster with `ray start --head`, or leave out --ray to use this machine."
        ) from error
    if answer is not None and answer[3:] != _SETTINGS:
        raise InputError(
            f"--ray {address}: what answers there is not a Ray head. Give the address that `ray start --head` prints, "
            "whose port is usually 6379."
        )
    if host in _LOOPBACK:
        # Or Ray swaps it for the address that a socket towards a public resolver gets.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")


class _Cluster(Executor):
    def __init__(self, address: str, jobs: int | None) -> None:
        import ray

        self._ray, self._address, self._jobs = ray, address, jobs
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(_on_a_worker)
        self._stored: WeakKeyDictionary[Shared, Any] = WeakKeyDictionary()
        self._version = version("airahead")
        if not self._cores:
            log.warning("The cluster has no cores yet, so the work waits for a node that has.")

    def each(
        self,
        tasks: Mapping[Key, Task[Result]],
        finished: Callable[[Key, Result], None],
        stage: str,
        progress: Progress,
        family: Callable[[Key], Hashable] = lambda key: key,
    ) -> None:
        waiting, running = iter(tasks), dict[Any, Key]()
        progress(stage, 0)
        try:
            for done in range(1, len(tasks) + 1):
                for key in islice(waiting, max((self._jobs or self._cores + _QUEUED) - len(running), 0)):
                    running[self._submit(tasks[key])] = key
                (ready,), _ = self._ray.wait(list(running))
                finished(running.pop(ready), result_of(self._ray.get(ready)))
                progress(stage, done / len(tasks))
        except (Undelivered, ImportError) as error:
            raise InputError(
                f"--ray {self._address}: the work cannot be sent to the cluster ({error}). Each node needs "
                "airahead[train,ray] and whatever your own architecture imports, which may hold no open file or lock."
            ) from error
        except self._ray.exceptions.RayError as error:
            raise InputError(
                f"--ray {self._address}: the cluster could not finish a task ({_gist(error)}). Check that each node "
                "has airahead and enough memory; --jobs runs fewer tasks at once."
            ) from error
        finally:
            for unfinished in running:
                self._ray.cancel(unfinished, force=True)

    @property
    def _cores(self) -> int:
        return int(self._ray.cluster_resources().get("CPU", 0))

    def _submit(self, task: Task[Any]) -> Any:
        parcel, shared = pack(task)
        for data in shared.values():
            if data not in self._stored:
                # As an array, workers read it in place.
                self._stored[data] = self._ray.put(np.frombuffer(pack_shared(data), np.uint8))
        return self._remote.remote(self._version, parcel, list(shared), *map(self._stored.get, shared.values()))


def _on_a_worker(wanted: str, parcel: bytes, names: list[str], *shared: NDArray[np.uint8]) -> bytes:
    if (found := version("airahead")) != wanted:
        raise RuntimeError(f"{socket.gethostname()} has airahead {found}, not {wanted}")
    os.environ.setdefault("PJRT_NPROC", "1")
    return perform(parcel, lambda name: shared[names.index(name)].data)


def _gist(error: BaseException) -> str:
    lines = str(getattr(error, "cause", None) or error).strip().splitlines() or [type(error).__name__]
    return (lines[-1] if any(line.startswith("Traceback") for line in lines) else lines[0]).rstrip(".:")
