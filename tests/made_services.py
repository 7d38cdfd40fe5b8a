"""OpenAQ, Open-Meteo, OpenWeather and the UCI repository as documented, on a loopback port, with faults to order."""

import json
import math
import os
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HOUR = timedelta(hours=1)
KEY = "s3cr3t+k/y=0123456789"
ADDRESSES = ("AIRAHEAD_OPENAQ_URL", "AIRAHEAD_OPEN_METEO_URL", "AIRAHEAD_OPENWEATHER_URL", "AIRAHEAD_UCI_URL")
_PARAMETERS = {"pm25": "µg/m³", "o3": "ppm", "um003": "particles/cm³", "temperature": "c", "relativehumidity": "%"}
_UNITS = {"temperature": "°C", "dew": "°C", "relative": "%", "surface": "hPa", "precipitation": "mm"}


def this_hour():
    return datetime.now(UTC).replace(minute=0, second=0, microsecond=0)


def wind(time):
    """In m/s. It holds for six hours, and the past tells nothing of the next."""
    return round(0.5 + 7.5 * (math.sin(time.timestamp() // 21600 * 12.9898) * 43758.5453 % 1), 1)


def pm25(time):
    return round(100 / (1 + wind(time)), 2)


def location(number, name, *parameters, zone="Europe/Berlin", **fields):
    sensors = [
        {"id": 10 * number + list(_PARAMETERS).index(p), "parameter": {"name": p, "units": _PARAMETERS[p]}}
        for p in parameters
    ]
    return {
        "id": number,
        "name": name,
        "timezone": zone,
        "coordinates": {"latitude": 52.5 + number / 128, "longitude": 13.4},
        "provider": {"id": 1, "name": "City"},
        "licenses": [{"id": 41, "name": "CC BY 4.0"}],
        "isMobile": False,
        "isMonitor": True,
        "sensors": sensors,
        "datetimeFirst": {"utc": "2020-01-01T00:00:00Z"},
        "datetimeLast": {"utc": this_hour().isoformat()},
        **fields,
    }


def answer(status, body=None, **headers):
    """A fault that answers so. Underscores in a header's name are hyphens."""
    return lambda handler: handler.send(status, {} if body is None else body, headers)


@dataclass
class Request:
    path: str
    query: dict
    headers: dict


class Services(ThreadingHTTPServer):
    """`faults` has an entry for each coming request: a function of the handler, or None for the proper answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        keys = dict.fromkeys(("OPENAQ_API_KEY", "OPENWEATHER_API_KEY"), KEY)
        self.environment = dict.fromkeys(ADDRESSES, self.url) | keys
        self.requests, self.faults, self.closing = [], [], threading.Event()
        self.locations = [location(1, "Mill", "pm25", "o3", "um003"), location(2, "Park", "pm25")]
        self.places, self.archive, self.page_size, self.longest_days = [], b"", 1000, 366
        self.nulls, self.flagged = set(), set()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up is expected."""

    def asked(self, ending):
        return [request.query for request in self.requests if request.path.endswith(ending)]

    def proper(self, request):
        path, query = request.path, request.query
        if path.startswith("/v3/"):
            return self._openaq(path, query) if request.headers.get("X-API-Key") == KEY else (401, {})
        if path.startswith("/data/2.5/"):
            return _openweather(path, query) if query.get("appid") == KEY else (401, {"message": "Invalid API key."})
        if path == "/v1/search":
            return 200, {"results": self.places} if self.places else {"generationtime_ms": 0.1}
        return _open_meteo(query) if path.startswith("/v1/") else (200, self.archive)

    def _openaq(self, path, query):
        if match := re.fullmatch(r"/v3/locations/(\d+)", path):
            found = [entry for entry in self.locations if entry["id"] == int(match[1])]
            return (200, {"results": found}) if found else (404, {"detail": "Location not found"})
        results = self.locations
        if match := re.fullmatch(r"/v3/sensors/\d+(\d)/hours", path):
            start, end = (datetime.fromisoformat(query[f"datetime_{side}"]) for side in ("from", "to"))
            if (end - start).days > self.longest_days:
                return 408, {"detail": "Connection timed out: Try to provide more specific query parameters"}
            start = max(start, min(datetime.fromisoformat(entry["datetimeFirst"]["utc"]) for entry in self.locations))
            results = [self.record(list(_PARAMETERS)[int(match[1])], t) for t in _hours(start, min(end, this_hour()))]
        page, size = int(query["page"]), min(int(query["limit"]), self.page_size)
        results = results[(page - 1) * size : page * size]
        meta = {"name": "openaq-api", "page": page, "limit": size}
        return 200, {
            "meta": {**meta, "found": f">{size}" if len(results) == size else len(results)},
            "results": results,
        }

    def record(self, name, time):
        ends = {"datetimeFrom": time, "datetimeTo": time + HOUR}
        ends = {side: {"utc": f"{at:%Y-%m-%dT%H:%M:%SZ}", "local": at.isoformat()} for side, at in ends.items()}
        return {
            "value": None if time in self.nulls else {"pm25": pm25(time), "o3": 0.02}.get(name, 20),
            "flagInfo": {"hasFlags": time in self.flagged},
            "parameter": {"id": 2, "name": name, "units": _PARAMETERS[name], "displayName": None},
            "period": {"label": "1hour", "interval": "01:00:00", **ends},
            "coordinates": None,
            "coverage": {"expectedCount": 1, "observedCount": 1, "percentComplete": 100, **ends},
        }


def _hours(start, end):
    return [start + number * HOUR for number in range((end - start) // HOUR)]


def _open_meteo(query):
    place = {"latitude": float(query["latitude"]), "longitude": float(query["longitude"]), "elevation": 38.0}
    # As the service does, one offset covers the whole reply.
    zone, offset = ("GMT", 0) if query.get("timezone", "GMT") == "GMT" else ("Europe/Berlin", 2)
    place |= {"generationtime_ms": 0.1, "utc_offset_seconds": offset * 3600, "timezone": zone}
    if "hourly" not in query:
        return 200, place
    today = this_hour().replace(hour=0)
    if "start_date" in query:
        start, last = (datetime.fromisoformat(query[f"{side}_date"] + "T00:00Z") for side in ("start", "end"))
        if not start <= last <= today:
            return 400, {"error": True, "reason": "Parameter 'end_date' is out of allowed range"}
    else:
        start, last = (today + timedelta(days) for days in (-int(query["past_days"]), int(query["forecast_days"]) - 1))
    times, metric = _hours(start, last + 24 * HOUR), query.get("wind_speed_unit") == "ms"
    hourly, units = {"time": [f"{time + offset * HOUR:%Y-%m-%dT%H:%M}" for time in times]}, {"time": "iso8601"}
    for name in query["hourly"].split(","):
        word, days = name.split("_")[0], int(name[-1]) if "previous_day" in name else 0
        if name.startswith("wind_speed"):
            units[name], values = "m/s" if metric else "km/h", [wind(t) * (1 if metric else 3.6) for t in times]
        else:
            # The temperature tells which day's forecast it is, and the rain which hour's stamp it came under.
            steady = {"temperature": 10 + days, "surface": 1000}.get(word, 5)
            units[name], values = _UNITS.get(word, "°"), [t.hour if word == "precipitation" else steady for t in times]
        hourly[name] = [None if days and t.year < 2024 else value for t, value in zip(times, values, strict=True)]
    return 200, {**place, "hourly_units": units, "hourly": hourly}


def _openweather(path, query):
    if path.endswith("/forecast"):
        times = _hours(this_hour() + HOUR, this_hour() + 121 * HOUR)
        times = [time for time in times if time.hour % 3 == 0]
    else:
        start, end = (datetime.fromtimestamp(int(query[side]), UTC) for side in ("start", "end"))
        times = _hours(start, end + HOUR)[: 169 if path.endswith("/city") else None]
    if "air_pollution" in path:
        records = [{"main": {"aqi": 2}, "components": {"co": 201.9, "pm2_5": pm25(time)}} for time in times]
        opening = {"coord": {"lon": float(query["lon"]), "lat": float(query["lat"])}}
    else:
        rest = {"main": {"temp": 283.15, "pressure": 1010, "humidity": 70}, "weather": [{"id": 800, "main": "Clear"}]}
        records = [{**rest, "wind": {"speed": wind(time), "deg": 200}, "clouds": {"all": 0}} for time in times]
        opening = {"cod": "200", "message": 0, "cnt": len(times)}
    if path.endswith("/forecast"):
        records = [{**r, "pop": 0, "dt_txt": f"{t:%Y-%m-%d %H:%M:%S}"} for r, t in zip(records, times, strict=True)]
        opening["city"] = {"id": 1, "name": "Mitte", "coord": {"lat": 52.5, "lon": 13.4}, "timezone": 3600}
    return 200, {**opening, "list": [{"dt": int(t.timestamp()), **r} for r, t in zip(records, times, strict=True)]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.requests.append(request := Request(url.path, dict(parse_qsl(url.query)), self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        fault(self) if fault else self.send(*self.server.proper(request))

    def send(self, status, body, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content_length": len(content), **dict(headers)}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """The server's own log would hold the key."""


@contextmanager
def stand_ins(monkeypatch, tmp_path):
    """Every address leads here, so no test can reach a real service."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("OPEN_METEO_API_KEY", "AIRAHEAD_TIMEOUT"):
            monkeypatch.delenv(name)
    with Services() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("AIRAHEAD_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield server
