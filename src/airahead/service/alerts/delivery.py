"""Telling each destination of each episode, until it has worked once."""

import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from prometheus_client import Counter

from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.errors import InputError
from airahead.service.alerts.episodes import Episode, Episodes
from airahead.service.alerts.notifying import check_urls, notify
from airahead.service.alerts.settings import SILENT
from airahead.service.broker import Broker
from airahead.service.child import run_apart
from airahead.service.core import Service
from airahead.service.forecasting.cycle import TICK

log = logging.getLogger(__name__)

_MOST_LINES = 20
_PATIENCE = 5 * MINUTE


@dataclass
class _Destination:
    name: str
    """For the log, which must not hold a URL's secrets."""
    key: str
    send: Callable[[list[Episode]], bool]
    retry_at: datetime | None = None
    wait: timedelta = timedelta()


class Delivery:
    """Each destination has a job of its own, so one that hangs holds up no other."""

    def __init__(self, service: Service, book: Episodes) -> None:
        self._service, self._book = service, book
        self._attempts = Counter(
            "airahead_notifications", "Attempts to send alerts.", ["destination", "outcome"], registry=service.metrics
        )
        if urls := list(dict.fromkeys(url.get_secret_value() for url in service.config.alerts.notify)):
            run_apart(partial(check_urls, urls), _PATIENCE, service.stopping)
        for destination in (_notifier(number, url, service.stopping) for number, url in enumerate(urls, start=1)):
            service.schedule.every(TICK, f"Alerts to {destination.name}", self._job(destination))
        if (broker := service.broker) is not None:
            job = self._job(_Destination("MQTT", "mqtt", lambda episodes: _publish(broker, episodes)))
            service.schedule.every(TICK, "Alerts to MQTT", lambda: broker.connected and job())

    def _job(self, destination: _Destination) -> Callable[[], bool]:
        return lambda: self._deliver(destination)

    def _deliver(self, destination: _Destination) -> bool:
        now = self._service.clock.now()
        if destination.retry_at and now < destination.retry_at:
            return False
        if not (news := [(one, mark) for one in self._book.listed() if (mark := self._owed(one, destination, now))]):
            return False
        has_worked = destination.send([episode for episode, _ in news])
        self._attempts.labels(destination.name, "sent" if has_worked else "failed").inc()
        if has_worked:
            destination.retry_at, destination.wait = None, timedelta()
            self._book.mark((episode.id, mark) for episode, mark in news)
            self._book.save(now)
        else:
            destination.wait = min(max(2 * destination.wait, MINUTE), HOUR / 2)
            destination.retry_at = now + destination.wait
            log.warning("Alerts did not reach %s. Trying again in %d min.", destination.name, destination.wait / MINUTE)
        return has_worked

    def _owed(self, episode: Episode, destination: _Destination, now: datetime) -> str | None:
        """An episode that ended before it could be told is no news."""
        key = destination.key
        if episode.ended is None:
            return None if key in episode.told else key
        # The silence of a station that was removed ends too, and not because readings have resumed.
        is_wanted = self._service.config.alerts.all_clear and self._service.readings.series(episode.station)
        is_owed = is_wanted and key in episode.told and now - episode.ended < DAY
        return f"{key} end" if is_owed and f"{key} end" not in episode.told else None


def _publish(broker: Broker, episodes: list[Episode]) -> bool:
    for episode in episodes:
        broker.publish(broker.topic("alerts", episode.station), episode.as_json())
    return True


def _notifier(number: int, url: str, stopping: threading.Event) -> _Destination:
    def send(episodes: list[Episode]) -> bool:
        """One message, however many stations a plume reaches at once."""
        lines = [_sentence(episode) for episode in episodes]
        more = [f"And {len(lines) - _MOST_LINES:,} more."] * (len(lines) > _MOST_LINES)
        is_over = all(episode.ended for episode in episodes)
        # A title may become a header, so it holds no station's name.
        title = "airahead: " + ("all clear" if is_over else "alert" if len(lines) == 1 else f"{len(lines):,} alerts")
        work = partial(notify, url, title, "\n".join(lines[:_MOST_LINES] + more), is_over)
        with suppress(InputError):
            return bool(run_apart(work, _PATIENCE, stopping))
        return False

    return _Destination(f"notifier {number}", hashlib.sha256(url.encode()).hexdigest()[:8], send)


def _sentence(episode: Episode) -> str:
    if episode.ended is None:
        return episode.text
    over = "readings have resumed" if episode.rule == SILENT else f"no longer forecast: {episode.rule}"
    return f"{episode.station}: {over}."
