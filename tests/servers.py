"""Starts real servers on free loopback ports."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return value


def is_ready(url):
    try:
        return httpx.get(f"{url}/readyz", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


@contextlib.contextmanager
def serving(log=subprocess.DEVNULL, **settings):
    """A ready `betahat serve`. Settings go in as BETAHAT_* variables."""
    port = free_port()
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("BETAHAT_")}
    process = subprocess.Popen(
        [Path(sys.executable).with_name("betahat"), "serve", "--port", str(port)],
        env=inherited | {f"BETAHAT_{k.upper()}": str(v) for k, v in settings.items()},
        stdout=log,
        start_new_session=True,
    )
    server = Server(process, port)
    try:
        wait_until(lambda: process.poll() is not None or is_ready(server.url), 120)
        assert process.poll() is None, "the server exited at start-up"
        yield server
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
