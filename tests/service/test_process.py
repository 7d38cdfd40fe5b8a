"""The real process, killed, starved of disk and restarted."""

import itertools
import json
import os
import random
import resource
import socket
import subprocess
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta

import httpx
import pytest
from served import NOW, TOKEN, Process, eventually

from airahead.service.config import Http
from airahead.service.process import _listening

PATH = "/api/v1/readings"
KILLS = int(os.environ.get("KILLS", 3))


def reading(station, number):
    time = (NOW + timedelta(seconds=number)).isoformat()
    return {"time": time, "station": station, "variable": "number", "value": number}


def stored(service, station):
    return [one["value"] for one in service.client.get(PATH, params={"station": station}).json()]


def test_kills_under_load_lose_nothing_acknowledged_and_double_nothing(tmp_path, mosquitto):
    """KILLS=20 gives the documented run."""
    done, acknowledged, published, publisher = threading.Event(), [], [], mosquitto.client()

    def post():
        for first in itertools.count(0, 50):
            numbers = range(first, first + 50)
            with suppress(httpx.TransportError):
                if service.client.post(PATH, json=[reading("http", number) for number in numbers]).is_success:
                    acknowledged.extend(numbers)
            if done.wait(0.005):
                return

    def publish():
        for number in itertools.count():
            # The frame has no stamp, so only its counter can tell that it came twice.
            frame = {"deviceInfo": {"devEui": "frames"}, "fCnt": number, "object": {"sent": number}}
            publisher.publish("application/1/device/frames/event/up", json.dumps(frame), 1)
            publisher.publish("airahead/readings", json.dumps(reading("mqtt", number)), 1).wait_for_publish()
            published.append(number)
            if done.wait(0.002):
                return

    with closing(Process(tmp_path, f'[mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}')) as service:
        service.start()
        eventually(lambda: service.metric("airahead_mqtt_subscribed"))
        loads, moments = [threading.Thread(target=load) for load in (post, publish)], random.Random(0)
        for load in loads:
            load.start()
        try:
            for _ in range(KILLS):
                eventually(lambda: service.metric("airahead_readings_total") > 0)
                time.sleep(moments.uniform(0.05, 0.5))
                service.process.kill()
                service.process.wait()
                service.start()
        finally:
            done.set()
            for load in loads:
                load.join()
        eventually(lambda: stored(service, "mqtt")[-1:] == published[-1:], 120)
        print(f"{KILLS} kills: {len(acknowledged):,} readings over HTTP, {2 * len(published):,} over MQTT")
        assert stored(service, "mqtt") == published
        assert sorted(stored(service, "frames")) == published
        over_http = stored(service, "http")
        assert set(over_http) >= set(acknowledged) != set()
        assert len(set(over_http)) == len(over_http)
        assert len(over_http) % 50 == 0


def test_a_full_disk_refuses_writes_serves_reads_and_is_got_over(tmp_path, mosquitto):
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux")
    with closing(Process(tmp_path, f'[mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}')) as service:
        service.start()
        eventually(lambda: service.metric("airahead_mqtt_subscribed"))
        assert service.client.post(PATH, json=[reading("a", 0)]).is_success
        # No file of the process may grow past this.
        usual = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
        mosquitto.client().publish("airahead/readings", json.dumps(reading("a", 1)), 1)
        eventually(lambda: service.client.get("/healthz").status_code == 503)
        refused = service.client.post(PATH, json=[reading("a", 2), reading("b", 2)])
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "10")
        assert stored(service, "a") == [0]
        assert len(service.client.get("/api/v1/stations").json()) == 1
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, usual)
        eventually(lambda: stored(service, "a") == [0, 1])
        assert service.client.post(PATH, json=[reading("b", 3)]).is_success
        assert service.client.get("/healthz").is_success
    assert "cannot be written" in service.log.read_text()


def test_standard_input_the_commands_and_a_clean_end_with_no_secret_in_the_log(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRAHEAD_TOKEN", TOKEN)
    with closing(Process(tmp_path, "", "--stdin", "room")) as service, httpx.Client(trust_env=False) as device:
        service.start(stdin=subprocess.PIPE)
        os.write(service.process.stdin.fileno(), f'{{"time": "{TOKEN}"}}\n{{"co2": 600}}\n'.encode())
        eventually(lambda: service.metric("airahead_stations"))
        link, address = (
            subprocess.check_output([*service.command, *words], text=True).strip()
            for words in (["link"], ["secret", "b"])
        )
        assert device.post(address, json={"pm25": 3}).json()["accepted"] == 1
        device.get(link)
        assert [one["station"] for one in device.get(service.url + PATH).json()] == ["room", "b"]
        second = subprocess.run([*service.command, "--port", "0"], capture_output=True, text=True)
        assert (second.returncode, "another service" in second.stderr) == (2, True)
        service.process.terminate()
        assert service.process.wait(20) == 0
        service.process.stdin.close()
    log = service.log.read_text()
    assert "'[secret]' is not a time" in log
    assert not any(secret in log for secret in (TOKEN, "code=", address.rpartition("/")[2], "Traceback"))


def test_the_system_is_asked_to_end_the_connections_of_devices_that_are_gone():
    listener = _listening(Http(port=0))
    with listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as connection:
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


def test_the_link_is_printed_on_a_terminal(tmp_path):
    screen, terminal = os.openpty()
    with closing(Process(tmp_path)) as service:
        service.start(stdout=terminal)
        link = os.read(screen, 1000).decode().split()[-1]
        assert httpx.get(link, trust_env=False).status_code == 303
    os.close(screen)
    os.close(terminal)
