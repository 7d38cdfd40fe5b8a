"""The running process: its socket, its claim on the state, and its end."""

import logging
import signal
import socket
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from airahead.errors import InputError
from airahead.service.assembly import Assembly
from airahead.service.config import Http
from airahead.service.core import Service
from airahead.service.interpreter import tune_process
from airahead.service.logs import start_log
from airahead.service.store.database import Unwritable

log = logging.getLogger(__name__)

_MOST_CONNECTIONS = 500


def run(assembly: Assembly) -> None:
    """Serve until SIGINT or SIGTERM."""
    service = assembly.service
    start_log(service)
    tune_process()
    settings = uvicorn.Config(
        assembly.app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    # Uvicorn raises the signal again once it has stopped, which would end the process before the workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _claimed(service.config.state), _listening(service.config.http) as listener:
        _announce(service, listener)
        with service.running():
            uvicorn.Server(settings).run([listener])


@contextmanager
def _claimed(state: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process."""
    with closing(sqlite3.connect(state / "lock", timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(
                f"{state}: another service is running on it. Stop that, or give another --state."
            ) from None
        yield


def _listening(http: Http) -> socket.socket:
    try:
        listener = socket.create_server(
            (http.host, http.port), family=socket.AF_INET6 if ":" in http.host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"{http.host}, port {http.port}: {error.strerror}. Give another --port or http.host."
        ) from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Else a device that loses power or Wi-Fi before its request keeps one of the connections for good.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return listener


def _announce(service: Service, listener: socket.socket) -> None:
    address = service.config.http.address(listener.getsockname()[1])
    with suppress(Unwritable), service.database.writing() as connection:
        connection.execute(
            "REPLACE INTO settings VALUES ('address', ?), ('token', ?)", (address, service.credentials.fingerprint)
        )
    log.info("Serving %s from %s.", address, service.config.state)
    if terminal := next((stream for stream in (sys.stdout, sys.stderr) if stream.isatty()), None):
        print(f"Sign in within the hour: {service.credentials.link(address)}", file=terminal, flush=True)
    else:
        log.info("`airahead serve link` prints a link that signs a browser in.")
