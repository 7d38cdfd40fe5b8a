"""Helper: another Python process that performs tasks, and ends when its parent does, however that happens.

Unlike those of `multiprocessing`, it never imports the parent's script, which so needs no `__main__` guard.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

from airahead.execution.executor import Task, Undelivered
from airahead.execution.parcels import pack, pack_shared, perform, result_of

# A helper has one core's worth of work, and these libraries would each start a thread for every core.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "PJRT_NPROC"), "1")


class Helper:
    def __init__(self) -> None:
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        pipe = subprocess.PIPE
        # In a process group of its own, Ctrl-C reaches only the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, env=environment, process_group=0
        )

    def warm_up(self, sample: Task[Any]) -> None:
        """Returns once it has started, and has the modules and the shared data of such a task."""
        self.perform(partial(_ignore, sample))

    def perform(self, task: Task[Any]) -> Any:
        parcel, shared = pack(task)
        reply = self._ask(parcel)
        while isinstance(reply, str):
            reply = self._ask(pack_shared(shared[reply]))
        return result_of(reply)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:
            pass

    def _ask(self, message: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            _send(message, self._process.stdin)
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise Undelivered(f"it ended with status {self._process.wait()}, as when memory runs out") from None


def _ignore(*_: object) -> None:
    pass


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a user's architecture prints must not be taken for a reply.
    messages: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    def answer(reply: object) -> Any:
        with suppress(BrokenPipeError):
            _send(reply, replies)
        return messages.get()

    Thread(target=listen, daemon=True).start()
    parcel = messages.get()
    while True:
        parcel = answer(perform(parcel, answer))


if __name__ == "__main__":
    _serve()
