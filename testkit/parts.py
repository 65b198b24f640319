"""Real programs that tests run against. `make test` installs them."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[1] / ".venv" / "tools" / "bin"


def missing(what):
    """Skip loudly, or fail in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NOT TESTED: {what} is missing; see `make parts`")


def program(name):
    return shutil.which(name, path=f"{TOOLS}:{os.environ['PATH']}:/usr/sbin") or missing(name)


_given_ports = set()


def free_port():
    """Never the same twice: the kernel offers a port again until a server binds it."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
