"""How many threads to use, and work shared among them."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import lru_cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_lock, _limit, _users = Lock(), ExitStack(), 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map` in threads, as NumPy and Polars let others run. Each keeps the caller's `np.errstate`."""
    if len(items) < 2:
        return list(map(work, items))
    context = copy_context()
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))


def side_by_side(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """`map` in threads, which takes only a few items ahead of its results, so that few are in memory."""
    pending = deque[Future[_Result]]()
    with ThreadPoolExecutor(cores()) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > cores():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@contextmanager
def one_thread() -> Iterator[None]:
    """For NumPy's linear algebra: these matrices gain nothing from more, and on a busy machine its threads stall.

    The limit is the whole process's, so it is lifted only when the last thread that asked for it is done.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import brings a new one."""
    return ThreadpoolController()
