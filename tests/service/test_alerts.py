import json
import re
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fed import DAY, HOUR, MINUTE, QUICK, get, hold, ripple, tick
from served import NOW

from airahead.errors import InputError

RULE = {"variable": "PM2.5", "above": 50, "within": "3h", "probability": 0.6}


@pytest.fixture
def hook(request, monkeypatch):
    """A notification service on loopback. Its `heard` lists what it took."""
    if not hasattr(request, "param"):  # A process for each message would take seconds.
        monkeypatch.setattr("airahead.service.alerts.delivery.run_apart", lambda work, *_: work())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.heard += [body] * (server.status == 200)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status = [], 200
        server.url = f"json://user:s3cret@127.0.0.1:{server.server_port}/hook?rto=20"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def watching(serve, hook, now=NOW, **alerts):
    return serve(now, **QUICK, alerts={"rules": [RULE], "notify": [hook.url], **alerts})


def hours_at(served, *levels, station="a"):
    for level in levels:
        hold(served, station, served.clock.now() + HOUR, 1, pm25=level)
        tick(served, HOUR)


def test_an_episode_is_told_once_through_a_dip_and_a_restart_and_the_next_is_told_again(serve, hook):
    served = watching(serve, hook)
    hold(served, "a", NOW, 60, pm25=ripple)
    hours_at(served, 25, 28)
    assert not hook.heard
    hours_at(served, 70, 80, 30, 75)
    served = watching(serve, hook, served.clock.now())
    hours_at(served, 85)
    (told,) = hook.heard
    assert re.fullmatch(
        r"a: PM2.5 above 50 µg/m³ within 3h has a chance of \d\d %. It was last 70 µg/m³.", told["message"]
    )
    hold(served, "a", NOW + 20 * DAY, 19 * 24, pm25=ripple)
    tick(served, NOW + 20 * DAY - served.clock.now())
    hours_at(served, 21, 22, 90)
    assert len(hook.heard) == 2
    assert [episode["ended"] is None for episode in get(served, "alerts")] == [True, False]


@pytest.mark.parametrize("hook", ["in its own process"], indirect=True)
def test_apprise_needs_no_room_on_the_disk_and_logs_no_secret(serve, hook, monkeypatch, capfd):
    served, hook.status = watching(serve, hook), 500
    hold(served, "a", NOW, 60, pm25=ripple)
    hours_at(served, 70)
    hook.status = 200
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.tempdir", "/no/such/folder")
        hours_at(served, 80)
    assert [told["title"] for told in hook.heard] == ["airahead: alert"]
    assert "s3cret" not in "".join(capfd.readouterr())


def test_the_chance_is_that_of_the_sample_paths(serve):
    served = serve(**QUICK, alerts={"rules": [{"variable": "pm25", "above": 26, "within": "3h", "probability": 0.05}]})
    hold(served, "a", NOW, 60, pm25=lambda age: 24 + 3 * (age * 7 % 5 - 2) * bool(age))
    tick(served, 0 * MINUTE)
    (batch,) = served.assembly.cycle.view.batches
    expected = (batch.forecast.paths(4000)[0, :, :3, 0].max(axis=1) > 26).mean()
    (episode,) = get(served, "alerts")
    assert 0.2 < expected < 0.95
    assert int(episode["text"].split("chance of ")[1].split()[0]) == pytest.approx(100 * expected, abs=6)


def test_a_failed_notification_is_tried_again_and_its_url_is_not_logged(serve, hook, caplog):
    caplog.set_level("INFO")
    served, hook.status = watching(serve, hook), 500
    for station in "abc":
        hold(served, station, NOW, 60, pm25=lambda age: 80 + age % 5)
    tick(served)
    hook.status = 200
    tick(served, 2 * MINUTE)
    tick(served, 10 * MINUTE)
    (told,) = hook.heard
    assert (told["title"], len(told["message"].splitlines())) == ("airahead: 3 alerts", 3)
    assert "did not reach notifier 1" in caplog.text
    assert "s3cret" not in caplog.text


def test_a_silent_station_is_told_once_and_so_is_its_return(serve, hook):
    served = watching(serve, hook, all_clear=True)
    hold(served, "a", NOW, 60, pm25=ripple)
    tick(served, HOUR + 30 * MINUTE)
    assert not hook.heard
    tick(served, HOUR)
    served = watching(serve, hook, served.clock.now(), all_clear=True)
    tick(served)
    tick(served, 5 * HOUR)
    hours_at(served, 20)
    texts = [told["message"] for told in hook.heard]
    assert texts == ["a has sent no reading since 2025-03-10 11:00 UTC.", "a: readings have resumed."]


def test_the_services_own_absence_is_no_stations_silence(serve, hook):
    hold(watching(serve, hook), "a", NOW, 60, pm25=ripple)
    served = watching(serve, hook, NOW + DAY)
    tick(served)
    hours_at(served, 20, 21)
    assert not hook.heard


def test_a_full_disk_silences_nothing(serve, hook):
    served = watching(serve, hook)
    hold(served, "a", NOW, 60, pm25=lambda age: 80 + age % 5)
    with sqlite3.connect(served.service.database.path) as other:
        served.service.database._writer.execute("PRAGMA query_only = ON")
        for _ in range(3):
            served.clock.advance(MINUTE)
            served.service.schedule.run_due()
        assert get(served, "forecast", station="a")
        served.service.database._writer.execute("PRAGMA query_only = OFF")
        tick(served)
        assert other.execute("SELECT count(*) FROM alerts").fetchone() == (1,)
    other.close()
    assert len(hook.heard) == 1


@pytest.mark.parametrize(
    ("alerts", "message"),
    [
        ({"notify": ["pigeon://s3cret"]}, "entry 1 is not a URL"),
        ({"rules": [RULE, RULE]}, "names two alerts"),
        ({"rules": [RULE | {"variable": "humidity"}]}, "humidity is not forecast"),
        ({"rules": [RULE | {"within": "7h"}]}, "beyond the horizon"),
        ({"rules": [RULE | {"probability": 60}]}, "probability"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(serve, alerts, message):
    with pytest.raises(InputError, match=message) as error:
        serve(**QUICK, alerts=alerts)
    assert "s3cret" not in str(error.value)
