"""Intake: deliveries in, on the disk before anyone is told so."""

import logging
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from prometheus_client import Counter

from airahead.errors import InputError
from airahead.io.notes import shown
from airahead.service.clock import to_micros
from airahead.service.core import Service
from airahead.service.intake.parcels import Delivery, Parcel, Unpacker
from airahead.service.intake.rules import Rules
from airahead.service.store.messages import MessageStore
from airahead.service.store.readings import Addition
from airahead.service.store.series import Row

log = logging.getLogger(__name__)

_BYTES_A_TRANSACTION = 1_000_000
_CLOCK_STEP = 1_000_000
"""Microseconds. A clock that goes back by more was set."""


class Intake:
    def __init__(self, service: Service) -> None:
        self.service, self.rules = service, Rules(service.config, service.places.aliases)
        self.messages = MessageStore(service.database)
        self._lock = threading.Lock()
        self._waiting = deque[tuple[Delivery, Future[Parcel]]]()
        self._thread = ThreadPoolExecutor(1, "intake")
        self._arrival = 0
        self._last_reason: tuple[int, str] = (0, "")
        self._readings, self._left_out, self._rejected, self._repeats = (
            Counter(f"airahead_{name}", text, registry=service.metrics)
            for name, text in {
                "readings": "Readings stored from messages.",
                "values_left_out": "Values that were missing or impossible.",
                "messages_rejected": "Messages with a fault, which /api/v1/rejects lists.",
                "frames_repeated": "Frames that came again and were passed over.",
            }.items()
        )

    def now(self) -> int:
        """A time of arrival. No two are equal, or a message would replace the one just before it."""
        now = to_micros(self.service.clock.now())
        self._arrival = now if abs(now - self._arrival) > _CLOCK_STEP or now > self._arrival else self._arrival + 1
        return self._arrival

    def take(self, deliveries: Sequence[Delivery]) -> list[Parcel]:
        """Store what is good, and keep each faulty message with its reason, in one transaction. Raises Unwritable."""
        with self._lock:
            parcels = [self._unpacked(delivery) for delivery in deliveries]
            with self.service.readings.adding() as addition:
                admitted: dict[str, set[str]] = {}
                for parcel in parcels:
                    self._admit(parcel, addition, admitted)
                rejects = [
                    (parcel.delivery.received, shown(parcel.delivery.source), reason(parcel), parcel.delivery.body)
                    for parcel in parcels
                    if parcel.faults
                ]
                self.messages.reject(addition.connection, rejects)
            self._readings.inc(len(addition.rows))
            self._left_out.inc(sum(parcel.left_out for parcel in parcels))
            self._rejected.inc(len(rejects))
            # A line a minute at most, however many there are.
            if rejects and (minute := rejects[0][0] // 60_000_000) != self._last_reason[0]:
                if rejects[0][2] != self._last_reason[1]:
                    log.warning("Rejected from %s: %s", *rejects[0][1:3])
                self._last_reason = minute, rejects[0][2]
        return parcels

    def submit(self, delivery: Delivery) -> Future[Parcel]:
        """`take` in another thread. Deliveries that come while the disk is busy share the next transaction."""
        future = Future[Parcel]()
        self._waiting.append((delivery, future))
        self._thread.submit(self._take_waiting)
        return future

    def _take_waiting(self) -> None:
        batch, size = [], 0
        while self._waiting and size < _BYTES_A_TRANSACTION:
            delivery, future = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                batch.append((delivery, future))
                size += len(delivery.body)
        try:
            for (_, future), parcel in zip(batch, self.take([one for one, _ in batch]) if batch else [], strict=True):
                future.set_result(parcel)
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)

    def _unpacked(self, delivery: Delivery) -> Parcel:
        limit = self.service.config.limits.body_bytes
        if len(delivery.body) > limit:
            return Parcel(delivery, faults=[InputError(f"over the limit of {limit:,} bytes.")])
        if delivery.fault:
            return Parcel(delivery, faults=[InputError(delivery.fault)])
        try:
            return Unpacker(delivery, self.rules, self.service.readings).unpack()
        except Exception as error:
            # Else a broker would deliver it again for ever, and nothing after it.
            log.exception("A message from %s could not be decoded", shown(delivery.source))
            return Parcel(delivery, faults=[InputError(f"could not be decoded ({type(error).__name__}).")])

    def _admit(self, parcel: Parcel, addition: Addition, admitted: dict[str, set[str]]) -> None:
        groups = [parcel.rows, *(rows for _, _, rows in parcel.frames)]
        trial = dict(admitted)
        if not (parcel.faults and parcel.delivery.whole):
            refused = self._past_limits({row[:2] for rows in groups for row in rows}, trial, parcel.faults)
            for rows in groups if refused else ():
                rows[:] = [row for row in rows if row[:2] not in refused]
        if parcel.faults and parcel.delivery.whole:
            return
        admitted |= trial
        fresh: list[Row] = list(parcel.rows)
        for station, frame, rows in parcel.frames:
            if rows and self.messages.is_new_frame(addition.connection, station, frame, parcel.delivery.resent):
                fresh += rows
            elif rows:
                self._repeats.inc()
                parcel.notes.add("Frames that came before: {count} ({names}).", station)
        addition.rows += fresh
        addition.places += [place for place in parcel.places if self._is_known(place.name, admitted)]
        parcel.accepted = len(fresh)

    def _is_known(self, station: str, admitted: dict[str, set[str]]) -> bool:
        return station in admitted or bool(self.service.readings.series(station))

    def _past_limits(
        self, series: Iterable[tuple[str, str]], admitted: dict[str, set[str]], faults: list[InputError]
    ) -> set[tuple[str, str]]:
        """`admitted` holds all the variables of the stations that this transaction adds any to."""
        store, limits, refused = self.service.readings, self.service.config.limits, set[tuple[str, str]]()
        new = sorted(one for one in series if one[1] not in store.series(one[0]))
        stations = {*store.stations, *admitted} if new else set()
        for station, variable in new:
            variables = {*admitted.get(station, store.series(station)), variable}
            if station not in stations and len(stations) >= limits.stations:
                fault = f"{shown(station)} would pass the limit of {limits.stations:,} stations. Raise limits.stations."
            elif len(variables) > limits.variables:
                fault = (
                    f"{shown(station)} would pass the limit of {limits.variables} variables. Raise limits.variables."
                )
            else:
                stations.add(station)
                admitted[station] = variables
                continue
            faults += [InputError(fault)] * (not refused)
            refused.add((station, variable))
        return refused


def reason(parcel: Parcel) -> str:
    return " ".join(list(dict.fromkeys(map(str, parcel.faults)))[:3])
