"""Starts real servers on free loopback ports, and reads their metrics."""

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
import psutil
from prometheus_client.parser import text_string_to_metric_families

from betahat.analyses.problems import PROBLEM_JSON
from betahat_schemas.problems import Problem

BETAHAT = [Path(sys.executable).with_name("betahat"), "serve"]


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    client: httpx.Client

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def post(self, path, /, **request):
        return self.client.post(f"/v1/{path}", json=request)

    def is_ready(self):
        try:
            return self.client.get("/readyz").status_code == 200
        except httpx.TransportError:
            return False

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def processes(self):
        front = psutil.Process(self.process.pid)
        return [front, *front.children(recursive=True)]

    def workers(self):
        """The children of the process that the front process has them forked from."""
        children = psutil.Process(self.process.pid).children()
        return [worker for child in children for worker in child.children()]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return value


def problem(reply, status, code):
    """The body of a reply, which must be this problem."""
    assert (reply.status_code, reply.headers["content-type"]) == (status, PROBLEM_JSON), reply.text
    body = Problem.model_validate_json(reply.content)
    assert (body.status, body.code) == (status, code)
    return body


def client_of(url):
    """A client that uses no proxy, and loads no certificates, which takes a while."""
    return httpx.Client(base_url=url, trust_env=False, verify=False, timeout=120)


@contextlib.contextmanager
def serving(log=subprocess.DEVNULL, command=BETAHAT, **settings):
    """A ready `betahat serve`. Settings go in as BETAHAT_* variables."""
    settings = {"port": free_port()} | settings
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("BETAHAT_")}
    process = subprocess.Popen(
        command,
        env=inherited | {f"BETAHAT_{k.upper()}": str(v) for k, v in settings.items()},
        stdout=log,
        process_group=0,
    )
    try:
        with client_of(f"http://127.0.0.1:{settings['port']}") as client:
            server = Server(process, settings["port"], client)
            wait_until(lambda: process.poll() is not None or server.is_ready(), 120)
            assert process.poll() is None, "the server exited at start-up"
            yield server
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
