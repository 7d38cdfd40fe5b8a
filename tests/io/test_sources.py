import bz2
import gzip
import lzma
import shutil
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest

from airahead.errors import InputError
from airahead.io import archives
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.io.sources import find_files

JANUARY, FEBRUARY = "time,pm25\n2024-01-01 00:00,1\n", "time,pm25\n2024-02-01 00:00,2\n"
PLAIN = ReadOptions()


def test_a_folders_other_files_are_passed_over(save, rows, tmp_path):
    save(JANUARY, "2024/roof.csv")
    for name in ("README.md", "README", "notes.txt", ".hidden.csv", "photo.jpg", "grid.nc"):
        save("Measured on the roof, by the time, in 2024.\n", name)
    save("station,latitude,longitude\nroof,1,2\n", "stations.csv")
    save('{"licence": "MIT"}', "datapackage.json")
    readings = read_data(tmp_path, PLAIN)
    assert rows(readings) == [("2024-01-01 00:00", "roof", "pm25", 1)]
    assert readings.notes[:2] == (
        "Passed over, as not tables of readings: datapackage.json, stations.csv.",
        "Passed over, as only CSV, Parquet, JSON and workbooks are read: grid.nc.",
    )


def test_a_folders_broken_data_file_is_refused(save, tmp_path):
    save(JANUARY, "a.csv")
    save("pm25,pm10\n1,2\n", "b.csv")
    with pytest.raises(InputError, match=r"b\.csv: no time column"):
        read_data(tmp_path, PLAIN)


def test_a_glob_of_monthly_files_is_one_station(save, rows, tmp_path):
    save(JANUARY, "roof_2024-01.csv")
    save(FEBRUARY, "roof_2024-02.csv")
    save(JANUARY, "yard.csv")
    assert rows(read_data(tmp_path / "roof*.csv", PLAIN), "station", "value") == [("roof", 1), ("roof", 2)]


def test_files_of_one_name_in_two_folders_are_two_stations(save, tmp_path):
    paths = [save(JANUARY, "roof/data.csv"), save(FEBRUARY, "yard/data.csv")]
    assert read_data(paths, PLAIN).stations == ("roof/data", "yard/data")


@pytest.mark.parametrize(("module", "suffix"), [(gzip, "gz"), (lzma, "xz"), (bz2, "bz2")])
def test_compressed_files(save, rows, module, suffix):
    packed = module.compress(JANUARY.encode())
    assert rows(read_data(save(packed, f"roof.csv.{suffix}"), PLAIN), "station", "value") == [("roof", 1)]
    with pytest.raises(InputError, match="damaged, cut short or locked"):
        read_data(save(packed[:-10], f"cut.csv.{suffix}"), PLAIN)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_archives(save, rows, tmp_path, kind):
    save(JANUARY, "in/roof.csv")
    save(FEBRUARY, "in/yard.csv")
    save("Two sensors.", "in/README.md")
    archive = shutil.make_archive(str(tmp_path / "all"), kind, tmp_path / "in")
    assert rows(read_data(archive, PLAIN), "station", "value") == [("roof", 1), ("yard", 2)]


def test_input_past_a_size_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(archives, "ANY_GROWTH_BYTES", 1000)
    with pytest.raises(InputError, match=r"bomb\.gz: more than [\d,]+ bytes once unpacked"):
        read_data(save(gzip.compress(bytes(2**22)), "bomb.gz"), PLAIN)
    monkeypatch.setattr(archives, "MAX_BYTES", 20)
    with pytest.raises(InputError, match=r"site\.csv: more than 20 bytes\. Split it"):
        read_data(save(JANUARY), PLAIN)


def test_nothing_to_read(tmp_path):
    for data, message in [
        (tmp_path / "absent.csv", "no such file or folder"),
        (tmp_path, "no table of readings is in it"),
        ([], "No data was given"),
        (42, "Cannot read a int"),
    ]:
        with pytest.raises(InputError, match=message):
            read_data(data, PLAIN)


