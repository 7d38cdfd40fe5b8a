"""A simulated living room with a kitchen, by mass balance."""

from datetime import datetime, timedelta

import numpy as np

from airahead.data.durations import HOUR
from airahead.data.readings import Readings
from airahead.data.simulator.signals import NOTE, START, Clock, Signal, balance, drift, long_table
from airahead.data.stations import Station

_NAME = "Living room"
_VOLUME_M3 = 70
_OUTDOOR_CO2_PPM = 425
_EXHALED_CO2_M3_PER_HOUR = 0.016


def simulate_room(
    days: int = 14,
    *,
    step: timedelta = timedelta(minutes=5),
    seed: int = 0,
    start: datetime = START,
    timezone: str | None = "Europe/Berlin",
) -> Readings:
    """CO2, PM2.5, IAQ, temperature and humidity in the home of two people who go to work, cook and air the room."""
    random = np.random.default_rng(seed)
    clock = Clock.running(start, days, step, timezone)
    hours = step / HOUR
    day = np.cumsum(np.diff(clock.hour[:, 0], prepend=0) < -12)

    def habit(hour: float, lasting: float, chance: float) -> Signal:
        """The share of each step taken by something done on some days, at about this hour."""
        begins = random.normal(hour, 0.4, (days + 2, 1))[day]
        done = random.random((days + 2, 1))[day] < chance
        overlap = np.minimum(begins + lasting, clock.hour + hours) - np.maximum(begins, clock.hour)
        share: Signal = done * np.maximum(overlap, 0) / hours
        return share

    def settle(source: Signal, loss: Signal) -> Signal:
        return balance(source * hours, loss * hours)

    def noise(spread: float) -> Signal:
        return random.normal(0, spread, (len(clock), 1))

    people = 2 - np.where(clock.weekend, 2 * habit(13, 3, 0.6), habit(8, 9, 0.95) + habit(8.6, 8, 0.7))
    cooking = 0.3 * habit(7.2, 0.25, 0.6) + clock.weekend * habit(12, 0.5, 0.7) + habit(18.7, 0.6, 0.85)
    air_changes = 0.5 + 7 * (habit(7.6, 0.25, 0.7) + habit(19.6, 0.3, 0.6) + habit(22.3, 0.2, 0.5))
    haze, warmth = np.hsplit(drift(random, len(clock), 2, 40 / hours), 2)
    outside = 8 + 9 * clock.summer + 3 * warmth + 5 * clock.peak(15, 4.5)

    co2 = _OUTDOOR_CO2_PPM + settle(1e6 * _EXHALED_CO2_M3_PER_HOUR / _VOLUME_M3 * people, air_changes)
    pm25 = settle(110 * cooking + 8 * np.exp(0.5 * haze) * air_changes, air_changes + 0.4)
    odours = settle(8 + 18 * people + 130 * cooking, air_changes)
    temperature = settle(1.5 * 21.5 + 0.5 * people + 2 * cooking + 0.1 * air_changes * outside, 1.5 + 0.1 * air_changes)
    moisture = settle(2.5 * people + 16 * cooking, air_changes + 0.3)
    series = {
        "co2": co2 + noise(8),
        "pm25": pm25 * np.exp(noise(0.05)),
        "iaq": 20 + odours + noise(2),
        "temperature": temperature + noise(0.05),
        "humidity": 36 + 0.7 * outside + moisture + noise(0.3),
    }
    places = {_NAME: Station(_NAME, kind="indoor")}
    return Readings(long_table(clock, series, [_NAME]), timezone, places, "simulated room", (NOTE,))
