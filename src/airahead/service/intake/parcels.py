"""One delivery to rows: units converted, impossible values left out, and a sentence for each fault."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from airahead.data.durations import DAY, MICROSECOND, format_duration
from airahead.data.stations import Station
from airahead.data.units import Unit
from airahead.errors import InputError
from airahead.io.notes import Notes, shown
from airahead.io.recognition import GENERAL, Kind
from airahead.io.spellings import plain
from airahead.service.intake.channels import Channel
from airahead.service.intake.layouts import Layout, flattened
from airahead.service.intake.messages import Message
from airahead.service.intake.payloads.bodies import Record, decode
from airahead.service.intake.rules import Rules
from airahead.service.intake.scalars import is_number, parse_time, parse_value
from airahead.service.intake.settings import Payload
from airahead.service.store.readings import ReadingStore
from airahead.service.store.series import Row

_MOST_FAULTS = 1000
_WARMING_UP = {"iaq", "staticiaq", "co2equivalent", "breathvocequivalent"}


class NotItsStation(InputError):
    """A device's secret was used for another station."""


@dataclass(slots=True)
class Delivery:
    source: str
    """A topic, a port or a path, for the list of rejected messages."""
    body: bytes
    received: int
    station: str | None = None
    """For messages that name none."""
    confined: bool = False
    """It may write to that station only."""
    whole: bool = False
    """Any fault refuses all of it, as the sender is told and can mend it."""
    retained: bool = False
    """A broker kept it from some earlier time, so only stamped readings count."""
    resent: bool = False
    """A broker sent it before, and had no acknowledgement."""
    message: Message | None = None
    """Where the topic or a header has said what the body is."""
    fault: str | None = None
    """Where its source has found that it cannot be read."""


@dataclass
class Parcel:
    """What one delivery holds."""

    delivery: Delivery
    rows: list[Row] = field(default_factory=list)
    frames: list[tuple[str, bytes, list[Row]]] = field(default_factory=list)
    """The rows of messages with a frame counter, apart, with their station and frame."""
    places: list[Station] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    left_out: int = 0
    accepted: int = 0
    """How many readings were stored."""


