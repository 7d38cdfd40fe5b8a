from datetime import UTC, datetime

import pytest

from airahead.errors import InputError
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.weather import read_weather


def test_each_issue_keeps_its_own_value_and_no_station_means_all(save):
    text = "issued,time,wind speed (km/h)\n2024-01-01 07:00,2024-01-01 13:00,72\n2024-01-01 01:00,2024-01-01 13:00,36\n"
    table = read_weather(save(text), ReadOptions(timezone="Europe/Berlin", units={"co": "mg/m3"}))
    assert table.columns == ["issued", "time", "station", "variable", "value"]
    midnight, morning, noon = (datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (0, 6, 12))
    assert table.rows() == [(midnight, noon, None, "wind_speed", 10), (morning, noon, None, "wind_speed", 20)]


def test_a_long_table_with_aliases_and_a_marker(save):
    cells = ["x,temperature,5", ",temperature,6", "x,rain,-999"]
    text = "issued,time,station,variable,value\n" + "".join(f"2024-01-01,2024-01-02,{row}\n" for row in cells)
    notes = Notes()
    table = read_weather(save(text), ReadOptions(stations=save("station,aliases\nMill,x\n", "stations.csv")), notes)
    assert table.select("station", "value").rows() == [(None, 6), ("Mill", 5)]
    assert notes.sentences() == ("Markers such as -999 read as not measured: 1 (rain).",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,temperature\n2024-01-01 00:00,5", "needs an `issued` column"),
        ("issued,time,temperature\n2024-01-01T00:00Z,2024-01-01 01:00,5", "only one of its issued and time columns"),
        ("issued,time,lat,lon,rain\n2024-01-01,2024-01-02,1,1,0\n2024-01-01,2024-01-02,2,1,5", "the column lat"),
    ],
)
def test_a_bad_weather_table(save, text, message):
    with pytest.raises(InputError, match=rf"site\.csv: .*{message}"):
        read_weather(save(text), ReadOptions())
