"""PurpleAir's older downloads, with a file for each channel."""

import pytest

from airahead.io.options import ReadOptions
from airahead.io.reading import read_data

PARTICLES = "created_at,entry_id,PM1.0_CF1_ug/m3,PM2.5_CF1_ug/m3,PM10.0_CF1_ug/m3,UptimeMinutes,"
A = "Mill B (outside)", PARTICLES + "RSSI_dbm,Temperature_F,Humidity_%,PM2.5_ATM_ug/m3,\n", "-60,68,50"
B = "Mill B B (undefined)", PARTICLES + "ADC,Pressure_hpa,IAQ,PM2.5_ATM_ug/m3,\n", "0.03,1001,25"


@pytest.fixture
def download(save):
    def saved(channel, values, days="01_01_2020 01_02_2020", kind="Primary Real Time"):
        name, header, weather = channel
        lines = (f"2020-01-01 00:{clock} UTC,7,{x},{x},{x},9,{weather},{x},\n" for clock, x in values.items())
        return save(header + "".join(lines), f"{name} (52.1 -1.3) {kind} {days}.csv").parent

    return saved


def series(readings, rows, variable):
    return [
        (time[-3:-1], value) for time, name, value in rows(readings, "time", "variable", "value") if name == variable
    ]


def test_the_channels_are_one_station_and_check_each_other(download, save, rows):
    download(A, {"00:58": 18, "02:58": 80, "04:58": 10})
    download(B, {"01:03": 22, "03:03": 0}, days="12_31_2019 01_01_2020")
    folder = download(B, {"09:03": 30})
    counts = "created_at,entry_id,>=0.3um/dl,PM1.0_ATM_ug/m3,PM10_ATM_ug/m3,\n2020-01-01 00:00:59 UTC,7,900,1,2,\n"
    save(counts, f"{B[0]} (52.1 -1.3) Secondary Real Time 01_01_2020 01_02_2020.csv")
    readings = read_data(folder, ReadOptions())
    assert (readings.stations, readings.rooms) == (("Mill B",), ())
    assert readings.variables == ("pm1", "pm25", "pm10", "temperature", "humidity", "pressure")
    assert series(readings, rows, "pm10") == [("00", 20), ("04", 10), ("09", 30)]
    assert series(readings, rows, "pm25")[0] == ("00", pytest.approx(11.92))
    assert any("channels A and B disagree: 1" in note for note in readings.notes)


def test_hourly_means_are_not_paired_with_single_readings(download, rows):
    download(A, {"00:20": 18})
    folder = download(B, {"00:00": 90}, kind="Primary 60_minute_average")
    assert sorted(value for _, value in series(read_data(folder, ReadOptions()), rows, "pm10")) == [18, 90]


def test_channel_b_alone_has_the_sensors_name(download):
    assert read_data(download(B, {"00:00": 5}), ReadOptions()).stations == ("Mill B",)
