from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from made_readings import HOUR, START, frame, read

import airahead
from airahead.data.stations import Station
from airahead.models.surroundings import Surroundings


def test_bearings_are_kilometres_east_and_north_even_across_the_date_line():
    places = [Station("here", 60, 179.9), Station("east", 60, -179.9), Station("south", 59.9, 179.9), Station("lost")]
    around = Surroundings({place.name: place for place in places}, {"here": ("east", "south", "lost")})
    bearings = around.bearings(("here", "lost"), 4)
    assert bearings[0] == pytest.approx([11.12, 0, 0, -11.12, 0, 0, 0, 0], abs=0.01)
    assert not bearings[1].any()


def test_auto_takes_the_next_hour_from_whichever_neighbour_is_upwind():
    """Five stations on a line. Each hour the wind moves their air on by one station, to the east or to the west."""
    random, hours, names = np.random.default_rng(0), 1500, list("ABCDE")
    from_east = np.repeat(random.random(hours // 10) < 0.5, 10)
    air = random.uniform(10, 90, (hours, len(names)))
    for hour in range(1, hours):
        if from_east[hour - 1]:
            air[hour, :-1] = air[hour - 1, 1:]
        else:
            air[hour, 1:] = air[hour - 1, :-1]
    wind = {"wind_speed": np.full(hours, 3) + random.random(hours), "wind_direction": np.where(from_east, 90, 270)}
    stations = pl.DataFrame({"station": names, "latitude": 50.0, "longitude": 0.15 * np.arange(len(names))})
    frames = (frame(station=name, pm25=series, **wind) for name, series in zip(names, air.T, strict=True))
    tested = airahead.backtest(
        read(*frames, stations=stations),
        "auto[pretrained=false,members=1,steps=500]",
        horizon=HOUR,
        every=HOUR,
        test_from=START + timedelta(days=55),
    )
    inner = tested.table.filter(pl.col("station").is_in(names[1:-1]))
    assert (inner["q50"] - inner["observed"]).abs().mean() < 0.25 * air.std()
