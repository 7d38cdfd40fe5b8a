from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from served import NOW

import airahead
from airahead.errors import InputError
from airahead.service.clock import to_micros
from airahead.service.store import dumping
from airahead.service.store.database import Database
from airahead.service.store.readings import ReadingStore

MINUTE = 60_000_000
ROW = st.tuples(
    st.sampled_from(["a", "Zürich", "'; DROP TABLE readings; --"]),
    st.sampled_from(["pm25", "pm10", "own"]),
    st.integers(0, 400).map(lambda minutes: to_micros(NOW) - minutes * MINUTE),
    st.floats(0, 1000),
)


def as_rows(readings):
    return readings.table.select("station", "variable", pl.col("time").dt.epoch("us"), "value").rows()


@settings(max_examples=25)
@given(st.lists(st.lists(ROW, min_size=1, max_size=30), min_size=1, max_size=4))
def test_memory_and_file_agree_whatever_the_order(tmp_path_factory, batches):
    database = Database(tmp_path_factory.mktemp("store") / "store")
    store, span, expected = ReadingStore(database), timedelta(hours=3), {}
    for batch in batches:
        store.add(batch)
        expected |= {row[:3]: row for row in batch}
        assert_frame_equal(store.recent(span).table, store.read(store.newest - span).table)
    reopened = ReadingStore(database)
    assert sorted(as_rows(reopened.read())) == sorted(expected.values())
    assert sorted(as_rows(reopened.read(stations=["a"]))) == sorted(row for row in expected.values() if row[0] == "a")
    assert reopened.latest("a") == store.latest("a")
    database.close()


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".JSON"])
@pytest.mark.parametrize("count", [0, 1, 21, 150])
def test_an_export_in_batches_is_the_whole(tmp_path, monkeypatch, suffix, count):
    monkeypatch.setattr(dumping, "_BATCH", 20)
    store = ReadingStore(database := Database(tmp_path / "store"))
    names = [("=a", "own")] * 40 + [("Zürich, old", "pm25")] * 110
    store.add([(*name, to_micros(NOW) + 7 * at * MINUTE + at % 2, at / 8) for at, name in enumerate(names[:count])])
    (folder := tmp_path / "[out]").mkdir()
    assert dumping.dump(store, folder / f"batches{suffix}") == count
    airahead.write(store.read(), folder / f"whole{suffix}")
    assert max(batch.table.height for batch in store.batches(20)) < 30
    database.close()
    read = pl.read_parquet if suffix == ".parquet" else bytes
    batches, whole = (read(path.read_bytes()) for path in sorted(folder.iterdir()))
    assert batches.equals(whole) if suffix == ".parquet" else batches == whole


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".json"])
def test_an_export_may_start_after_the_last_reading_of_a_full_hour(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(dumping, "_BATCH", 20)
    store, hour = ReadingStore(database := Database(tmp_path / "store")), NOW.replace(minute=0)
    store.add([("a", "pm25", to_micros(hour) + at * MINUTE, at) for at in (*range(30), 70, 80)])
    assert dumping.dump(store, path := tmp_path / f"late{suffix}", hour + timedelta(minutes=45)) == 2
    database.close()
    assert airahead.read(path).table["value"].to_list() == [70, 80]


@pytest.mark.parametrize(("since", "until", "expected"), [(10, 400, 390), (0, 120, 120), (61, 62, 1), (300, 100, 0)])
def test_batches_keep_to_their_span(tmp_path, since, until, expected):
    store = ReadingStore(database := Database(tmp_path / "store"))
    store.add([("a", "pm25", to_micros(NOW) + at * MINUTE, at) for at in range(500)])
    batches = store.batches(20, NOW + timedelta(minutes=since), NOW + timedelta(minutes=until))
    assert [value for batch in batches for value in batch.table["value"]] == list(range(since, since + expected))
    database.close()


def test_a_newer_schema_is_refused(serve):
    database = serve().service.database
    database.migrate("later", ["CREATE TABLE later (a)", "ALTER TABLE later ADD b"])
    with pytest.raises(InputError, match="newer airahead"):
        database.migrate("later", ["CREATE TABLE later (a)"])


def test_weather_comes_back_as_it_went_in(serve):
    store = serve().service.weather
    times = [NOW + timedelta(hours=hours) for hours in (1, 2, 1)]
    table = pl.DataFrame(
        {"issued": NOW, "time": times, "station": [None, None, "a"], "variable": "rain", "value": [0.5, 1.5, 2.0]}
    )
    store.add(table)
    assert_frame_equal(store.read(NOW), table, check_row_order=False)
    assert store.read(NOW + timedelta(hours=1)) is None
