import base64
import json
import math
import shutil
import struct
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from c_programs import SANITISED, STRICT, call, output_of
from served import NOW, sample

import airahead
from airahead.errors import InputError
from airahead.service.intake.payloads.cayenne import decode_cayenne
from airahead.service.intake.payloads.compact import decode_compact

ROOT = Path(__file__).parents[2]
NODE = ROOT / "examples" / "node"
TTS, CHIRPSTACK = "/api/v1/webhooks/things-stack", "/api/v1/webhooks/chirpstack?event=up"
PATH = "/api/v1/readings"


def uplink(payload=b"", counter=1, seconds=0, device="node", **more):
    message = {"f_cnt": counter, "frm_payload": base64.b64encode(payload).decode(), **more}
    time = (NOW - timedelta(seconds=seconds)).isoformat()
    ids = {"device_id": device, "dev_eui": "70B3D57ED0000001"}
    return {"end_device_ids": ids, "received_at": time, "uplink_message": message}


def test_sensor_communitys_push_reads_as_its_file_does(serve):
    served = serve()
    served.client.post("/api/v1/webhooks/sensor-community", content=sample("sensor-community/push.json").read_bytes())
    expected = {"pm10": 0.4, "pm25": 0.2, "temperature": 20.47, "pressure": 1006.1325, "humidity": 69.02}
    assert served.values("10000001") == pytest.approx(expected)


def test_airgradient_gives_its_corrected_values_and_nothing_after_a_boot(serve):
    served = serve()
    for name in ("measures_after_boot", "current_measures"):
        assert served.client.post(PATH, content=sample(f"airgradient/{name}.json").read_bytes()).is_success
    assert served.service.readings.stations == ["aaaaaaaaaa"]
    expected = {"pm1": 0, "pm25": 6.83, "pm10": 2, "co2": 566, "temperature": 20.35, "humidity": 32.51}
    assert served.values("aaaaaaaaaa") == expected | {"tvoc_index": 138, "nox_index": 1}
    roof = {"serialno": "roof", "model": "O-1PPT", "rco2": 420, "pm01": 3, "channels": {"1": {"pm01": 2}}}
    assert served.client.post(PATH, json=roof).json()["accepted"] == 2
    assert served.service.readings.read().rooms == ("aaaaaaaaaa",)


@pytest.mark.parametrize("settings", [{}, {"payload": "cayenne"}])
@pytest.mark.parametrize(("path", "name"), [(TTS, "things-stack"), (CHIRPSTACK, "chirpstack")])
def test_a_look_alike_of_cayenne_is_kept_aside_not_misread(serve, settings, path, name):
    served, body = serve(**settings), sample(f"{name}/uplink_am319.json").read_text()
    assert served.client.post(path, content=body).json()["accepted"] == 0
    (kept,) = served.client.get("/api/v1/rejects").json()
    assert "Decode it on the network server" in kept["reason"]
    assert kept["body"] == body


def test_chirpstacks_decoded_object(serve):
    served = serve(stations={"office": {"aliases": ["Device name"]}})
    event = json.loads(sample("chirpstack/uplink_am319.json").read_text())
    event["object"] = {"pm2_5": 32, "temperatureSensor": {"3": 23.8}, "pir": "trigger", "pressure": 1008.6}
    assert served.client.post("/api/v1/webhooks/chirpstack?event=status", json=event).json()["accepted"] == 0
    served.client.post(CHIRPSTACK, json=event)
    assert served.values("office") == {"pm25": 32, "temperature": 23.8, "pressure": 1008.6}
    assert served.service.readings.newest == datetime(2023, 5, 22, 7, 47, 5, 404859, UTC)


@pytest.mark.parametrize("payload", [{}, {"payload": "cayenne"}])
def test_cayenne_reads_alike_from_its_bytes_and_from_the_formatter(serve, payload):
    served = serve(stations={"distance-03": {"columns": {"analog_in_43": "pm25"}, **payload}})
    served.client.post(TTS, content=sample("things-stack/console_event_cayenne.json").read_bytes())
    own = {"illuminance_44": 2008, "digital_in_1": 8, "analog_in_3": 3.1, "analog_in_42": 6}
    assert served.values("distance-03") == {"pm25": 39.36, "temperature": 24.6, **own}


