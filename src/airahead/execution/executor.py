"""Executor: what long work is handed to, without knowing where it will run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

from airahead.progress import Progress

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")
Task = Callable[[Progress], Result]
"""It may run in another process, and more than once, so it must change nothing outside itself."""


class Shared:
    """Marks data that many tasks refer to. It is sent once, and a worker keeps it from one task to the next."""


class Undelivered(Exception):
    """A task or its result did not get across: it cannot be pickled or imported, or the process has ended."""


class Executor(ABC):
    @abstractmethod
    def each(
        self,
        tasks: Mapping[Key, Task[Result]],
        finished: Callable[[Key, Result], None],
        stage: str,
        progress: Progress,
        family: Callable[[Key], Hashable] = lambda key: key,
    ) -> None:
        """Begin the tasks in order, and pass on each result as it comes, one at a time. An exception ends them all.

        Tasks of one `family` would compile the same program, and so are best left to one worker.
        """

    def map(self, tasks: Mapping[Key, Task[Result]], stage: str, progress: Progress) -> dict[Key, Result]:
        """The results, in the tasks' order."""
        results: dict[Key, Result] = {}
        self.each(tasks, results.__setitem__, stage, progress)
        return {key: results[key] for key in tasks}
