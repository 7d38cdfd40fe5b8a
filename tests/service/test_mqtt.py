import json
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from c_programs import call
from fed import QUICK
from served import NOW, Mosquitto, eventually

from airahead.service.store.database import Unwritable


@contextmanager
def subscribed(served):
    with served.service.running():
        eventually(lambda: all(one.subscribed for one in served.assembly.subscriptions))
        yield served


def send(client, served, messages):
    """Returns once the service has dealt with them all."""
    mark = served.values("mark").get("number", 0) + 1
    for topic, payload in [*messages, ("airahead/readings/mark/number", mark)]:
        client.publish(topic, json.dumps(payload) if isinstance(payload, dict | list) else payload, 1)
    eventually(lambda: served.values("mark") == {"number": mark})


@pytest.mark.parametrize("version", [3, 5])
def test_every_kind_of_message_is_read_and_a_bad_one_does_not_stop_the_rest(serve, mosquitto, version):
    decoded = {"pm25": 6}
    messages = [
        ("airahead/readings/broken", b"\xff{"),
        ("airahead/readings", [{"station": "list", "variable": "pm25", "value": 1}, {"station": "list", "time": "x"}]),
        ("airahead/readings/object", {"pm25": 2}),
        ("airahead/readings/bare/PM2.5", "3"),
        ("esphome/sensor/particulate_matter__2_5_m_concentration/state", "4"),
        ("esphome/sensor/pm25_aqi/state", "17"),
        ("esphome/sensor/wifi_signal/state", "-60"),
        ("esphome/sensor/temperature/state", "nan"),
        ("airgradient/readings/84fce6", {"pm02": 5, "wifi": -50}),
        (
            "v3/app@ttn/devices/tts/up",
            {"end_device_ids": {"device_id": "tts"}, "uplink_message": {"decoded_payload": decoded}},
        ),
        ("application/1/device/00aa/event/up", {"deviceInfo": {"devEui": "00aa"}, "object": {"pm25": 7}}),
    ]
    with subscribed(serve(mqtt=mosquitto.settings | {"version": version})) as served:
        send(mosquitto.client(), served, messages)
    names = ["list", "object", "bare", "esphome", "84fce6", "tts", "00aa"]
    assert [served.values(name) for name in names] == [{"pm25": value} for value in range(1, 8)]
    listed, broken = served.client.get("/api/v1/rejects").json()
    assert "entry 2" in listed["reason"]
    assert (broken["source"], broken["body"], broken["encoding"]) == ("airahead/readings/broken", "/3s=", "base64")


def test_a_second_broker_with_topics_of_the_users_own(serve, mosquitto):
    topics = ["tele/{station}/SENSOR", "airahead/readings/{station}/{variable}"]
    with subscribed(serve(brokers=[mosquitto.settings | {"topics": topics}])) as served:
        client = mosquitto.client("airahead/status")
        send(client, served, [("tele/shed/SENSOR", {"SDS0X1": {"PM2.5": 8}}), ("airgradient/readings/x", {"pm02": 1})])
    assert served.service.readings.stations == ["mark", "shed"]
    assert client.heard == []


@pytest.mark.parametrize(("columns", "kept"), [({}, [20]), ({"inner_temperature": "temperature"}, [30, 31])])
def test_an_esphome_nodes_two_thermometers_are_not_blended(serve, columns, kept):
    served = serve(mqtt={"host": "127.0.0.1"}, columns=columns)
    topics, intake = served.assembly.subscriptions[0].topics, served.assembly.intake
    if columns:
        topics.delivery("node/sensor/inner_temperature/state", b"29", intake.now(), retained=True)
    for name, value in (("outer", b"20"), ("inner", b"30"), ("outer", b"21"), ("inner", b"31")):
        delivery = topics.delivery(f"node/sensor/{name}_temperature/state", value, intake.now(), False)
        intake.take([delivery] if delivery else [])
    assert served.service.readings.read().table["value"].to_list() == kept
    assert len(served.client.get("/api/v1/rejects").json()) == (0 if columns else 3)


def test_a_retained_message_counts_only_with_its_own_stamp(serve, mosquitto):
    client = mosquitto.client()
    client.publish("airahead/readings/old/pm25", "99", 1, True)
    client.publish("airahead/readings/dated", '{"time": "2025-03-01T00:00Z", "pm25": 5}', 1, True).wait_for_publish()
    with subscribed(serve(mqtt=mosquitto.settings)) as served:
        send(client, served, [])
    assert served.service.readings.stations == ["dated", "mark"]


