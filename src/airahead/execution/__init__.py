"""Independent tasks side by side: on this machine's cores, or on a Ray cluster. Where they run changes no result."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from airahead.errors import InputError
from airahead.execution.executor import Executor, Shared, Task
from airahead.execution.local import Local
from airahead.threads import cores

__all__ = ["IN_TURN", "Executor", "Shared", "Task", "executing"]

IN_TURN: Executor = Local(1)
"""One task after another, in the calling thread."""


@contextmanager
def executing(jobs: int | None = None, ray: str | None = None) -> Iterator[Executor]:
    """At most `jobs` tasks at once, by default one for each core: here, or on the cluster at the address `ray`."""
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs {jobs}: nothing would run. Give 1 or more.")
    if ray is None:
        with closing(Local(jobs or cores())) as local:
            yield local
    else:
        from airahead.execution.cluster import connected

        with connected(ray, jobs) as cluster:
            yield cluster
