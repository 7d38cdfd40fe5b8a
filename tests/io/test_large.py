"""Large files take a leaner way through the reader, which must give what the careful one does."""

import gzip
from datetime import datetime, timedelta

import polars as pl
import pytest

import airahead
from airahead.errors import InputError
from airahead.io import cells, coding, frames, large, ordering, sheets, sources

LINES = [
    f"{datetime(2023, 10, 28) + timedelta(hours=hour)},{station},{variable},{hour + len(station) / 2}\n"
    for hour in range(40)
    for station in ("Mill", "007", "NA")
    for variable in ("pm25", "temperature")
]
HEADER, OPENING, REST = "time,station,variable,value\n", "".join(LINES[:120]), "".join(LINES[120:])
LATER = {
    "nothing": "",
    "a blank row": "\n",
    "a word for missing": "2023-11-01 00:00,Mill,pm25,NA\n",
    "a detection limit": "2023-11-01 00:00,Mill,pm25,<2\n",
    "a marker": "2023-11-01 00:00,Mill,pm25,-999\n",
    "a surplus cell": "2023-11-01 00:00,Mill,pm25,1,2\n",
    "an unreadable time": "soon,Mill,pm25,1\n",
    "a repeat": LINES[0],
    "a stray stamp": "1970-01-01 00:00,Mill,pm25,1\n",
    "another header": "station,time,variable,value\nMill,2023-11-01 00:00,pm25,1\n" + HEADER,
    "a quoted line break": '2023-11-01 00:00,"Mill\nRoad",pm25,1\n',
    "a power cut": "\0\0\x002023-11-01 00:00,Mill,pm25,1\n",
    "an accent": "2023-11-01 00:00,Köln,pm25,1\n",
}
SAVED = {
    **{name: (HEADER + OPENING + text + REST).encode() for name, text in LATER.items()},
    "Windows": (HEADER + OPENING + LATER["an accent"] + REST).replace("\n", "\r\n").encode("cp1252"),
    "a title and CRLF": ("\ufeffExport\n\n" + HEADER + OPENING + REST).replace("\n", "\r\n").encode(),
    "decimal commas": (HEADER + OPENING + REST).replace(",", ";").replace(".", ",").encode(),
    "packed": gzip.compress((HEADER + OPENING + REST).encode()),
    "wide": ("time,station,pm25\n" + "".join(LINES[::2]).replace(",pm25", "")).encode(),
}


@pytest.fixture
def everything_large(monkeypatch):
    def shrink():
        for module, name, size in (
            *((module, "LARGE_BYTES", 0) for module in (sheets, sources)),
            *((module, "OPENING_BYTES", 1000) for module in (sheets, large)),
            *((module, "BLOCK", 64) for module in (coding, frames, ordering)),
            (large, "_BLOCK_BYTES", 2000),
        ):
            monkeypatch.setattr(module, name, size)

    return shrink


@pytest.mark.parametrize("form", SAVED)
def test_size_changes_nothing(read, everything_large, form):
    small = read(SAVED[form], timezone="Europe/London")
    everything_large()
    big = read(SAVED[form], timezone="Europe/London")
    assert (big.table.rows(), big.notes) == (small.table.rows(), small.notes)


def test_a_tidy_file_is_never_decoded_whole(read, everything_large, monkeypatch):
    everything_large()
    monkeypatch.delattr(sheets, "text_sheet")
    assert len(read(SAVED["a title and CRLF"]).table) == len(LINES)


def test_a_fault_is_told_by_its_line(read, everything_large):
    everything_large()
    with pytest.raises(InputError, match="line 122: 'x' is not a number"):
        read(HEADER + OPENING + "2023-11-01 00:00,Mill,pm25,x\n" * 30 + REST)


@pytest.mark.parametrize("shrunk", [False, True])
def test_too_many_rows_are_refused_before_they_are_parsed(refusal, everything_large, monkeypatch, shrunk):
    if shrunk:
        everything_large()
    monkeypatch.setattr(cells, "MAX_ROWS", 200)
    monkeypatch.delattr(large, "_parsed_blocks")
    assert "200 rows" in refusal(SAVED["nothing"])


@pytest.mark.parametrize("later", ["nothing", "a detection limit", "an unreadable time", "an accent"])
def test_size_changes_nothing_in_parquet(tmp_path, everything_large, later):
    path = tmp_path / "a.parquet"
    pl.read_csv(SAVED[later], infer_schema=False).with_columns(unit=pl.lit(None, pl.String)).write_parquet(path)
    small = airahead.read(path)
    everything_large()
    found = airahead.read(path)
    assert found.table.equals(small.table)
    assert found.notes == small.notes
