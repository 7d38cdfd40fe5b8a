"""Two parts of one job at once, where neither keeps the cores busy alone."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from threading import Event
from typing import TypeVar

from airahead.progress import Progress

_Result = TypeVar("_Result")


@contextmanager
def alongside(work: Callable[[Progress], _Result]) -> Iterator[Future[_Result]]:
    """Do it in another thread. If the block is left first, as by Ctrl-C, it ends at its next report of progress."""
    left = Event()

    def go_on(stage: str, done: float) -> None:
        if left.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(copy_context().run, work, go_on)
        finally:
            left.set()
