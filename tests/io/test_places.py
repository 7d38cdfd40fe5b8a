import polars as pl
import pytest

from airahead.data.stations import Station
from airahead.errors import InputError

READINGS = "time,station,pm25\n2024-01-01 00:00,007,1\n2024-01-01 00:00,sensor.a,2\n2024-01-01 01:00,sensor.b,3\n"


def test_coordinates_rooms_and_aliases(read, save, rows):
    text = (
        "Station;Lon;Lat;kind;outdoor_station;aliases\n007;-1,375;52,5;Outdoor\nBüro;;;indoor;007;sensor.a|sensor.b\n"
    )
    readings = read(READINGS, stations=save(text + "Source: the council\n", "stations.csv"))
    assert readings.places == {
        "007": Station("007", 52.5, -1.375, "outdoor"),
        "Büro": Station("Büro", None, None, "indoor", "007"),
    }
    assert rows(readings, "station", "value") == [("007", 1), ("Büro", 2), ("Büro", 3)]


def test_a_frame_that_lacks_some_stations(read):
    readings = read(READINGS, stations=pl.DataFrame({"name": "007", "latitude": 1.0, "longitude": 2.0}))
    assert readings.places == {"007": Station("007", 1, 2)}
    assert readings.notes == ("Not in the stations table: sensor.a, sensor.b.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("station,latitude\nA,1", "needs the columns station, latitude and longitude"),
        ("station,lat,lon\nA,116.4,39.9", "line 2: '116.4' is not a latitude"),
        ("station,lat,lon\nA,1,", "line 2: a station needs a name, and both coordinates or neither"),
        ("station,lat,lon\nA,1,2\nA,3,4", "line 3: A is listed twice"),
        ("station,kind\nA,urban", "line 2: the kind of A is 'urban'"),
        ("station,aliases\nA,x\nB,x", "line 3: x names both A and B"),
    ],
)
def test_a_bad_stations_table(read, save, text, message):
    with pytest.raises(InputError, match=rf"stations\.csv.*{message}"):
        read(READINGS, stations=save(text, "stations.csv"))
