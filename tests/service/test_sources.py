import os
import sqlite3
import sys
from datetime import UTC, datetime, timedelta
from itertools import chain, repeat
from unittest.mock import MagicMock

import numpy as np
import polars as pl
import pytest
from made_services import ADDRESSES, KEY, Services, answer, pm25, this_hour
from polars.testing import assert_frame_equal
from served import NOW, eventually, sample
from typer.testing import CliRunner

import airahead
from airahead.cli.commands import app
from airahead.data.gridding import grid
from airahead.errors import InputError
from airahead.service.clock import to_micros
from airahead.service.config import checked_config, read_config
from airahead.service.intake.settings import Serial
from airahead.service.intake.sources.lines import read_lines
from airahead.service.store.readings import rows_of

HOUR = timedelta(hours=1)


def command(*words):
    return CliRunner().invoke(app, ["serve", *map(str, words)], catch_exceptions=False).output


def run_job(served, name):
    (job,) = (job for job in served.service.schedule.jobs if job.name.startswith(name))
    job.work()


@pytest.fixture
def services(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Services() as server:
        keys = {"OPENAQ_API_KEY": KEY, "OPENWEATHER_API_KEY": KEY, "AIRAHEAD_CACHE_DIR": str(tmp_path / "cache")}
        for name, value in (dict.fromkeys(ADDRESSES, server.url) | keys).items():
            monkeypatch.setenv(name, value)
        yield server


def test_openaq_is_polled_from_where_the_last_poll_ended(serve, services):
    settings = {"now": datetime.now(UTC), "openaq": [{"location": [2], "history": "5d"}]}
    run_job(served := serve(**settings), "OpenAQ")
    assert served.service.readings.latest("Park-2")["pm25"] == (this_hour() - HOUR, pm25(this_hour() - HOUR))
    assert served.service.readings.places["Park-2"].longitude == 13.4
    count = len(served.service.readings.read().table)
    assert count >= 119
    services.requests.clear()
    run_job(served := serve(**settings), "OpenAQ")
    assert services.requests == []
    served.clock.advance(HOUR)
    run_job(served, "OpenAQ")
    assert datetime.fromisoformat(services.asked("/hours")[0]["datetime_from"]) > this_hour() - 49 * HOUR
    assert len(served.service.readings.read().table) in (count, count + 1)


@pytest.mark.parametrize("provider", ["open-meteo", "openweather"])
def test_weather_is_polled_for_stations_with_readings_and_again_soon_after_a_failure(serve, services, provider):
    places = {name: {"latitude": 52.5, "longitude": east} for name, east in (("park", 13.4), ("unheard", 14))}
    served = serve(datetime.now(UTC), weather=provider, stations=places)
    served.client.post("/api/v1/readings", json={"station": "park", "pm25": 4})
    services.faults.append(answer(400))
    for _ in range(2):
        with pytest.raises(InputError, match="refused"):
            run_job(served, "weather")
    served.clock.advance(timedelta(minutes=10))
    for _ in range(2):
        run_job(served, "weather")
    assert len(services.requests) == 2
    runs = served.service.weather.read()
    assert set(runs["station"]) == {"park"}
    assert runs.filter(variable="wind_speed")["time"].max() > this_hour() + 72 * HOUR


def test_a_weather_file_is_read_again_when_it_changes(serve, tmp_path):
    path = tmp_path / "runs.csv"
    path.touch()
    served = serve(weather="runs.csv")
    for hour in (0, 6):
        path.write_text(f"issued,time,wind_speed (km/h)\n2025-03-10T{hour:02}:00Z,2025-03-11T00:00Z,36\n")
        os.utime(path, (hour, hour))
        run_job(served, "weather")
    assert served.service.weather.read()["value"].to_list() == [10, 10]


def test_lines_from_a_serial_port_that_is_plugged_in_late(serve, tmp_path):
    device, port = os.openpty()
    served = serve(serial=[{"port": str(tmp_path / "ttyUSB0"), "station": "room"}])

    def chatter():
        os.write(device, b"\x00\xffbooting\r\n")
        return served.client.get("/api/v1/rejects").json()

    with served.service.running():
        (tmp_path / "ttyUSB0").symlink_to(os.ttyname(port))
        eventually(chatter)
        for part in (b'{"pm25": 1}\r\n{"pm25": 2}\r\n{"pm', b'25": 3}\r\n'):
            os.write(device, part)
        eventually(lambda: served.values("room") == {"pm25": 3})
    assert served.service.readings.read().table["value"].to_list() == [1, 2, 3]
    os.close(device)
    os.close(port)


def piped(served, tmp_path, monkeypatch, content, **settings):
    (path := tmp_path / "lines").write_bytes(content)
    with path.open("rb") as file, monkeypatch.context() as patch:
        patch.setattr(os, "read", lambda _, size: file.read(size))
        read_lines(Serial(port="-", station="room", **settings), served.assembly.intake)
    return served.service.readings.read()


def test_the_rows_of_boschs_arduino_sketch_give_what_its_log_does(serve, tmp_path, monkeypatch):
    log = sample("bme680/bsec_arduino_serial.txt")
    live, logged = piped(serve(), tmp_path, monkeypatch, log.read_bytes()), airahead.read(log)
    assert live.table.select("variable", "value").rows() == logged.table.select("variable", "value").rows()
    assert live.rooms == ("room",)


@pytest.mark.parametrize(
    ("lines", "header", "rejects"),
    [
        ("PM2.5,Temperature (°F)\n5,68\nPM2.5, sensor busy\n6,nan\n", None, 1),
        ("\ufeffpm25;temperature\r\n5,0;20\r\n7;1;1\r\ntemperature\tpm25\r\nnan\t6\r\n", None, 1),
        ("5, 20\n6, nan\n", "pm25, temperature", 0),
        ('9, 9\npm25,temperature\n5,20\n{"pm25": 6, "note": "a,1,2"}', None, 1),
    ],
)
def test_rows_are_read_under_the_last_header(serve, tmp_path, monkeypatch, lines, header, rejects):
    table = piped(served := serve(), tmp_path, monkeypatch, lines.encode(), header=header).table
    assert table.select("variable", "value").rows() == [("pm25", 5), ("pm25", 6), ("temperature", 20)]
    assert len(served.client.get("/api/v1/rejects").json()) == rejects


def test_a_ports_first_row_may_have_lost_digits_and_is_passed_over(serve, monkeypatch):
    served = serve(serial=[{"port": "ttyUSB0", "header": "pm25,pm10"}])
    port = MagicMock(in_waiting=0)
    port.__enter__.return_value.read.side_effect = chain([b"25,130\r\n126,131\r\n"], repeat(b""))
    monkeypatch.setattr("serial.Serial", lambda *_, **__: port)
    with served.service.running():
        eventually(lambda: served.values("sensor"))
    assert served.service.readings.read().table["value"].to_list() == [126, 131]


def test_history_imported_beside_a_running_service_is_seen_and_exported_whole(serve, tmp_path):
    network, state = airahead.simulate_network(stations=2, days=3), tmp_path / "state"
    airahead.write(network, tmp_path / "old.parquet")
    served = serve(network.span[1])
    store = served.service.readings
    served.client.post("/api/v1/readings", json={"station": "live", "pm25": 4})
    assert store.recent(100 * HOUR).stations == ("live",)
    for _ in range(2):
        command("import", tmp_path / "old.parquet", "--state", state)
    served.client.post("/api/v1/readings", json={"station": "live", "pm10": 5})
    assert_frame_equal(store.recent(100 * HOUR, network.stations).table, network.table)
    assert served.values("live") == {"pm25": 4, "pm10": 5}
    command("--state", state, "export", "-o", tmp_path / "all.parquet")
    assert_frame_equal(airahead.read(tmp_path / "all.parquet").table, store.read().table)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(InputError, match=r"pip install 'airahead\[serve\]'"):
        command("--port", "0")


def test_history_needs_a_zone(tmp_path):
    (tmp_path / "a.csv").write_text("time,pm25\n2024-01-01 00:00,5\n")
    with pytest.raises(InputError, match="Give --timezone"):
        command("import", tmp_path / "a.csv", "--state", tmp_path / "state")


def test_a_backup_holds_whole_transactions_only(serve, tmp_path):
    served = serve()
    store, state, copy = served.service.readings, tmp_path / "state", tmp_path / "copy.sqlite"
    store.add([("a", "pm25", to_micros(NOW), 1.0)])
    with served.service.database.writing() as connection:
        connection.execute("DELETE FROM readings")
        command("backup", "--state", state, "-o", copy)
    assert sqlite3.connect(copy).execute("SELECT value FROM readings").fetchall() == [(1,)]
    for own in ("airahead.sqlite", "airahead.sqlite-wal"):
        with pytest.raises(InputError, match="service's own files"):
            command("backup", "--state", state, "-o", state / own)
    with pytest.raises(InputError, match="holds no store"):
        command("backup", "--state", tmp_path, "-o", copy)


def test_thinning_happens_only_on_request_and_leaves_the_hours_as_they_were(serve):
    start, random = NOW - timedelta(days=8), np.random.default_rng(0)
    times = pl.datetime_range(start, start + timedelta(days=2), "5m", closed="left", eager=True)
    values = {name: random.uniform(1, 100, len(times)) for name in ("pm25", "wind_speed", "wind_direction", "rain")}
    readings = airahead.read(pl.DataFrame({"time": times, "station": "a", **values}))
    (served := serve()).service.readings.add(rows_of(readings.table))
    assert not any(job.name == "thinning" for job in served.service.schedule.jobs)
    for _ in range(2):
        run_job(served := serve(store={"thin_after": "7d"}), "thinning")
    thinned = served.service.readings.read()
    assert len(thinned.table) == 4 * (24 + 24 * 12)
    np.testing.assert_allclose(grid(thinned, HOUR).values, grid(readings, HOUR).values, rtol=1e-4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"htp": {}}, "htp: not a known setting"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"units": {"co": "furlongs"}}, "not a known unit"),
        ({"stations": {"a": {"latitude": 5}}}, "stations.a: give both coordinates"),
        ({"mqtt": {"host": "h", "password": "sesame"}}, "needs a username"),
        ({"mqtt": {"host": "h", "topics": ["a/#/b"]}}, "not a topic"),
        ({"store": {"thin_after": "soon"}}, "not a length of time"),
        ({"openaq": [{}]}, "just one of"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause) as caught:
        checked_config(settings)
    assert "sesame" not in str(caught.value)