class Unpacker:
    def __init__(self, delivery: Delivery, rules: Rules, store: ReadingStore) -> None:
        self._delivery, self._rules, self._store = delivery, rules, store
        self._parcel = Parcel(delivery)
        self._unstamped = 0
        self._times: dict[object, int] = {}
        self._unitless = defaultdict[Channel, list[tuple[int, float, list[Row]]]](list)

    def unpack(self) -> Parcel:
        delivery, faults = self._delivery, self._parcel.faults
        try:
            self._read([delivery.message] if delivery.message else decode(delivery.body, self._payload_of))
        except InputError as error:
            faults.append(error)
        for channel, readings in self._unitless.items():
            try:
                unit = channel.unit_of([value for _, value, _ in readings], self._stored)
            except InputError as error:
                faults.append(error)
                continue
            for time, value, rows in readings:
                self._keep(channel, unit, time, value, rows)
        if self._unstamped > 1:
            self._check_arrivals()
        return self._parcel

    def _check_arrivals(self) -> None:
        """Readings without stamps share the time of arrival, so a series' last would replace its others."""
        counts = Counter(row[:2] for row in self._parcel.rows if row[2] == self._delivery.received)
        for (station, variable), count in counts.most_common(1):
            if count > 1:
                fault = f"{count:,} readings of {shown(variable)} at {shown(station)} have no time. Give each its own."
                self._parcel.faults.append(InputError(fault))

    def _stored(self, channel: Channel) -> list[float]:
        if not (latest := self._store.latest(channel.station).get(channel.variable)):
            return []
        table = self._store.read(latest[0] - DAY, None, [channel.station]).table
        return table.filter(variable=channel.variable)["value"].to_list()

    def _read(self, messages: Iterable[Message | Record]) -> None:
        faults = self._parcel.faults
        for number, message in enumerate(messages, 1):
            try:
                self._message(message) if isinstance(message, Message) else self._record(message, self._parcel.rows)
            except InputError as error:
                error.args = (f"entry {number}: {error}",) if number > 1 else error.args
                faults.append(error)
            if faults and self._delivery.whole:
                return
            if len(faults) >= _MOST_FAULTS:
                faults.insert(0, InputError(f"read only as far as entry {number}, as it has so many faults."))
                return

    def _payload_of(self, names: tuple[str, ...]) -> Payload | None:
        names = names or tuple(filter(None, [self._delivery.station]))
        return self._rules.payload(self._rules.device(names) if names else None)

    def _record(self, record: Record, rows: list[Row]) -> None:
        try:
            station, time = self._station(record.get("station")), self._time(record.get("time"))
            channel = self._rules.channel(station, record["variable"], None, record.get("unit"), GENERAL)
        except TypeError:
            raise InputError("time, station, variable and unit cannot be lists or objects.") from None
        if "value" not in record:
            raise InputError("a reading needs a value, or null.")
        if channel and time:
            self._add(channel, time, record["value"], rows)

    def _message(self, message: Message) -> None:
        fields, rules, known = flattened(message.fields), self._rules, message.known
        labels = tuple(fields)
        hinted = self._delivery.station and rules.station(self._delivery.station)
        named = rules.layout(hinted, labels, known).roles.get("station")
        if message.device:
            station = self._station(rules.device(message.device))
        elif named and (named == "station" or not hinted):
            station = self._station(fields[named])
        else:
            station = self._station(hinted or message.serial)
        layout = rules.layout(station, labels, known)
        roles = {role: fields[label] for role, label in layout.roles.items()}
        stamp = roles.get("time", roles.get("date", message.time))
        if "date" in roles and len(str(stamp).partition(":")[0]) <= 2:
            stamp = f"{roles['date']}T{stamp}"
        if (time := self._time(stamp)) is None:
            return
        rows = self._parcel.rows
        if message.frame is not None:
            self._parcel.frames.append((station, message.frame, rows := []))
        self._place(station, message.coordinates or (roles.get("latitude"), roles.get("longitude")), message.kind)
        if "variable" in roles and ("value" in roles or "value" in message.fields):
            self._record({"value": None, **roles, "station": station, "time": stamp}, rows)
        else:
            self._fields(station, time, fields, layout, message, rows)

    def _fields(
        self, station: str, time: int, fields: Mapping[str, object], layout: Layout, message: Message, rows: list[Row]
    ) -> None:
        self._parcel.faults += map(InputError, layout.clashes)
        # Texts such as a firmware's version stand beside the measurements.
        measured = [label for label in layout.targets if label in layout.known or is_number(fields[label])]
        if not (measured or layout.clashes or message.known.closed):
            raise InputError('the message holds no measurement. Name each field after its variable, as in {"pm25": 8}.')
        # A BME680's index rests at 25 until the sensor has calibrated itself.
        accuracy = fields[layout.roles["accuracy"]] if "accuracy" in layout.roles else None
        for label in measured:
            target = layout.targets[label]
            if accuracy in (0, "0") and plain(target) in _WARMING_UP:
                self._leave_out("Left out while the BME680 warms up: {count} ({names}).", label)
                continue
            unit = message.units.get(label) or fields.get(f"{label}_unit")
            try:
                if channel := self._rules.channel(station, label, target, unit, message.known):
                    self._add(channel, time, fields[label], rows)
            except InputError as error:
                self._parcel.faults.append(error)

    def _station(self, name: object) -> str:
        delivery = self._delivery
        station = self._rules.station(delivery.station if name is None else name)
        if delivery.confined and station != delivery.station:
            raise NotItsStation(f"this device's secret cannot write to {shown(station)}.")
        return station

    def _time(self, stamp: object) -> int | None:
        """None if it is unknown."""
        delivery, config = self._delivery, self._rules.config
        if stamp is None:
            self._unstamped += 1
            return None if delivery.retained else delivery.received
        if (time := self._times.get(stamp)) is None:
            time = parse_time(stamp, config.timezone, delivery.received)
            if time > delivery.received + config.limits.future // MICROSECOND:
                ahead = format_duration(config.limits.future)
                raise InputError(f"the time {shown(str(stamp))} is over {ahead} ahead. Check both clocks and the zone.")
            self._times[stamp] = time
        return time

    def _place(self, station: str, coordinates: tuple[object, object], kind: Kind | None) -> None:
        place = Station(station, kind=kind)
        if coordinates[0] is not None and all(map(is_number, coordinates)):
            latitude, longitude = (float(str(degrees)) for degrees in coordinates)
            # A GPS without a fix says 0, 0.
            if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
                place = Station(station, round(latitude, 4), round(longitude, 4), kind)
        if kind or place.latitude is not None:
            self._parcel.places.append(place)

    def _add(self, channel: Channel, time: int, given: object, rows: list[Row]) -> None:
        value = given if type(given) is float else parse_value(given, channel.variable)
        if value is None or value != value or value in channel.markers:
            self._leave_out("Not measured: {count} ({names}).", channel.variable)
        elif unit := channel.evident_unit(value):
            self._keep(channel, unit, time, value, rows)
        else:
            self._unitless[channel].append((time, value, rows))

    def _keep(self, channel: Channel, unit: Unit, time: int, value: float, rows: list[Row]) -> None:
        if (converted := channel.converted(value, unit)) is None:
            self._leave_out("Impossible values left out: {count} ({names}).", channel.variable)
        else:
            rows.append((channel.station, channel.variable, time, converted))

    def _leave_out(self, template: str, name: str) -> None:
        self._parcel.left_out += 1
        self._parcel.notes.add(template, name)
