"""Runs the servers, and measures a request's median time and peak memory."""

import contextlib
import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from benchmarks.populations import written
from tests.servers import free_port, serving, wait_until

PEERS = Path(__file__).with_name("peers")


@contextlib.contextmanager
def peer_server():
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.peer_service:app", "--no-access-log"]
    with serving(command=[*command, "--log-level=warning", f"--port={port}"], port=port) as server:
        yield server


@contextlib.contextmanager
def caller(server, path, request):
    """A call that posts the request's bytes on one connection, and returns the reply's."""
    body, content_type = request.encoded
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:

        def call():
            connection.request("POST", path, body, {"Content-Type": content_type})
            reply = connection.getresponse()
            content = reply.read()
            if reply.status != 200:
                raise RuntimeError(f"{path} answered {reply.status}: {content[:500]!r}")
            return content

        yield call


def timed_in(context, at_least=1.0, at_most=10.0):
    """The median seconds of the context's call, and its result.

    The first call only counts if it is long. The limits are seconds for all the calls together.
    """
    seconds = []
    with context as call:
        while sum(seconds) < at_most and (len(seconds) < 4 or sum(seconds[1:]) < at_least):
            start = time.perf_counter()
            result = call()
            seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:] or seconds), result


def timed_in_r(peer, request):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "spec.json").write_text(json.dumps(request.spec))
        if request.data is not None:
            (folder / "data.csv").write_bytes(written(request.data, "csv"))
        command = ["Rscript", PEERS / "run.R", PEERS / peer.file, peer.function, folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        reply = json.loads((folder / "reply.json").read_text())
    return reply["seconds"][0], reply


def peak_memory(server, call):
    """The MiB that all of a server's processes hold when idle, and at most during a call.

    Pages that they share count once.
    """
    processes, done, peaks = server.processes(), threading.Event(), []

    def watch():
        while not peaks or not done.wait(0.005):
            with contextlib.suppress(psutil.Error):
                peaks.append(sum(process.memory_full_info().pss for process in processes))
                continue
            processes[:] = server.processes()

    watcher = threading.Thread(target=watch)
    watcher.start()
    wait_until(lambda: peaks)
    try:
        call()
    finally:
        done.set()
        watcher.join()
    return peaks[0] / 2**20, max(peaks) / 2**20