def test_settings_that_name_a_station_cannot_miss_it_in_silence(serve):
    stations = {"yard": {"aliases": ["1001"]}, "room": {"outdoor_station": "1001"}}
    with pytest.raises(InputError, match="rules: '1001' is stored as 'yard'"):
        serve(stations=stations, alerts={"rules": [{"variable": "pm25", "above": 9, "stations": ["1001"]}]})
    served = serve(stations=stations, advice={"switches": {"rooom": {"vent": "cmnd/vent"}}})
    assert served.service.readings.places["room"].outdoor_station == "yard"
    shown = {one["name"]: one["state"] for one in served.client.get("/dashboard/network").json()["stations"]}
    assert shown["rooom"] == "Not heard yet"


def test_the_state_lies_beside_the_settings_wherever_the_command_is_run(tmp_path):
    assert checked_config({}, tmp_path / "airahead.toml").state == tmp_path / "airahead-state"


def test_the_shipped_settings_are_valid_with_every_line_switched_on(tmp_path, pytestconfig):
    lines = (pytestconfig.rootpath / "deploy" / "airahead.toml").read_text().splitlines()[1:]
    (tmp_path / "all.toml").write_text("\n".join(line.removeprefix("# ") for line in lines))
    assert read_config(tmp_path / "all.toml").stations["lounge"].outdoor_station == "balcony"
