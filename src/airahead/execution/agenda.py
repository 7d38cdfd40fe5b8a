"""Agenda: which tasks are left, and which of them a thread should take next."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from threading import get_ident
from typing import Any

from airahead.execution.executor import Task


class Agenda:
    """A thread keeps to one family. At the end it joins in another's, if that is worth compiling for again."""

    def __init__(
        self, tasks: Mapping[Any, Task[Any]], finished: Callable[[Any, Any], None], family: Callable[[Any], Hashable]
    ) -> None:
        self.tasks, self.done = tasks, 0
        self.error: BaseException | None = None
        families: defaultdict[Hashable, deque[Any]] = defaultdict(deque)
        for key in tasks:
            families[family(key)].append(key)
        self._finished, self._family, self._unclaimed = finished, family, deque(families.values())
        self._claimed: defaultdict[int, deque[Any]] = defaultdict(deque)
        self._begun: dict[int, float] = {}
        self._known: set[tuple[int, Hashable]] = set()
        self._first_seconds = self._further_seconds = 0.0

    @property
    def has_waiting(self) -> bool:
        """For this thread."""
        if self.error or self._unclaimed or self._claimed[get_ident()]:
            return not self.error
        longest = max(self._claimed.values(), key=len)
        return bool(longest) and (
            self._has_compiled(longest[-1]) or len(longest) * self._further_seconds >= self._first_seconds
        )

    def take(self) -> Any:
        self._begun[get_ident()] = time.monotonic()
        if not (own := self._claimed[get_ident()]) and self._unclaimed:
            own += self._unclaimed.popleft()
        return own.popleft() if own else max(self._claimed.values(), key=len).pop()

    def finish(self, key: Any, result: object) -> None:
        seconds = time.monotonic() - self._begun[get_ident()]
        if self._has_compiled(key):
            self._further_seconds = seconds
        else:
            self._first_seconds = seconds
        self._known.add((get_ident(), self._family(key)))
        self._finished(key, result)
        self.done += 1

    def give_up(self, key: Any) -> None:
        """With the rest of its family."""
        self._unclaimed.appendleft(deque([key, *self._claimed.pop(get_ident())]))

    def _has_compiled(self, key: Any) -> bool:
        return (get_ident(), self._family(key)) in self._known