def test_zoned_and_unzoned_files_do_not_mix(save):
    paths = [save(JANUARY, "a.csv"), save("time,pm25\n2024-01-01T00:00Z,1\n", "b.csv")]
    with pytest.raises(InputError, match=r"a\.csv: its times have no UTC offset"):
        read_data(paths, PLAIN)


def test_a_sources_file_sets_options_for_each_file(save, rows):
    save("Zeit;Feinstaub\n01/02/2024 12:00;1,5\n", "[old]/de.csv")
    save("time,co\n2024-02-01 12:00,0.4\n", "[old]/logs/a.csv")
    sources = """
        timezone = "Europe/Berlin"
        [[source]]
        path = "de.csv"
        station = "Köln"
        date_order = "dmy"
        columns = { Feinstaub = "pm10" }
        [[source]]
        path = "logs/*.csv"
        stamps_zone = "UTC"
        units = { co = "mg/m3" }
    """
    readings = read_data(save(sources, "[old]/sources.toml"), PLAIN)
    assert rows(readings) == [("2024-02-01 11:00Z", "Köln", "pm10", 1.5), ("2024-02-01 12:00Z", "a", "co", 400)]
    assert readings.timezone == "Europe/Berlin"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path = ", "not valid TOML"),
        ("timezone = 'UTC'", r"a sources file needs a \[\[source\]\]"),
        ("[[source]]\npath = 'a.csv'\nzone = 'UTC'", "unknown setting zone"),
        ("[[source]]\npath = 'a.csv'\nunits = 3", "--unit 3: each entry"),
    ],
)
def test_a_bad_sources_file(save, text, message):
    with pytest.raises(InputError, match=rf"sources\.toml: {message}"):
        read_data(save(text, "sources.toml"), PLAIN)


def test_a_pandas_frame_with_a_zoned_index(rows):
    index = pd.date_range("2024-07-01", periods=3, freq="h", tz="Europe/Paris")
    readings = read_data(pd.DataFrame({"PM2.5": pd.array([1, None, 3], "Int64")}, index), PLAIN)
    assert rows(readings) == [("2024-06-30 22:00Z", "station", "pm25", 1), ("2024-07-01 00:00Z", "station", "pm25", 3)]
    assert readings.timezone == "Europe/Paris"


@pytest.mark.parametrize("dtype", [object, "datetime64[ns]", "date32[pyarrow]"])
def test_a_pandas_frame_with_dates_and_mixed_cells(rows, dtype):
    days = pd.Series([date(2024, 1, 1), date(2024, 1, 2)], dtype=dtype)
    frame = pd.DataFrame({"date": days, "station": [7.0, 8.0], "pm25": [1.5, "n/a"]})
    assert rows(read_data(frame, PLAIN)) == [("2024-01-01 00:00", "7", "pm25", 1.5)]


def test_polars_frames_and_parquet(rows, tmp_path):
    frame = pl.DataFrame({"time": [datetime(2024, 1, 1)], "station": pl.Series(["007"], dtype=pl.Categorical), "o3": 9})
    frame.write_parquet(tmp_path / "a.parquet")
    for data in (frame, frame.lazy(), tmp_path / "a.parquet"):
        assert rows(read_data(data, PLAIN)) == [("2024-01-01 00:00", "007", "o3", 9)]


def test_a_known_format_brings_its_options(read, rows):
    header = "location_id,sensors_id,datetime,parameter,units,value\n"
    readings = read(header + "".join(f"12,3,2024-01-01T0{hour}:00:00-07:00,pm10,µg/m³,5\n" for hour in (1, 2)))
    assert rows(readings, "time", "station") == [("2024-01-01 07:00Z", "12"), ("2024-01-01 08:00Z", "12")]
    assert readings.notes == ("Recognised as OpenAQ archive.",)


def test_files_are_found_without_being_read(save):
    files = [save(b"PK\x03\x04 cut short", "in/a.zip"), save("no table", "b.csv")]
    save("Notes", "in/README.txt")
    listing = save('[[source]]\npath = "b.csv"\n', "sources.toml")
    assert list(find_files([str(files[0].parent), str(listing)])) == files
