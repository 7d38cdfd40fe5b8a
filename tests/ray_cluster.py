"""A real Ray cluster on loopback: run as a script, it starts a head and a worker node, and ends with its input.

Left to itself Ray reaches further. It finds its address through a socket towards a public resolver, and even with
usage statistics and the dashboard off, its API server asks the clouds' metadata addresses and sends a report.
"""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryDirectory

LOOPBACK = "127.0.0.1"
ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # The node's address is loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # Or one is written to the home folder.
    "RAY_memory_monitor_refresh_ms": "0",  # Other tests' memory is no reason to kill a worker.
}


@contextmanager
def cluster():
    """Yields the head's address, and the process of the worker node's raylet."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Not pytest's folder, whose path is too long for a socket's.
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        environment = os.environ | ENVIRONMENT | {"RAY_TMPDIR": folder}
        with subprocess.Popen([sys.executable, "-P", __file__], env=environment, **pipes) as process:
            yield json.loads(process.stdout.readline())


def _serve():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    Node.start_api_server = lambda *_, **__: None
    # Counts that are given are not looked for, and a TPU would have Ray ask for metadata.
    node = {"node_ip_address": LOOPBACK, "num_cpus": 1, "num_gpus": 0, "resources": {"TPU": 0}}
    # A dead node is noticed within a few seconds.
    health = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    nodes = Cluster()
    nodes.add_node(**node, include_dashboard=False, no_monitor=True, include_log_monitor=False, _system_config=health)
    (raylet,) = nodes.add_node(**node).all_processes["raylet"]
    print(json.dumps([nodes.address, raylet.process.pid]), flush=True)
    sys.stdin.read()
    nodes.shutdown()


if __name__ == "__main__":
    _serve()
