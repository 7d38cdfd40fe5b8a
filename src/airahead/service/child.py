"""Heavy work in a short-lived process, which holds up no thread of the service and takes its memory with it."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from airahead.data.durations import format_duration
from airahead.errors import InputError

_Result = TypeVar("_Result")


def run_apart(work: Callable[[], _Result], timeout: timedelta, stopping: threading.Event) -> _Result | None:
    """None if the service stopped first. Any failure is an InputError.

    As in `multiprocessing`, `work` is a module's function or a partial of one. Unlike it, no tracker process stays.
    Both it and its result go through pipes, which a full disk does not stop. The result must fit one: a few kB.
    """
    deadline, command = time.monotonic() + timeout.total_seconds(), [sys.executable, "-P", "-m", __name__]
    # In a process group of its own, Ctrl-C does not reach it before the service has begun to stop.
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        with suppress(BrokenPipeError), open(process.stdin.fileno(), "wb", closefd=False) as pipe:
            pickle.dump(work, pipe)
        while process.poll() is None and time.monotonic() < deadline and not stopping.wait(0.05):
            pass
        status = process.poll()
        process.kill()
        answer = process.stdout.read() if status == 0 else b""
    if status == 0:
        result: _Result | InputError = pickle.loads(answer)
        if isinstance(result, InputError):
            raise result
        return result
    if stopping.is_set():
        return None
    if status is None:
        raise InputError(f"It took over {format_duration(timeout)}, and was stopped.")
    raise InputError(f"Its process ended with status {status}. Unless the log says why, memory ran out.")


def _end_with_the_service() -> None:
    """The pipe closes however the service ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What the work prints goes to the log.
        try:
            work = pickle.load(sys.stdin.buffer)
            threading.Thread(target=_end_with_the_service, daemon=True).start()
            result = work()
        except InputError as error:
            result = InputError(str(error))
        pickle.dump(result, answer)


if __name__ == "__main__":
    _main()
