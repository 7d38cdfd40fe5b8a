"""Tidy files take shorter ways through the reader. One odd cell, late in a file, must send it the careful way."""

from datetime import datetime, timedelta

import pytest

from airahead.io.options import ReadOptions
from airahead.io.reading import read_data

HOURS = [datetime(2023, 2, 20) + timedelta(hours=hour) for hour in range(150)]
CALENDAR = "year,month,day,hour,pm25\n" + "".join(f"{t.year},{t.month},{t.day},{t.hour},1\n" for t in HOURS)
LOG = "".join(f'{{"time": "{time}", "pm25": 1}}\n' for time in HOURS)


@pytest.mark.parametrize(
    ("row", "last"),
    [("2023,2,28,23", "2023-02-28 23:00"), ("2023,2,28,24", "2023-03-01 00:00"), ("2023,2,29,0", "2023-02-26 05:00")],
)
def test_a_calendar_in_columns_ends_where_its_months_do(read, rows, row, last):
    assert rows(read(f"{CALENDAR}{row},2\n"), "time")[-1] == last


@pytest.mark.parametrize(
    ("fields", "last"),
    [('"pm25": 2.5', ("pm25", 2.5)), ('"pm25": "3"', ("pm25", 3)), ('"pm25": null, "o3": 40', ("o3", 40))],
)
def test_a_log_may_change_its_fields_late(read, rows, fields, last):
    assert rows(read(f'{LOG}{{"time": "2023-03-01 00:00:00", {fields}}}\n'), "variable", "value")[-1] == last


@pytest.mark.parametrize(("cell", "degrees"), [("SSW", 202.5), ("south-west", 225), ("17", 17), ("calm", 90)])
def test_compass_points_may_give_way_to_other_words(read, rows, cell, degrees):
    text = "time,wd\n" + "".join(f"{time},E\n" for time in HOURS) + f"2023-03-01 00:00:00,{cell}\n"
    assert rows(read(text), "value")[-1] == degrees


def test_a_lone_carriage_return_ends_a_line_among_windows_ones(read, rows):
    assert rows(read("time,pm25\r\n2023-01-01 00:00,1\r2023-01-01 01:00,2\r\n"), "value") == [1, 2]


@pytest.mark.parametrize(("hours", "values"), [((2, 3), [1, 1, 3, 3]), ((1, 2), [1, 2, 3]), ((-2, -1), [3, 3, 1, 1])])
def test_files_of_one_station_are_put_in_order_and_share_no_stamp(save, rows, hours, values):
    def table(hours, value):
        return "time,station,pm25\n" + "".join(f"{HOURS[5 + hour]},Mill,{value}\n" for hour in hours)

    files = [save(table((0, 1), 1), "a.csv"), save(table(hours, 3), "b.csv")]
    assert rows(read_data(files, ReadOptions()), "value") == values


@pytest.mark.parametrize(("zone", "end"), [("Asia/Kolkata", "2023-10-29 01:30Z"), ("Europe/Rome", "2023-10-29 06:00Z")])
def test_a_clock_may_change_in_the_last_hours_of_many(read, rows, zone, end):
    times = (datetime(2023, 10, 29, 7) - timedelta(minutes=minute) for minute in range(6000))
    found = rows(read("time,pm25\n" + "".join(f"{time},1\n" for time in times), timezone=zone), "time")
    assert (found[0], found[-1]) == ({"Asia/Kolkata": "2023-10-24 21:31Z"}.get(zone, "2023-10-25 01:01Z"), end)
