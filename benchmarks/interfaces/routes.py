"""`airahead serve` on loopback: the time to its first forecasts, and then each route's median time to answer."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from .cases import AIRAHEAD
from .measuring import report

_TOKEN = "a-token-for-the-benchmark"
_REQUESTS, _PATIENCE_SECONDS = 9, 600
_GETS = (
    *("/healthz", "/metrics", "/docs", "/openapi.json", "/", "/dashboard/main.js", "/dashboard/network"),
    "/dashboard/station?name={}",
    *(
        f"/api/v1/{name}"
        for name in ("stations", "forecast/status", "alerts", "advice", "rejects", "models", "reports")
    ),
    *(f"/api/v1/{name}?station={{}}" for name in ("readings", "forecast", "forecast/index", "skill")),
)
_MESSAGE = {"esp8266id": "1", "sensordatavalues": [{"value_type": "SDS_P2", "value": "8.5"}]}


def ask(port, path, body=None):
    connection = HTTPConnection("127.0.0.1", port)
    headers = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    if response.status != 200:
        raise SystemExit(f"{path}: {response.status} {content}")
    return content


def median_seconds(port, path, body=None):
    times = []
    for _ in range(_REQUESTS):
        began = time.perf_counter()
        ask(port, path, body)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def first_forecast_station(port, service):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while service.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            if ready := [row for row in json.loads(ask(port, "/api/v1/forecast/status")) if "reason" not in row]:
                return ready[0]["station"]
        time.sleep(0.1)
    raise SystemExit("The service made no forecast.")


def main(config, state):
    settings = ["--config", config, "--state", shutil.copytree(state, "state")]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ["AIRAHEAD_TOKEN"] = _TOKEN
    device = subprocess.check_output([AIRAHEAD, "serve", "secret", "device", *settings], text=True)
    began = time.perf_counter()
    with subprocess.Popen([AIRAHEAD, "serve", "--port", str(port), *settings]) as service:
        try:
            station = first_forecast_station(port, service)
            parts = {"start to first forecast": time.perf_counter() - began}
            parts |= {
                f"GET {path.partition('?')[0]}": median_seconds(port, path.format(quote(station))) for path in _GETS
            }
            reading = [{"station": station, "variable": "pm25", "value": 8.5}]
            parts["POST /api/v1/readings"] = median_seconds(port, "/api/v1/readings", reading)
            parts["POST a webhook"] = median_seconds(port, "/api/v1/webhooks/sensor-community", _MESSAGE)
            parts["POST from a device"] = median_seconds(port, urlsplit(device.strip()).path, {"pm25": 8.5})
        finally:
            service.terminate()
    report(parts)


if __name__ == "__main__":
    main(*sys.argv[1:])
