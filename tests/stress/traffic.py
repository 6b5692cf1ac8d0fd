"""Requests, and a client light enough to send thousands a second beside the server."""

import asyncio
import json
import time
from dataclasses import dataclass

import msgspec
import numpy as np

from tests.support import call


@dataclass
class Probe:
    """A request, and the right answer to it, worked out in this process."""

    path: str
    body: bytes = b""
    expected: object = None

    def is_right(self, reply):
        return reply.status == 200 and json.loads(reply.body)["coefficients"] == self.expected


@dataclass
class Reply:
    #: 0 if the connection failed.
    status: int
    headers: dict
    body: bytes
    seconds: float


def fit_request(rows, predictors, seed, **options):
    values = np.random.default_rng(seed).normal(size=(predictors + 1, rows))
    data = {f"x{index}": column.tolist() for index, column in enumerate(values[1:])}
    return {"data": {"y": values.sum(0).tolist(), **data}, "model": "y ~ .", **options}


def fit(rows, predictors, seed, checked=True, **options):
    request = fit_request(rows, predictors, seed, **options)
    expected = call("regression/linear", **request)["coefficients"] if checked else None
    return Probe("/v1/regression/linear", msgspec.json.encode(request), expected)


def small_fits(seed):
    """They differ, so that a reply sent to the wrong caller is a wrong answer."""
    return [fit(300, 5, seed + index) for index in range(16)]


class Connection:
    """One HTTP/1.1 connection to a loopback port. It reconnects, but never retries."""

    def __init__(self, port):
        self._port, self._streams = port, None

    async def send(self, probe):
        began = time.perf_counter()
        try:
            async with asyncio.timeout(180):
                status, headers, body = await self._exchange(probe)
        except (OSError, EOFError):
            status, headers, body = 0, {"connection": "close"}, b""
        if headers.get("connection") == "close":
            self.close()
        return Reply(status, headers, body, time.perf_counter() - began)

    async def _exchange(self, probe):
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        start = f"{'POST' if probe.body else 'GET'} {probe.path} HTTP/1.1"
        head = f"{start}\r\nHost: stress\r\nContent-Length: {len(probe.body)}\r\n\r\n"
        writer.writelines([head.encode(), probe.body])
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().strip().splitlines()
        headers = dict(line.split(": ", 1) for line in lines)
        body = await reader.readexactly(int(headers["content-length"]))
        return int(first.split()[1]), headers, body

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


async def keep_sending(port, probes, callers, on_reply):
    """Each caller sends the next of `probes` as soon as it has its last reply."""

    async def caller():
        with Connection(port) as connection:
            for probe in probes:
                on_reply(probe, await connection.send(probe))

    await asyncio.gather(*(caller() for _ in range(callers)))


def until(is_over, probes):
    """The probes in turn, again and again."""
    while True:
        for probe in probes:
            if is_over():
                return
            yield probe


def after(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


def outcome(probe, reply):
    """What a reply amounts to, in a word or a status."""
    if reply.status == 503 and "retry-after" in reply.headers:
        return "busy"
    if reply.status == 200:
        return "right" if probe.is_right(reply) else "wrong"
    return reply.status or "no reply"


def tally(counts):
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
