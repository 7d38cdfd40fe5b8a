"""The interpreter and the allocator, set for a small machine whose threads take turns."""

import ctypes
import gc
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 0.0005
"""A thread that comes back from the network or the disk waits this long for a busy one, each time."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -3, -4, -8
_LARGE_NETWORK = 100
_one_at_a_time = threading.Lock()


def tune_polars() -> None:
    """Have its allocator keep one pool, and give freed memory back at once. This works only before its import."""
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:0,muzzy_decay_ms:0,narenas:1"


def tune_process() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Else every full collection walks the libraries' objects, and stops all threads for as long.
    gc.freeze()
    if _GLIBC:
        # By default each thread keeps the most that it ever held, in a heap of its own.
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 2**21), (_M_TRIM_THRESHOLD, 2**23)):
            _GLIBC.mallopt(option, value)


@contextmanager
def heavy_work(stations: int) -> Iterator[None]:
    """A cycle, or an index's sample paths. Side by side they would end no sooner, and their memory would add up."""
    with _one_at_a_time:
        try:
            yield
        finally:
            if stations <= _LARGE_NETWORK:
                give_back()
            elif _GLIBC:
                # Else a large network's cycle spends a third of its time being given fresh pages.
                for option, value in ((_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**30)):
                    _GLIBC.mallopt(option, value)


def give_back() -> None:
    """After heavy work: the heap's free pages, which lie among those in use."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
