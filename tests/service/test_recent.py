from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from served import NOW

from airahead.service.clock import to_micros
from airahead.service.store import recall
from airahead.service.store.database import Database
from airahead.service.store.devices import DeviceStore
from airahead.service.store.readings import ReadingStore

MINUTE, DAY = 60_000_000, timedelta(days=1)


def each_minute(variable, minutes):
    return [("a", variable, to_micros(NOW) - minute * MINUTE, float(minute % 5 * 10)) for minute in minutes]


def test_older_readings_of_a_fast_logger_are_held_as_means_of_its_kind_of_step(serve):
    store = serve().service.readings
    wind = [
        ("a", "wind_direction", time, 350.0 if time // MINUTE % 2 else 10.0)
        for *_, time, _ in each_minute("", range(901))
    ]
    store.add([*each_minute("pm25", range(901)), *each_minute("rain", range(901)), *wind])

    def older(variable):
        return store.recent(DAY).before(NOW - timedelta(hours=12)).table.filter(variable=variable)["value"].to_list()

    assert (older("pm25"), older("rain"), older("wind_direction")) == ([20] * 3, [1200] * 3, [0] * 3)
    assert len(store.recent(DAY).table) == 3 * (3 + 721)
    assert len(store.read().table) == 3 * 901
    store.add(each_minute("co2", [0]))
    assert older("pm25") == [20] * 36


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(0, 230), min_size=1, max_size=60), min_size=2, max_size=5))
def test_late_and_repeated_readings_give_the_means_that_a_restart_would(tmp_path_factory, batches):
    database = Database(tmp_path_factory.mktemp("store") / "store")
    store, random = ReadingStore(database), np.random.default_rng(0)
    for minutes in batches:
        store.add(
            [
                ("a", "pm25", to_micros(NOW) - (160 + one // 4 if one > 9 else one) * MINUTE, random.random())
                for one in minutes
            ]
        )
        assert_frame_equal(store.recent(DAY).table, ReadingStore(database).recent(DAY).table)
    database.close()


def test_changes_are_told_once(serve):
    store = serve().service.readings
    store.take_changes()
    store.add(each_minute("pm25", [3, 9, 0]))
    assert store.take_changes() == {"a": NOW - timedelta(minutes=9)}
    assert store.take_changes() == {}


def test_readings_are_taken_in_while_weeks_are_read_into_memory(serve, monkeypatch):
    store, from_file = serve().service.readings, recall.from_file
    store.add(each_minute("pm25", [2000, 5]))

    def slowly(*asked):
        columns = from_file(*asked)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(store.add, each_minute("pm25", [2100, 4, 0]) + each_minute("no2", [3])).result(timeout=5)
        return columns

    monkeypatch.setattr(recall, "from_file", slowly)
    store.recent(3 * DAY)
    monkeypatch.undo()
    assert_frame_equal(store.recent(3 * DAY).table, store.read().table)
    assert len(store.read().table) == 6


def test_only_an_edit_of_the_readings_has_another_process_read_them_again(serve, monkeypatch):
    running, command = serve().service, serve().service
    running.readings.add(each_minute("pm25", [5]))
    running.readings.recent(DAY)
    DeviceStore(command.database).issue("a")
    with monkeypatch.context() as patch:
        patch.delattr(recall, "from_file")
        running.readings.catch_up()
        assert len(running.readings.recent(DAY).table) == 1
    command.readings.add(each_minute("no2", [5]))
    running.readings.catch_up()
    assert running.readings.recent(DAY).variables == ("pm25", "no2")
