"""A simulated network of outdoor stations under one weather system."""

from datetime import datetime
from itertools import count, islice

import numpy as np
import polars as pl

from airahead.data.durations import HOUR
from airahead.data.readings import Readings
from airahead.data.simulator.signals import NOTE, START, Clock, Signal, balance, drift, long_table
from airahead.data.stations import Station
from airahead.data.variables import describe

_TRAFFIC = {"City Centre": 1.3, "Harbour": 0.9, "Hillside": 0.35, "Old Town": 1.0, "Park": 0.55, "Ring Road": 1.7}
_LATITUDE, _LONGITUDE = 52.0, 11.0
_KM_PER_DEGREE = 111.2
_WAVES = 24
# Stations are simulated this many at a time, so that only the finished table grows with the network.
_BLOCK = 100


def simulate_network(
    stations: int = 6,
    days: int = 120,
    *,
    seed: int = 0,
    start: datetime = START,
    timezone: str | None = "Europe/Berlin",
    faults: bool = True,
) -> Readings:
    """Hourly pollutants and weather. `faults` adds gaps, outages, stuck sensors and spikes to the same air."""
    random, misfortune = np.random.default_rng(seed).spawn(2)
    clock = Clock.running(start, days, HOUR, timezone)
    region = _Region(clock, random)
    sites = ((f"{site} {lap}" if lap > 1 else site, share) for lap in count(1) for site, share in _TRAFFIC.items())
    traffic = dict(islice(sites, stations))
    names = sorted(traffic)
    positions = random.uniform(-1, 1, (2, stations)) * 14 * np.sqrt(stations)

    tables = []
    for first in range(0, stations, _BLOCK):
        block = slice(first, first + _BLOCK)
        series = region.measure(positions[:, block], np.array([traffic[name] for name in names[block]]), random)
        if faults:
            _break_instruments(series, misfortune)
        tables.append(long_table(clock, series, names, first))

    latitudes = _LATITUDE + positions[1] / _KM_PER_DEGREE
    longitudes = _LONGITUDE + positions[0] / (_KM_PER_DEGREE * np.cos(np.radians(_LATITUDE)))
    places = {
        name: Station(name, round(float(latitude), 4), round(float(longitude), 4), "outdoor")
        for name, latitude, longitude in zip(names, latitudes, longitudes, strict=True)
    }
    return Readings(pl.concat(tables, rechunk=False), timezone, places, "simulated network", (NOTE,))


