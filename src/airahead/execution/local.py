"""This machine's cores. The caller works through the tasks itself, and helper processes join in once they are ready.

So a small job never waits for a process, and whatever a helper cannot finish, the caller does.
"""

import logging
from collections.abc import Callable, Hashable, Mapping
from contextlib import closing
from threading import Condition, Thread
from typing import TYPE_CHECKING

from airahead.execution.agenda import Agenda
from airahead.execution.executor import Executor, Key, Result, Task
from airahead.progress import Progress
from airahead.threads import one_thread

if TYPE_CHECKING:
    from airahead.execution.helper import Helper

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 0.25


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
        under_way = 0.0

        def report(of_stage: str, share: float) -> None:
            nonlocal under_way
            if agenda.error:
                raise agenda.error
            under_way = share if of_stage == stage else under_way
            progress(stage, min((agenda.done + under_way) / max(len(tasks), 1), 1))

        agenda = Agenda(tasks, finished, family)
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
            with self._changed:
                agenda.error = error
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
        with self._changed:
            self._agenda = agenda
            self._changed.notify_all()
        while len(self._threads) < wanted:
            (thread := Thread(target=self._help, daemon=True)).start()
            self._threads.append(thread)

    def _finish(self, agenda: Agenda, key: object, result: object) -> None:
        with self._changed:
            if not agenda.error:
                agenda.finish(key, result)
            self._changed.notify_all()

    def _awaited(self) -> Agenda | None:
        """One with tasks waiting, or None at the end. The lock must be held."""
        while not self._is_closed:
            if (agenda := self._agenda) and agenda.has_waiting:
                return agenda
            self._changed.wait()
        return None

    def _help(self) -> None:
        with self._changed:
            if self._changed.wait_for(lambda: self._is_closed, _PATIENCE_SECONDS) or not self._awaited():
                return
            from airahead.execution.helper import Helper, Lost
            from airahead.execution.parcels import Unsendable

            self._helpers.append(helper := Helper())
        with closing(helper):
            try:
                helper.warm_up()
                while True:
                    with self._changed:
                        if not (agenda := self._awaited()):
                            return
                        key = agenda.take()
                    try:
                        self._finish(agenda, key, helper.perform(agenda.tasks[key]))
                    except (Lost, Unsendable):
                        with self._changed:
                            agenda.give_up(key)
                            self._changed.notify_all()
                        raise
                    except Exception as error:
                        with self._changed:
                            agenda.error = agenda.error or error
                            self._changed.notify_all()
            except (Lost, Unsendable) as cause:
                if not self._is_closed:
                    log.warning("The work goes on without one of its processes: %s.", cause)