@pytest.mark.parametrize(
    ("payload", "fields"),
    [
        ("03 67 01 10 05 67 00 FF", {"temperature_3": 27.2, "temperature_5": 25.5}),
        ("01 67 FF D7", {"temperature_1": -4.1}),
        ("01 02 FF 9C", {"analog_in_1": -1}),
        ("01 68 61 02 73 27 66", {"relative_humidity_1": 48.5, "barometric_pressure_2": 1008.6}),
        (
            "01 88 06 76 5F F2 96 0A 00 03 E8",
            {"gps_1.latitude": 42.3519, "gps_1.longitude": -87.9094, "gps_1.altitude": 10},
        ),
    ],
)
def test_cayenne(payload, fields):
    assert decode_cayenne(bytes.fromhex(payload)).fields == fields
    with pytest.raises(InputError, match="Cayenne"):
        decode_cayenne(bytes.fromhex(payload)[:-1])


def test_two_thermometers_are_not_blended(serve):
    payload = bytes.fromhex("03 67 01 10 05 67 00 FF 06 68 64")
    served = serve(payload="cayenne")
    assert "both hold temperature" in served.client.post(TTS, json=uplink(payload)).text
    assert served.values("node") == {"humidity": 50}
    served = serve(payload="cayenne", columns={"temperature_5": "temperature"})
    served.client.post(TTS, json=uplink(payload, 2))
    assert served.values("node") == {"humidity": 50, "temperature": 25.5}


def test_a_frame_counts_once_even_after_a_restart_but_a_device_may_count_from_zero(serve):
    def accepted(counter, seconds, value):
        message = uplink(bytes([value]), counter, seconds, decoded_payload={"pm25": value})
        return serve().client.post(TTS, json=message).json()["accepted"]

    assert [accepted(*one) for one in ((1, 50, 9), (2, 40, 9), (1, 30, 9), (1, 20, 8))] == [1, 1, 0, 1]


def test_a_device_is_known_by_its_eui_and_placed_by_its_registry(serve):
    served = serve(stations={"park": {"aliases": ["70b3d57ed0000001"]}})
    place = {"user": {"latitude": 51.5}}
    served.client.post(TTS, json=uplink(decoded_payload={"pm25": 3}, locations=place))
    served.client.post(TTS, json={"end_device_ids": {"device_id": "node"}, "join_accept": {}})
    (park,) = served.client.get("/api/v1/stations").json()
    assert (park["station"], park["latitude"], park["longitude"]) == ("park", 51.5, 0)
    assert served.client.get("/api/v1/rejects").json() == []


@pytest.mark.parametrize(
    ("name", "station", "expected"),
    [
        ("v12_empty_node_id", "100000001", {"IN_TEMP": 29, "BAT": 71}),
        ("v12_time_field", "N01", {"BAT": 69, "temperature": 35.91, "PAR": 8.65}),
        (
            "v15_gases_pm",
            "MOTE1",
            {"BAT": 71, "temperature": 19.94, "humidity": 28, "pressure": 1008.575, "co": 0, "no": 1.2265}
            | {"pm1": 4.16, "pm25": 7.62, "pm10": 37.78},
        ),
    ],
)
def test_waspmote_ascii(serve, name, station, expected):
    served, frame = serve(), sample(f"waspmote/frame_{name}.bin").read_bytes()
    assert [served.client.post(PATH, content=frame).json()["accepted"] for _ in range(2)] == [len(expected), 0]
    assert served.values(station) == pytest.approx(expected, rel=1e-4)
    assert served.client.post(PATH, content=frame[:-2]).status_code == 422


