import numpy as np
import polars as pl
import pytest
from fed import DAY, HOUR, MINUTE, QUICK, feed, get, outdoors, tick
from served import NOW

from airahead.data.stations import Station
from airahead.service.forecasting.weather import GroupWeather


def add_runs(store, sites, count, last=NOW - 2 * HOUR, days=lambda number: 9, every="1h"):
    random = np.random.default_rng(0)
    for number in range(count):
        issued = last - 6 * number * HOUR
        times = pl.datetime_range(issued - DAY, issued + days(number) * DAY, every, eager=True)
        for site in sites:
            table = pl.DataFrame(
                {"issued": issued, "time": times, "station": pl.Series([site] * len(times), dtype=str)}
            )
            store.add(table.with_columns(variable=pl.lit("wind_speed"), value=random.uniform(0, 9, len(times))))


@pytest.mark.parametrize("every", ["1h", "3h"])
def test_the_part_that_is_read_gives_the_forecast_of_the_whole(serve, monkeypatch, every):
    def forecast(state):
        served = serve(**QUICK | {"forecast": {"targets": ["pm25"]}, "state": state})
        feed(served, outdoors(), NOW - 4 * DAY, NOW)
        tick(served)
        blind = get(served, "forecast", station="Harbour")
        # The newest run but one is short, and so is the newest.
        add_runs(served.service.weather, ["Hillside", "elsewhere"], 12, days=lambda n: 1 if n < 2 else 9, every=every)
        feed(served, outdoors(), NOW - HOUR, NOW)
        tick(served)
        informed = get(served, "forecast", station="Harbour")
        assert blind != informed
        return informed

    in_part = forecast("part")
    monkeypatch.setattr(GroupWeather, "to_forecast", lambda self, *_: self.store.read())
    assert in_part == forecast("whole")


def test_a_room_reads_its_outsides_weather_alone_and_only_the_hours_that_it_needs(serve):
    add_runs(store := serve().service.weather, ["yard", "park", "harbour"], 40)
    weather = GroupWeather(store, ["room"], {"room": Station("room", outdoor_station="yard")}, 2 * DAY, 5 * MINUTE)
    ahead, past = weather.to_forecast(NOW, NOW, ["wind_speed"]), weather.to_fit(NOW - 35 * DAY, NOW)
    assert set(ahead["station"]) == set(past["station"]) == {"yard"}
    assert ahead["time"].max() == NOW + 49 * HOUR
    assert (past["issued"].n_unique(), (past["time"] - past["issued"]).max()) == (11, 73 * HOUR)


def test_thinning_leaves_what_a_fit_reads(serve):
    served = serve(store={"thin_after": "7d"})
    add_runs(store := served.service.weather, ["yard", None], 40)
    before = store.read(daily=True)
    tick(served)
    assert store.read(daily=True).equals(before)
    assert store.read().filter(pl.col("issued") < NOW - 7.5 * DAY)["issued"].n_unique() == 3
    assert store.read(NOW - 7 * DAY)["issued"].n_unique() == 28
