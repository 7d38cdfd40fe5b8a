import json
from datetime import UTC, datetime

import polars as pl
import pytest

from airahead.errors import InputError
from airahead.io import cells, writing
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data
from airahead.io.writing import TABLE_SUFFIXES, readings_table, write_table

NAMES = ["007", "7.0", "=cmd()", "'=cmd()", "-1", "@home", "NA", "null", "东四", 'a, "b"', "a;b", "station"]
VALUES = {"pm25": 1.234, "co": 0.1 + 0.2, "no": 1, "temperature": 70, "wind_direction": 22.5, "iaq": 25, "=fan": 1e-9}


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@pytest.mark.parametrize("zone", [None, UTC])
def test_readings_read_back_unchanged(tmp_path, suffix, zone):
    frame = pl.DataFrame({"station": NAMES, "time": datetime(2024, 1, 2, 3, 4, 5, 678_900, zone), **VALUES})
    readings = read_data(frame, ReadOptions(units={"co": "ug/m3", "temperature": "C"}))
    write_table(readings_table(readings), tmp_path / f"out{suffix}")
    again = read_data(tmp_path / f"out{suffix}", ReadOptions())
    assert again.stations == tuple(sorted(NAMES))
    assert again.table.filter(station="007").select("variable", "value").rows() == list(
        {"pm25": 1.234, "no": 1, "co": 0.1 + 0.2, "iaq": 25, **VALUES}.items()
    )
    assert again.table.equals(readings.table)


def test_csv_and_json_as_written(read, tmp_path):
    table = readings_table(read("time,station,temp\n2024-01-01T01:00+01:00,=cmd(),-4\n"))
    write_table(table, tmp_path / "out.csv")
    write_table(table, tmp_path / "out.JSON")
    assert (tmp_path / "out.csv").read_text("utf-8") == (
        "time,station,variable,value,unit\n2024-01-01T00:00:00+00:00,'=cmd(),temperature,-4.0,°C\n"
    )
    assert json.loads((tmp_path / "out.JSON").read_bytes()) == [
        {"time": "2024-01-01T00:00:00+00:00", "station": "=cmd()", "variable": "temperature", "value": -4, "unit": "°C"}
    ]


def test_a_failed_write_leaves_the_old_file(save, tmp_path, monkeypatch):
    def fail(frame, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    path = save("old")
    monkeypatch.setattr(pl.LazyFrame, "sink_csv", fail)
    with pytest.raises(InputError, match=r"site\.csv: cannot be written \(No space left"):
        write_table(pl.DataFrame({"a": [1]}), path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"site.csv": "old"}


@pytest.mark.parametrize(("name", "message"), [("out.xlsx", "names no table format"), ("no/out.csv", "does not exist")])
def test_a_bad_output_path(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / name)


@pytest.mark.parametrize(("suffix", "most"), [(".csv", 49), (".parquet", 49), (".json", 10)])
def test_only_what_reads_back_is_written(tmp_path, monkeypatch, suffix, most):
    frame = pl.DataFrame({"time": [1_700_000_000 + 60 * minute for minute in range(most + 1)], "pm25": 1.0})
    table, path = readings_table(read_data(frame, ReadOptions())), tmp_path / f"out{suffix}"
    for module in (cells, writing):
        monkeypatch.setattr(module, "MAX_ROWS", 50)
    write_table(table.head(most), path)
    with pytest.raises(InputError, match=f"not written, as a table of more than {most} rows"):
        write_table(table, path)
    monkeypatch.setattr(writing, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="more than 100 bytes"):
        write_table(table.head(5), path)
    assert len(read_data(path, ReadOptions()).table) == most
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_no_readings_are_an_empty_table(read, tmp_path, suffix):
    none = read("time,pm25\n2024-01-01 00:00,1\n").before(datetime(2020, 1, 1))
    write_table(readings_table(none), tmp_path / f"out{suffix}")
    assert readings_table(none).schema["unit"] == pl.String
