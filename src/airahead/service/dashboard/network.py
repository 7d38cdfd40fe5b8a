"""The network at one moment, made from the stations that the caller may see and no others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from airahead.data.durations import DAY, HOUR
from airahead.data.stations import Station
from airahead.data.variables import describe, glossary_order
from airahead.indices import INDICES, Index
from airahead.indices.forecasts import IndexForecast
from airahead.report import wording
from airahead.report.stations import DayLabel, day_labels
from airahead.service.advice.adviser import Adviser
from airahead.service.alerts.watch import Alerts
from airahead.service.clock import from_micros
from airahead.service.core import Service
from airahead.service.dashboard.health import Health, check
from airahead.service.dashboard.hours import PAST_HOURS, UNRATED, Hours, Values, expected, measured
from airahead.service.forecasting.batches import index_for
from airahead.service.forecasting.cycle import Cycle, View
from airahead.service.store.messages import MessageStore
from airahead.service.web.access import Caller

Json = dict[str, Any]

_READ = 3 * DAY + HOUR
"""The past hours, the means that end in them, and enough before a stuck run to know it for one."""
_ENDED_ALERTS, _REJECTS = 20, 3
_LONGEST_LABEL = 20


@dataclass
class Network:
    service: Service
    cycle: Cycle
    alerts: Alerts
    adviser: Adviser
    messages: MessageStore
    notice: str = ""
    """Stands above everything on the page."""

    def names(self, caller: Caller) -> list[str]:
        return caller.visible(sorted({*self.service.readings.stations, *self.service.places.stations}))

    def described(self, caller: Caller, view: View) -> Json:
        service, names, now = self.service, self.names(caller), self.service.clock.now()
        hours = Hours.around(now, service.config.timezone, self.cycle.horizon)
        readings = service.readings.recent(_READ, names)
        health = check(service, view, names, readings, hours)
        indices = {name: index for name in names if (index := self._index(name, view))}
        rated = {name: np.full(len(hours.starts), UNRATED, np.int32) for name in names}
        for index in set(indices.values()):
            reach = {
                name: heard + health[name].pace
                for name, own in indices.items()
                if own is index and (heard := health[name].heard)
            }
            for name, values in measured(readings, index, reach, hours).items():
                past = PAST_HOURS + (health[name].state != "Silent")
                rated[name][:past] = values[:past]
        labels, days = _add_forecasts(view, rated, hours, now)
        places = readings.places | view.survey.places
        rooms = {*readings.rooms, *(name for name, place in places.items() if place.kind == "indoor")}
        stations = [
            {
                **_placed(places.get(name, Station(name)), name in rooms),
                **_checked(health[name]),
                "scale": indices[name].name if name in indices else None,
                "index": rated[name].tolist(),
                "days": [days[name].get(key) for key in labels],
                "waiting": view.reason(name) if health[name].heard and name not in view.located else None,
                **(self._indoors(name, health[name]) if name in rooms else {}),
            }
            for name in names
        ]
        return {
            "now": _millis(now.replace(second=0, microsecond=0)),
            "timezone": service.config.timezone,
            "notice": self.notice,
            "isOwner": caller.is_owner,
            "isStarting": not view.batches and not view.waiting,
            "hours": (hours.starts // 1000).tolist(),
            "present": PAST_HOURS,
            "days": [{"title": label.title, "detail": label.detail} for label in labels.values()],
            "scales": {index.name: _scale(index) for index in dict.fromkeys(indices.values())},
            "stations": stations,
            "alerts": self._alerts(caller),
            "skill": self.skill(names),
            "faults": list(self._faults()) if caller.is_owner else [],
            "rejects": self._rejects(now) if caller.is_owner else [],
        }

    def skill(self, names: list[str]) -> list[Json]:
        """For each variable: over all leads, and in each band of them."""
        bands = defaultdict(list)
        for band in self.cycle.skill.table("variable", "hours", stations=names).iter_rows(named=True):
            bands[band["variable"]].append({"hours": band["hours"], **_scored(band)})
        rows = self.cycle.skill.table("variable", stations=names).rows(named=True)
        return [
            {**named(row["variable"]), **_scored(row), "bands": bands[row["variable"]]}
            for row in sorted(rows, key=lambda row: glossary_order(row["variable"]))
        ]

    def _index(self, name: str, view: View) -> Index | None:
        if name in view.located and isinstance(forecast := view.located[name][0].forecast, IndexForecast):
            return forecast.index
        key = index_for(self.service.readings.series(name), self.service.config.forecast.index)
        return INDICES[key] if key else None

    def _indoors(self, room: str, health: Health) -> Json:
        return {
            "latest": shown_values({key: x for key, x in health.latest.items() if describe(key).is_concentration}),
            "advice": [
                {"device": device, "on": advice.on, "since": _millis(advice.since), "reason": advice.reason}
                for device, advice in self.adviser.advice.get(room, {}).items()
            ],
        }

    def _alerts(self, caller: Caller) -> list[Json]:
        """The open ones, then those that ended last."""
        episodes = [one for one in reversed(self.alerts.episodes) if caller.may_see(one.station)]
        ended = sorted((one for one in episodes if one.ended), key=lambda one: one.ended or one.began, reverse=True)
        return [
            {
                "station": one.station,
                "text": one.text.removeprefix(one.station),
                "began": _millis(one.began),
                "ended": one.ended and _millis(one.ended),
            }
            for one in (*(one for one in episodes if not one.ended), *ended[:_ENDED_ALERTS])
        ]

    def _faults(self) -> Iterator[str]:
        service = self.service
        if service.database.fault:
            yield "The store cannot be written, so new readings are refused. Is the disk full?"
        if service.broker and not service.broker.connected:
            yield "The MQTT broker cannot be reached."
        yield from (
            f"{job.name} failed. The service's log has the cause." for job in service.schedule.jobs if job.fault
        )

    def _rejects(self, now: datetime) -> list[Json]:
        return [
            {"time": time // 1000, "source": source, "reason": reason}
            for time, source, reason, _ in self.messages.rejects(_REJECTS)
            if now - from_micros(time) < DAY
        ]


def named(variable: str) -> Json:
    return {"variable": variable, "label": describe(variable).label, "unit": describe(variable).unit}


def shown_values(latest: Mapping[str, float]) -> list[Json]:
    return [{**named(variable), "value": wording.amount(value)} for variable, value in latest.items()]


def day_keys(forecast: IndexForecast, now: datetime) -> dict[int, str]:
    """The days that are not over, by position. Batches with different origins give one day the same key."""
    calendar, timeline = forecast.outlook.calendar, forecast.timeline
    stops = timeline.at(calendar.stops["day"]).to_list()
    return {
        at: f"{day.start:%F}" if timeline.has_calendar else f"{at:04}"
        for at, day in enumerate(calendar.days)
        if stops[at] > now
    }


def _add_forecasts(
    view: View, rated: Mapping[str, Values], hours: Hours, now: datetime
) -> tuple[dict[str, DayLabel], dict[str, dict[str, Sequence[int]]]]:
    """Fill in the hours ahead. Gives the days in order, and each station's low, median and high index on them."""
    labels, days = dict[str, DayLabel](), defaultdict[str, dict[str, Sequence[int]]](dict)
    for batch in sorted(view.batches, key=lambda batch: len(batch.forecast.stations)):
        shown = [(at, name) for at, name in enumerate(batch.forecast.stations) if name in rated]
        if not shown or not isinstance(forecast := batch.forecast, IndexForecast):
            continue
        ahead, keys, own = expected(forecast, hours), day_keys(forecast, now), day_labels(forecast, forecast.outlook)
        labels |= {key: own[day] for day, key in keys.items()}
        ranges = np.nan_to_num(forecast.outlook.daily.aqi, nan=UNRATED).astype(int).tolist()
        for at, name in shown:
            rated[name][PAST_HOURS + 1 :] = ahead[at]
            days[name] = {key: ranges[at][day] for day, key in keys.items() if ranges[at][day][1] != UNRATED}
    return dict(sorted(labels.items())), days


def _placed(place: Station, is_room: bool) -> Json:
    is_mapped = not is_room and place.latitude is not None and place.longitude is not None
    return {"name": place.name, "isRoom": is_room, "at": [place.latitude, place.longitude] if is_mapped else None}


def _checked(health: Health) -> Json:
    heard = health.heard and _millis(health.heard)
    return {"state": health.state, "trouble": health.trouble, "heard": heard, "heardIn": health.hours}


def _scale(index: Index) -> Json:
    categories = [
        {**vars(one), "short": one.short if len(one.name) > _LONGEST_LABEL else one.name, "wording": one.wording}
        for one in index.categories
    ]
    return {"name": index.name, "subject": index.subject, "goesOn": index.goes_on, "categories": categories}


def _scored(row: Mapping[str, Any]) -> Json:
    relative = row["relative_mae"]
    return {
        "cases": wording.fixed(row["cases"]),
        "error": wording.amount(row["mae"], 3),
        "persistence": wording.amount(row["persistence_mae"], 3),
        "relative": relative,
        "comparison": wording.comparison(None if relative is None else 1 - relative),
        "coverage": wording.percent(row["coverage80"]),
    }


def _millis(time: datetime) -> int:
    return int(time.timestamp() * 1000)
