"""The switching rules. They hold no state and read no clock, so a replay runs the very same ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from airahead.data.durations import format_duration
from airahead.data.variables import describe
from airahead.indices import WHO_GUIDELINES
from airahead.service.advice.settings import AdviceSettings, Device
from airahead.service.forecasting.wording import quantity

_GUIDELINES = {figure.variable: level for figure, level in WHO_GUIDELINES.items()}


@dataclass(frozen=True)
class Advice:
    on: bool
    """For a vent, open."""
    since: datetime
    reason: str
    has_run: bool = True
    """A device that has never been on needs no rest."""

    def as_json(self) -> dict[str, str]:
        return {"state": "ON" if self.on else "OFF", "since": self.since.isoformat(), "reason": self.reason}


def advised(before: Advice | None, on: bool, now: datetime, reason: str) -> Advice:
    return Advice(
        on, before.since if before and before.on == on else now, reason, on or bool(before and before.has_run)
    )


def safe_state(device: Device, before: Advice | None, now: datetime, cause: str, settings: AdviceSettings) -> Advice:
    """At once, whatever the minimum run time."""
    on = device == "purifier" and settings.purifier_when_stale == "on"
    return advised(before, on, now, f"{cause}, so this is the safe state.")


def switch(
    device: Device,
    before: Advice | None,
    now: datetime,
    air: Mapping[str, float],
    chances: Mapping[str, float],
    settings: AdviceSettings,
) -> Advice:
    """`air` is the room's readings, and `chances` are of passing each limit soon, where there is a forecast."""
    is_on = before is not None and before.on
    limits = {name: limit for name, limit in settings.limits(device).items() if name in air}
    need = next(filter(None, (_need(*pair, air, chances, is_on, settings) for pair in limits.items())), None)
    # A clock that was set back must not hold a device for long.
    if before and is_on != bool(need) and before.since <= now and (is_on or before.has_run):
        least = settings.min_run if is_on else settings.min_rest
        if now - before.since < least:
            return advised(
                before, is_on, now, f"It {'runs' if is_on else 'rests'} for {format_duration(least)} at least."
            )
    return advised(before, bool(need), now, need or "The air is within its limits.")


def _need(
    name: str,
    limit: float,
    air: Mapping[str, float],
    chances: Mapping[str, float],
    is_on: bool,
    settings: AdviceSettings,
) -> str | None:
    label, chance = describe(name).label, chances.get(name, 0)
    if air[name] > limit:
        return f"{label} is above {quantity(name, limit)}."
    if chance >= settings.probability * (0.5 if is_on else 1):
        return f"{label} may pass {quantity(name, limit)} within {format_duration(settings.ahead)}."
    if is_on and air[name] > (low := limit * (1 - settings.hysteresis)):
        return f"{label} is not yet down to {quantity(name, low)}."
    return None


def objection(inside: Mapping[str, float], outside: Mapping[str, float], settings: AdviceSettings) -> str | None:
    """Why the vent must stay shut. What the room does not measure is held against the WHO's guideline."""
    if "pm25" not in outside and "pm10" not in outside:
        return "The outdoor air is unknown: it takes an outdoor_station that measures particles, with fresh readings."
    for name, value in outside.items():
        bearable = inside.get(name, _GUIDELINES.get(name, math.inf))
        if describe(name).is_concentration and value > max(bearable, settings.harmless.get(name, bearable)):
            return f"{describe(name).label} is {'worse' if name in inside else 'above its guideline'} outdoors."
    return None
