"""This machine's cores. The caller works through the tasks itself, and helper processes join in once they are ready.

So a small job never waits for a process, and whatever a helper cannot finish, the caller does.
"""

import logging
from collections.abc import Callable, Hashable, Mapping
from contextlib import closing
from threading import Condition, Thread
from typing import TYPE_CHECKING

from airahead.execution.agenda import Agenda
from airahead.execution.executor import Executor, Key, Result, Task, Undelivered
from airahead.progress import Progress
from airahead.threads import one_thread

if TYPE_CHECKING:
    from airahead.execution.helper import Helper

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 0.1
_ONE_FEWER = "The work goes on without one of its processes: %s."


class Local(Executor):
    def __init__(self, jobs: int) -> None:
        self._jobs, self._is_closed = jobs, False
        self._changed = Condition()
        self._agenda: Agenda | None = None
        self._threads: list[Thread] = []
        self._helpers: list[Helper] = []

    @one_thread()
    def each(
        self,
        tasks: Mapping[Key, Task[Result]],
        finished: Callable[[Key, Result], None],
        stage: str,
        progress: Progress,
        family: Callable[[Key], Hashable] = lambda key: key,
    ) -> None:
        agenda, under_way = Agenda(tasks, finished, family), 0.0

        def report(of_stage: str, share: float) -> None:
            nonlocal under_way
            if agenda.error:
                raise agenda.error
            under_way = share if of_stage == stage else under_way
            progress(stage, min((agenda.done + under_way) / max(len(tasks), 1), 1))

        try:
            self._offer(agenda)
            while True:
                with self._changed:
                    report(stage, 0)
                    if agenda.done == len(tasks):
                        return
                    if not agenda.has_waiting:
                        self._changed.wait()
                        continue
                    key = agenda.take()
                self._finish(agenda, key, tasks[key](report))
        except BaseException as error:
            self._fail(agenda, error)
            raise
        finally:
            self._agenda = None

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for helper in self._helpers:
            helper.kill()
        for thread in self._threads:
            thread.join()

    def _offer(self, agenda: Agenda) -> None:
        if (wanted := min(self._jobs, len(agenda.tasks)) - 1) < 1:
            return
        # Here, since a lone fit need not wait for it, and beside a busy thread an import takes a second.
        from airahead.execution.helper import Helper

        with self._changed:
            self._agenda = agenda
            self._changed.notify_all()
        while len(self._threads) < wanted:
            (thread := Thread(target=self._employ, args=[Helper], daemon=True)).start()
            self._threads.append(thread)

    def _employ(self, start: Callable[[], "Helper"]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed, _PATIENCE_SECONDS)
            if not (agenda := self._awaited()):
                return
            try:
                self._helpers.append(helper := start())
            except OSError as cause:
                log.warning(_ONE_FEWER, cause)
                return
        with closing(helper):
            try:
                helper.warm_up(list(agenda.tasks.values())[-1])
                del agenda  # Its data need not outlive it.
                while self._delegate(helper):
                    pass
            except Undelivered as cause:
                if not self._is_closed:
                    log.warning(_ONE_FEWER, cause)

    def _delegate(self, helper: "Helper") -> bool:
        """One task, once there is one. False at the end."""
        with self._changed:
            if not (agenda := self._awaited()):
                return False
            key = agenda.take()
        try:
            self._finish(agenda, key, helper.perform(agenda.tasks[key]))
        except Undelivered:
            with self._changed:
                agenda.give_up(key)
                self._changed.notify_all()
            raise
        except Exception as error:
            self._fail(agenda, error)
        return True

    def _awaited(self) -> Agenda | None:
        """One with tasks waiting, or None at the end. The lock must be held."""
        while not self._is_closed:
            if (agenda := self._agenda) and agenda.has_waiting:
                return agenda
            self._changed.wait()
        return None

    def _finish(self, agenda: Agenda, key: object, result: object) -> None:
        with self._changed:
            if not agenda.error:
                agenda.finish(key, result)
            self._changed.notify_all()

    def _fail(self, agenda: Agenda, error: BaseException) -> None:
        with self._changed:
            agenda.error = agenda.error or error
            self._changed.notify_all()
