from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from made_models import fitted_ridge
from made_readings import HOUR, START, frame, read

import airahead
from airahead.data.stations import Station
from airahead.graph.graphs import Graph
from airahead.models import attention
from airahead.models.surroundings import Surroundings


def test_bearings_are_kilometres_east_and_north_even_across_the_date_line():
    places = [Station("here", 60, 179.9), Station("east", 60, -179.9), Station("south", 59.9, 179.9), Station("lost")]
    around = Surroundings({place.name: place for place in places}, {"here": ("east", "south", "lost")})
    bearings = around.bearings(("here", "lost"), 4)
    assert bearings[0] == pytest.approx([11.12, 0, 0, -11.12, 0, 0, 0, 0], abs=0.01)
    assert not bearings[1].any()


@pytest.mark.parametrize("winds", [("wind_direction",), ("wind_direction", "outdoor:wind_direction")])
def test_a_station_goes_by_its_own_wind_even_without_a_speed_or_beside_rooms(winds):
    layout = replace(fitted_ridge().layout, inputs=winds, neighbours=1)
    towards, _ = attention._upwind(layout, attention._places(layout))
    mask = np.tile(np.float32([1, 0][: len(winds)]), (1, 4, 1))
    from_east = {"window": 90 * mask, "window_mask": mask, "bearings": np.float32([[[20, 0]]])}
    assert Graph.of(towards=towards).evaluate(from_east)["towards"].item() == pytest.approx(0.5, abs=0.01)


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
