"""Service: what every part of the process shares."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from functools import partial

from prometheus_client import CollectorRegistry

from airahead.errors import InputError
from airahead.service.broker import Broker
from airahead.service.clock import Clock, from_micros, to_micros
from airahead.service.config import Config
from airahead.service.credentials import Credentials
from airahead.service.intake.scalars import parse_time
from airahead.service.places import listed_places
from airahead.service.schedule import Schedule
from airahead.service.store.database import FILE_NAME, Database
from airahead.service.store.readings import ReadingStore
from airahead.service.store.weather import WeatherStore

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 5


class Service:
    """Making one opens the store and starts nothing."""

    def __init__(self, config: Config, clock: Clock) -> None:
        self.config, self.clock = config, clock
        try:
            config.state.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{config.state}: cannot be made ({error.strerror}). Give another --state.") from None
        self.places = listed_places(config)
        self.credentials = Credentials(config.state)
        self.database = Database(config.state / FILE_NAME)
        self.readings = ReadingStore(self.database, config.timezone, self.places.stations)
        self.weather = WeatherStore(self.database)
        self.schedule = Schedule(clock)
        self.broker = Broker(config.mqtt) if config.mqtt else None
        self.metrics = CollectorRegistry()
        self.stopping = threading.Event()
        self.workers: list[Callable[[], object]] = []
        """Each gets a thread while the service runs, and returns once `stopping` is set."""
        self.resources: list[AbstractContextManager[object]] = [self.broker] if self.broker else []
        """Entered at the start, and left once `stopping` is set."""

    @property
    def address(self) -> str:
        """Where it listened last."""
        return str(self.database.setting("address") or self.config.http.address(self.config.http.port))

    def station_called(self, name: str) -> str:
        """Its own name, from that or an alias."""
        return self.places.aliases.get(name, name)

    def moment(self, text: str | None) -> datetime | None:
        """From a user's words, which are on the local clock unless they have an offset."""
        now = to_micros(self.clock.now())
        return None if text is None else from_micros(parse_time(text, self.config.timezone, now))

    def _persist(self, work: Callable[[], object]) -> None:
        """A worker that failed for good would leave the service looking well and taking nothing in."""
        while not self.stopping.is_set():
            try:
                work()
                return
            except Exception:
                log.exception("A worker failed, and starts again")
                self.stopping.wait(_PATIENCE_SECONDS)

    @contextmanager
    def running(self) -> Iterator[None]:
        jobs: list[Callable[[], object]] = [
            partial(self.schedule.keep_running, job, self.stopping) for job in self.schedule.jobs
        ]
        workers: list[Callable[[], object]] = [partial(self._persist, work) for work in self.workers]
        threads = [threading.Thread(target=work, daemon=True) for work in (*workers, *jobs)]
        with ExitStack() as stack:
            for resource in self.resources:
                stack.enter_context(resource)
            for thread in threads:
                thread.start()
            try:
                yield
            finally:
                self.stopping.set()
                deadline = time.monotonic() + _PATIENCE_SECONDS
                for thread in threads:
                    thread.join(max(0, deadline - time.monotonic()))