def test_a_statestream_value_stands_until_it_changes_or_home_assistant_falls_silent(serve):
    served = serve(mqtt={"host": "127.0.0.1"}, stations={"lounge": {"aliases": ["sensor.lounge_temperature"]}})
    topics, intake = served.assembly.subscriptions[0].topics, served.assembly.intake

    def hear(topic, body):
        intake.take(list(filter(None, [topics.delivery(f"homeassistant/sensor/{topic}", body, intake.now(), False)])))

    def wait(minutes):
        for _ in range(minutes):
            served.clock.advance(timedelta(seconds=60, microseconds=10))
            intake.take(topics.held(intake.now()))

    hear("lounge_temperature/unit_of_measurement", b'"\\u00b0F"')
    hear("lounge_temperature/state", b"68")
    hear("garden_pm25/state", b"4")
    hear("airahead_lounge_pm25/state", b"50")
    hear("washer_power/state", b"800")
    wait(3)
    hear("garden_pm25/state", b"unavailable")
    wait(30)
    readings = served.service.readings.read()
    assert readings.rooms == ("lounge",)
    counts = readings.table.group_by("station", "value").len().sort("station")
    assert counts.rows() == [("lounge", 20, 13), ("sensor.garden_pm25", 4, 4)]


def test_a_broker_restart_and_a_stop_of_the_service_lose_nothing(serve, mosquitto):
    def reading(minutes):
        return "airahead/readings/a", {"time": (NOW - timedelta(minutes=minutes)).isoformat(), "pm25": minutes}

    with subscribed(serve(mqtt=mosquitto.settings)) as served:
        send(mosquitto.client(), served, [reading(1)])
        mosquitto.stop()
        eventually(lambda: not served.assembly.subscriptions[0].subscribed)
        mosquitto.start()
        send(client := mosquitto.client(), served, [reading(3), reading(1)])
    client.publish(reading(2)[0], json.dumps(reading(2)[1]), 1).wait_for_publish()
    with subscribed(serve(mqtt=mosquitto.settings)) as served:
        eventually(lambda: len(served.service.readings.read(stations=["a"]).table) == 3)


def test_what_cannot_be_stored_is_not_acknowledged(serve, mosquitto, monkeypatch):
    tries = []

    def full(deliveries):
        tries.append(deliveries)
        raise Unwritable

    with subscribed(serve(mqtt=mosquitto.settings)) as served:
        monkeypatch.setattr(served.assembly.intake, "take", full)
        mosquitto.client().publish("airahead/readings/a/pm25", "5", 1)
        eventually(lambda: tries)
    with subscribed(serve(mqtt=mosquitto.settings)) as served:
        eventually(lambda: served.values("a") == {"pm25": 5})


@pytest.mark.parametrize("version", [3, 5])
def test_a_long_run_of_frames_that_was_stored_but_not_acknowledged_is_not_doubled(serve, tmp_path, version):
    with closing(Mosquitto(tmp_path / "broker", "allow_anonymous true\nmax_inflight_messages 1000")) as broker:
        broker.start()
        client, settings = broker.client(), broker.settings | {"version": version}
        served = serve(mqtt=settings, **QUICK)
        served.assembly.subscriptions[0]._client.ack = lambda number, qos: None
        frames = [{"deviceInfo": {"devEui": "node"}, "fCnt": number, "object": {"pm25": 5}} for number in range(300)]
        with subscribed(served):
            send(client, served, [("application/1/device/node/event/up", frame) for frame in frames])
        with subscribed(serve(NOW + timedelta(minutes=1), mqtt=settings, **QUICK)) as served:
            client.publish("airahead/readings/last/pm25", "1", 1)
            eventually(lambda: served.values("last"))
    assert len(served.service.readings.read(stations=["node"]).table) == 300


def test_tls_and_a_password(serve, tmp_path, caplog):
    subject = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "ca.pem"]
    call("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", *subject, cwd=tmp_path)
    call("mosquitto_passwd", "-c", "-b", "users", "airahead", "open sesame", cwd=tmp_path)
    lines = f"certfile {tmp_path}/ca.pem\nkeyfile {tmp_path}/key.pem\npassword_file {tmp_path}/users"
    with closing(Mosquitto(tmp_path / "broker", lines)) as broker:
        broker.start()
        right = broker.settings | {"tls": True, "ca_file": "ca.pem", "username": "airahead", "password": "open sesame"}
        with subscribed(serve(mqtt=right)) as served:
            eventually(lambda: served.service.broker.connected)
            for number in range(50):
                served.service.broker.publish(f"airahead/readings/s{number}/pm25", 5)
            eventually(lambda: len(served.service.readings.stations) == 50)
        for wrong, cause in (
            ({"password": "shut sesame"}, "refused"),
            ({"ca_file": None}, "certificate verify failed"),
        ):
            served = serve(brokers=[right | wrong])
            with served.service.running():
                assert cause in eventually(lambda served=served: served.assembly.subscriptions[0].fault)
    assert "sesame" not in caplog.text
