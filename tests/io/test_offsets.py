"""A column of offsets from UTC beside local stamps."""

import pytest

REPEATED = ["2024-10-27 00:00Z", "2024-10-27 01:00Z"]


def autumn(header, summer, winter):
    """The hour that Berlin has twice."""
    return f'time,{header},pm25\n2024-10-27 02:00,"{summer}",1\n2024-10-27 02:00,"{winter}",2\n'


@pytest.mark.parametrize(
    "written",
    [
        *(("utc_offset", *pair) for pair in (("+02:00", "+01:00"), ("+0200", "+0100"), (200, 100), (2, 1))),
        *(("UTC Offset", *pair) for pair in (("2,0", "1,0"), (120, 60), (7200, 3600), ("2:00:00", "1:00:00"))),
        ("gmt_offset_hours", "+2", "+1"),
        ("timezone", "UTC+2", "GMT+01:00"),
        ("tz_offset", 7200, 3600),
    ],
)
@pytest.mark.parametrize("timezone", [None, "Asia/Tokyo"])
def test_each_row_is_on_its_own_offset(read, rows, written, timezone):
    readings = read(autumn(*written), timezone=timezone)
    assert rows(readings, "time") == REPEATED
    assert (readings.variables, readings.timezone) == (("pm25",), timezone)


@pytest.mark.parametrize(
    ("header", "offset", "expected"),
    [
        *(("utc_offset", offset, "06:30") for offset in ("5.5", "+05:30", "+0530", 19800)),
        *(("utc_offset", offset, "15:30") for offset in ("-3.5", "−03:30", "-0330")),
        ("utc_offset (minutes)", -300, "17:00"),
        ("utc_offset", "Z", "12:00"),
    ],
)
def test_spellings_of_one_offset(read, rows, header, offset, expected):
    assert rows(read(f"time,{header},pm25\n2024-01-01 12:00,{offset},1\n"), "time") == [f"2024-01-01 {expected}Z"]


@pytest.mark.parametrize(("header", "offset"), [("utc_offset", -300), ("utc_offset", "east"), ("tz_offset", -60)])
def test_an_unclear_offset_is_refused_only_where_it_is_needed(read, refusal, rows, header, offset):
    text = f"time,{header},pm25\n2024-01-01 12:00,{offset},1\n"
    assert f"{header} holds {offset}" in refusal(text)
    assert rows(read(text, columns={header: "ignore"}), "time") == ["2024-01-01 12:00"]
    for readings in (read(text, stamps_zone="UTC"), read(text.replace(":00", ":00Z")), read("utc_" + text)):
        assert rows(readings, "time") == ["2024-01-01 12:00Z"]


def test_a_row_without_one_needs_the_local_clock(read, refusal, rows):
    text = "time,utc_offset,pm25\n2024-01-01 12:00,1,1\n2024-01-01 13:00,,2\n"
    assert "line 3: this time has no UTC offset" in refusal(text)
    assert rows(read(text, timezone="Europe/Berlin"), "time") == ["2024-01-01 11:00Z", "2024-01-01 12:00Z"]


def test_dates_stay_local_days(read, rows):
    assert rows(read("date,utc_offset,pm25\n2024-01-01,1,1\n"), "time") == ["2024-01-01 00:00"]