def test_waspmote_binary(serve):
    fields = struct.pack("<BfBBBIBff", 71, 7.5, 52, 90, 123, int(NOW.timestamp()) - 600, 53, 41.5, -0.875)
    rest = bytes(range(8)) + b"mote#\x07" + fields
    served = serve()
    served.client.post(TTS, json=uplink(b"<=>\x06" + bytes([len(rest)]) + rest))
    assert served.values("node") == {"pm25": 7.5, "BAT": 90}
    assert served.service.readings.newest == NOW - timedelta(minutes=10)
    assert served.service.readings.places["node"].longitude == -0.875


def test_a_bme680s_lines_give_what_its_log_does(serve):
    served, log = serve(), sample("bme680/bsec_linux.log")
    served.client.post(f"{PATH}?station=room", content=log.read_bytes().splitlines()[0])
    table = airahead.read(log).table.group_by("variable").first()
    assert served.values("room") == dict(table.select("variable", "value").rows())


def test_a_bme680_that_warms_up_gives_no_index(serve):
    served = serve()
    served.client.post(f"{PATH}?station=room", json={"iaq": 25, "iaq_accuracy": 0, "BME680": {"Temperature": 21}})
    assert served.values("room") == {"temperature": 21}


RANGES = {
    **dict.fromkeys(("pm1", "pm25", "pm10", "no", "no2", "nox", "o3", "so2"), (-15, 6538.5, 0.1)),
    **{"co": (-500, 130_570, 2), "co2": (0, 40_000, 1), "iaq": (0, 500, 0.1), "temperature": (-90, 85, 0.01)},
    **{"humidity": (0, 105, 0.01), "pressure": (300, 1100, 0.1), "wind_speed": (0, 120, 0.01)},
    **{"wind_direction": (0, 360, 0.1), "rain": (0, 655, 0.01)},
}


def test_the_nodes_encoder_agrees_with_the_decoder(tmp_path):
    random = np.random.default_rng(0)
    samples = [
        {name: random.uniform(low, high) for name, (low, high, _) in RANGES.items() if random.random() < share}
        for share in np.linspace(0, 1, 30)
    ]
    blocks = [
        f"{{ uplink s = {{0}}; s.time = {number % 2 * 1_741_604_400};"
        + "".join(f"uplink_set(&s, UPLINK_{name.upper()}, (float){value});" for name, value in values.items())
        + "transmit(bytes, uplink_encode(&s, bytes)); }"
        for number, values in enumerate([*samples, {"pm25": 1e9, "pm10": "NAN", "o3": -999, "co": "INFINITY"}])
    ]
    shutil.copytree(NODE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "test.c").write_text(
        '#include <math.h>\n#define main node\n#include "node.c"\n#undef main\n'
        f"int main(void) {{ uint8_t bytes[UPLINK_MAX_BYTES]; {' '.join(blocks)} return 0; }}\n"
    )
    *payloads, extremes = map(bytes.fromhex, output_of("sanitised", tmp_path, "test.c").split())
    assert len(payloads[-1]) == 42
    for number, (values, payload) in enumerate(zip(samples, payloads, strict=True)):
        fields = dict(decode_compact(payload).fields)
        assert fields.pop("time", 0) == number % 2 * 1_741_604_400
        assert fields.keys() == values.keys()
        assert all(math.isclose(fields[name], values[name], abs_tol=0.51 * RANGES[name][2]) for name in values)
    assert decode_compact(extremes).fields == {"pm25": 6538.5, "co": 130_570}


def test_the_example_node_reaches_the_store(serve, tmp_path):
    call("gcc", *STRICT, *SANITISED, NODE / "node.c", "-o", tmp_path / "node")
    lines = "10 nan 21.5 40\n" * 5 + "15 nan -3.5 nan\n" * 5
    sent = subprocess.run(tmp_path / "node", input=lines, capture_output=True, text=True, check=True).stdout
    served = serve()
    served.client.post(TTS, json=uplink(bytes.fromhex(sent)))
    assert served.values("node") == {"pm25": 12.5, "temperature": 9, "humidity": 40}