class _Region:
    """The weather and the background pollution that all stations share, as `[time, 1]` columns."""

    def __init__(self, clock: Clock, random: np.random.Generator) -> None:
        self.clock = clock
        steps = len(clock)
        # High pressure brings calm, clear, dry days, and with them the episodes.
        high, warmth = np.hsplit(balance(drift(random, steps, 2, 70) / 11, 1 / 12), 2)
        gusts, veer, showers = np.hsplit(drift(random, steps, 3, 10), 3)
        cloud = 1 / (1 + np.exp(1.4 * high - showers))
        self.sun = clock.peak(13, 3 + 0.7 * clock.summer) * (0.65 + 0.35 * clock.summer) * (1 - 0.7 * cloud)
        self.rain = 1.2 * np.maximum(showers - 0.8 * high - 1.6, 0)
        self.speed = 2.6 * np.exp(0.25 * gusts - 0.4 * high) * (0.8 + 0.5 * clock.peak(14, 4))
        self.direction = 250 + 60 * drift(random, steps, 1, 60) + 15 * veer - 30 * high
        self.temperature = 7 + 9 * clock.summer + 3 * warmth + (9 - 6 * cloud) * clock.peak(15, 4.5)
        self.humidity = 72 + 18 * cloud - 40 * self.sun + 12 * np.tanh(3 * self.rain)
        self.pressure = 1014 + 8 * high

        self.heating = np.maximum(15 - self.temperature, 0) / 15 * (0.7 + 0.6 * clock.peak(20, 3))
        rush_hours = clock.peak(8, 1.4) + 0.9 * clock.peak(18, 2)
        self.traffic = 0.25 + 0.45 * clock.peak(14, 5) + np.where(clock.weekend, 0.2, 1) * rush_hours
        self.dilution = (0.1 + 0.25 * self.speed) * (1 + 2 * self.sun)
        self.haze = balance(0.42 + 0.45 * self.heating, 0.006 + 0.006 * self.speed**2 + 0.25 * self.rain)

        # Plumes are a slowly changing pattern of plane waves, 80 to 400 km long, that the wind carries along.
        heading = np.radians(self.direction + 180)
        travelled = np.cumsum(3.6 * self.speed * np.hstack([np.sin(heading), np.cos(heading)]), axis=0)
        angles = random.uniform(0, 2 * np.pi, _WAVES)
        self.wavenumbers = 2 * np.pi / random.uniform(80, 400, _WAVES) * np.array([np.sin(angles), np.cos(angles)])
        self.phases = 2 * drift(random, steps, _WAVES, 500) - travelled @ self.wavenumbers

    def measure(self, positions: Signal, traffic: Signal, random: np.random.Generator) -> dict[str, Signal]:
        """`[time, station]` for each variable, at stations `[km east and north, station]` with this much traffic."""
        shape = len(self.clock), len(traffic)

        def noise(spread: float) -> Signal:
            return random.normal(0, spread, shape)

        offsets = self.wavenumbers.T @ positions
        waves = np.cos(self.phases) @ np.cos(offsets) - np.sin(self.phases) @ np.sin(offsets)
        plume = np.exp(0.3 * np.sqrt(2 / _WAVES) * waves)
        exhaust = balance(traffic * self.traffic * np.exp(0.2 * drift(random, *shape, 6)), self.dilution)
        smoke = self.heating / self.dilution
        pm25 = self.haze * plume + 2.5 * exhaust + 2 * smoke
        nox = 26 * exhaust + 0.5 * self.haze * plume + 3
        # Sunlight makes oxidant, and fresh exhaust turns the ozone in it into NO2, one molecule for one.
        oxidant = 58 + 10 * self.clock.summer + balance(self.sun * (19 + 0.5 * self.temperature), 0.22) + 0.15 * nox
        no2 = oxidant * -np.expm1(-nox / oxidant)
        pollutants = {
            "pm25": pm25,
            "pm10": 1.2 * pm25 + (5 * exhaust + 2 * self.speed) / (1 + 4 * self.rain),
            "no2": no2,
            "o3": oxidant - no2,
            "so2": (1.5 + 2.5 * smoke) * plume**2 / (1 + self.rain),
            "co": 140 + 130 * exhaust + 7 * pm25,
        }
        return {name: level * np.exp(noise(0.05)) for name, level in pollutants.items()} | {
            "temperature": self.temperature + 0.6 * traffic + noise(0.3),
            "humidity": np.minimum(self.humidity + noise(2), 100),
            "pressure": self.pressure + noise(0.15),
            "wind_speed": self.speed * np.exp(noise(0.1)),
            "wind_direction": (self.direction + noise(8)) % 360,
            "rain": self.rain * np.exp(noise(0.3)),
        }


def _break_instruments(series: dict[str, Signal], random: np.random.Generator) -> None:
    steps, stations = series["pm25"].shape
    hours = np.arange(steps)[:, None]

    def spells(every: float, lasting: float) -> np.typing.NDArray[np.bool_]:
        """`[time, station]` runs that start once in `every` hours on average and go on for about `lasting`."""
        begins = random.random((steps, stations)) < 1 / every
        ends = np.zeros((steps, stations))
        ends[begins] = np.nonzero(begins)[0] + lasting * random.uniform(0.3, 1.7, begins.sum())
        return hours < np.maximum.accumulate(ends)

    outages = spells(2400, 30)
    for name, values in series.items():
        if describe(name).is_concentration:
            values[spells(1500, 0.5)] *= 6
            values[:] = np.take_along_axis(values, np.maximum.accumulate(hours * ~spells(3000, 14)), axis=0)
        values[outages | spells(150, 1.5)] = np.nan
