"""Where each service lives, how often it may be asked, and how its key is sent and kept secret."""

import logging
import os
import re
from dataclasses import replace
from urllib.parse import quote, quote_plus

import httpx

from airahead.errors import InputError
from airahead.records import record


class ServiceError(InputError):
    """A service refused a request, or gave no usable reply."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@record
class Service:
    name: str
    address: str
    address_variable: str
    """The environment variable that gives another address."""
    limits: tuple[tuple[int, int], ...] = ()
    """So many calls in so many seconds."""
    key_variable: str = ""
    key_header: str = ""
    key_parameter: str = ""
    key_page: str = ""
    """Where to get a key, if the service answers nobody without one."""

    def url(self, path: str) -> httpx.URL:
        try:
            url = httpx.URL((os.environ.get(self.address_variable, "").strip() or self.address).rstrip("/") + path)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
            raise InputError(f"{self.address_variable}: not an address. Write it like {self.address}, or unset it.")
        return url

    def key(self) -> str:
        """Read whenever it is needed, so that no object holds it."""
        key = _key(self.key_variable)
        if not key and self.key_page:
            raise InputError(f"{self.name} needs a key. Get one at {self.key_page} and put it in {self.key_variable}.")
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError(f"{self.key_variable}: holds a space or a letter that no key has. Copy the key again.")
        return key


OPENAQ = Service(
    "OpenAQ",
    "https://api.openaq.org",
    "AIRAHEAD_OPENAQ_URL",
    ((60, 60), (2000, 3600)),
    "OPENAQ_API_KEY",
    key_header="X-API-Key",
    key_page="https://explore.openaq.org/register",
)
OPENWEATHER = Service(
    "OpenWeather",
    "https://api.openweathermap.org",
    "AIRAHEAD_OPENWEATHER_URL",
    ((60, 60),),
    "OPENWEATHER_API_KEY",
    key_parameter="appid",
    key_page="https://openweathermap.org/api",
)
OPENWEATHER_HISTORY = replace(OPENWEATHER, address="https://history.openweathermap.org")
UCI = Service("The UCI repository", "https://archive.ics.uci.edu", "AIRAHEAD_UCI_URL")
_OPEN_METEO_KEY = "OPEN_METEO_API_KEY"


def open_meteo(host: str) -> Service:
    """Customers, who have a key, have hosts of their own and no limit by the minute or hour."""
    prefix, limits = ("customer-", ()) if _key(_OPEN_METEO_KEY) else ("", ((599, 60), (4999, 3600)))
    address = f"https://{prefix}{host}.open-meteo.com"
    return Service("Open-Meteo", address, "AIRAHEAD_OPEN_METEO_URL", limits, _OPEN_METEO_KEY, key_parameter="apikey")


def without_keys(text: str) -> str:
    for key in filter(None, map(_key, (OPENAQ.key_variable, OPENWEATHER.key_variable, _OPEN_METEO_KEY))):
        for spelling in (key, quote(key), quote_plus(key), key.replace("/", r"\/")):
            text = text.replace(spelling, "[key]")
    return text


def _key(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _log_without_keys(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_keys(record.getMessage()), ()
    return True


# HTTPX logs every address, and HTTPCore every reply's headers. A filter does not reach a logger's children.
for _logger in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_logger).addFilter(_log_without_keys)
