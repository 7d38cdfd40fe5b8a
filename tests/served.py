"""What the service's tests share: a client, and a real Mosquitto on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)
TOKEN = "a-token-for-the-tests"


class Served:
    def __init__(self, assembly):
        from fastapi.testclient import TestClient

        self.assembly, self.service, self.clock = assembly, assembly.service, assembly.service.clock
        self.client = TestClient(assembly.app, "http://localhost", headers={"Authorization": f"Bearer {TOKEN}"})
        self.stranger = TestClient(assembly.app, "http://localhost")

    def values(self, station):
        """The newest of each variable."""
        return {name: value for name, (_, value) in self.service.readings.latest(station).items()}


def sample(name):
    if not (path := Path(__file__).parents[2] / "shared" / "formats" / name).exists():
        pytest.skip("needs ../shared")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Mosquitto:
    def __init__(self, folder, settings="allow_anonymous true"):
        self.program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self.program:
            pytest.skip("needs mosquitto")
        folder.mkdir()
        self.port, self.config, self.clients, self.process = free_port(), folder / "mosquitto.conf", [], None
        self.settings = {"host": "127.0.0.1", "port": self.port}
        # Started by root, it would otherwise become a user who cannot read this folder.
        self.config.write_text(
            f"user root\nlistener {self.port} 127.0.0.1\npersistence true\npersistence_location {folder}/\n"
            f"max_queued_messages 0\nset_tcp_nodelay true\n{settings}\n"
        )

    def start(self):
        self.process = subprocess.Popen([self.program, "-c", self.config], stderr=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def client(self, *topics):
        """Connected and subscribed. Its `heard` lists the messages that came."""
        client, subscribed = Client(CallbackAPIVersion.VERSION2), []
        client.heard = []
        client.on_message = lambda client, data, message: client.heard.append(message)
        client.on_connect = lambda *_: [client.subscribe(topic, 1) for topic in topics]
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        self.clients.append(client)
        eventually(lambda: client.is_connected() and len(subscribed) == len(topics))
        return client

    def close(self):
        for client in self.clients:
            client.disconnect()
            client.loop_stop()
        if self.process:
            self.stop()


class Process:
    """`airahead serve` itself, on loopback."""

    def __init__(self, folder, settings="", *options):
        self.folder, self.port, self.process = folder, free_port(), None
        self.log, self.url = folder / "log", f"http://127.0.0.1:{self.port}"
        (folder / "airahead.toml").write_text(f'state = "state"\n{settings}')
        self.command = [sys.executable, "-m", "airahead", "serve", "--config", folder / "airahead.toml", *options]
        self.client = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60
        )

    def start(self, **streams):
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} | streams
            environment = os.environ | {"AIRAHEAD_TOKEN": TOKEN}
            self.process = subprocess.Popen([*self.command, "--port", str(self.port)], env=environment, **streams)
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None, 120)
        assert self.client.get("/healthz").is_success

    def metric(self, name):
        lines = self.client.get("/metrics").text.splitlines()
        return next(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))

    def close(self):
        self.client.close()
        if self.process:
            self.process.kill()
            self.process.wait()
