"""`airahead serve` on loopback: the time to its first forecasts and report, and then each route's median time."""

import json
import os
import socket
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from .cases import AIRAHEAD
from .measuring import report

_TOKEN = "a-token-for-the-benchmark"
_REQUESTS, _ENOUGH_SECONDS, _PATIENCE_SECONDS = 9, 2, 600
_ROLLBACK = "POST /api/v1/models/rollback"
ROUTES = {
    "HEAD /healthz": "",
    "GET /healthz": "",
    "GET /metrics": "",
    "GET /docs": "",
    "GET /openapi.json": "",
    "GET /login": "?{code}",
    "GET /": "",
    "GET /dashboard/{name}": "",
    "GET /dashboard/network": "",
    "GET /dashboard/station": "?name={station}",
    "GET /api/v1/stations": "",
    "GET /api/v1/readings": "?station={station}",
    "GET /api/v1/forecast": "?station={station}",
    "GET /api/v1/forecast/index": "?station={station}",
    "GET /api/v1/forecast/status": "",
    "GET /api/v1/skill": "?station={station}",
    "GET /api/v1/alerts": "",
    "GET /api/v1/advice": "",
    "GET /api/v1/rejects": "",
    "GET /api/v1/models": "",
    "GET /api/v1/models/{id}/file": "",
    "GET /api/v1/reports": "",
    "GET /api/v1/reports/{name}": "",
    # These go last, as they set the service to work.
    "POST /api/v1/readings": "",
    "POST /api/v1/webhooks/{provider}": "",
    "POST /api/v1/push/{secret}": "",
    _ROLLBACK: "",
}
"""Each with its query."""
_MESSAGE = {"esp8266id": "1", "sensordatavalues": [{"value_type": "SDS_P2", "value": "8.5"}]}


def ask(port, path, method="GET", body=None):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        headers = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": "application/json"}
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        content = response.read()
    if response.status >= 400:
        raise SystemExit(f"{method} {path}: {response.status} {content}")
    return content


def awaited(port, service, path, is_wanted):
    """The first such row of a route's answer, once there is one."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while service.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            if row := next(filter(is_wanted, json.loads(ask(port, path))), None):
                return row
        time.sleep(0.2)
    raise SystemExit(f"{path} stayed without what was awaited.")


def promote():
    """Enters the first model again as a retrained one, to have something to roll back."""
    with closing(sqlite3.connect("state/airahead.sqlite", timeout=60)) as store, store:
        store.execute(
            "INSERT INTO models SELECT NULL, stations, 'retrained', settings, made, name, extent, file "
            "FROM models LIMIT 1"
        )


def median_seconds(port, route, words, body):
    method, path = (route + ROUTES[route]).format(**words).split()
    times = []
    while len(times) < _REQUESTS and sum(times) < _ENOUGH_SECONDS:
        if route == _ROLLBACK:
            promote()
        began = time.perf_counter()
        ask(port, path, method, body)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def timed(port, service, link, device):
    began = time.perf_counter()
    station = awaited(port, service, "/api/v1/forecast/status", lambda row: row.get("index"))["station"]
    parts = {"start to first forecast": time.perf_counter() - began}
    page = awaited(port, service, "/api/v1/reports", lambda row: row["name"].endswith(".html"))["name"]
    parts["start to first report"] = time.perf_counter() - began
    words = {
        "station": quote(station),
        "code": link.query,
        "secret": device.path.rpartition("/")[2],
        "id": json.loads(ask(port, "/api/v1/models"))["in_service"][0]["id"],
        "provider": "sensor-community",
    }
    bodies = {
        "POST /api/v1/readings": [{"station": station, "variable": "pm25", "value": 8.5}],
        "POST /api/v1/webhooks/{provider}": _MESSAGE,
        "POST /api/v1/push/{secret}": {"pm25": 8.5},
    }
    for route in ROUTES:
        name = "main.js" if "dashboard" in route else page
        parts[route] = median_seconds(port, route, words | {"name": name}, bodies.get(route))
    return parts


def main(*settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ["AIRAHEAD_TOKEN"] = _TOKEN
    link, device = (
        urlsplit(subprocess.check_output([AIRAHEAD, "serve", *words, *settings], text=True).strip())
        for words in (["link"], ["secret", "device"])
    )
    with subprocess.Popen([AIRAHEAD, "serve", "--port", str(port), *settings]) as service:
        try:
            report(timed(port, service, link, device))
        finally:
            service.terminate()
    promote()  # For `serve rollback`.


if __name__ == "__main__":
    main(*sys.argv[1:])
