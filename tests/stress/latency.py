"""How small requests fare beside long ones."""

import http.client
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.servers import serving, wait_until
from tests.stress.traffic import Probe, after, fit


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=180))


def send(connection, probe):
    """The status. A blocking socket sends a huge body without holding up the other threads."""
    connection.request("POST" if probe.body else "GET", probe.path, probe.body or None)
    reply = connection.getresponse()
    reply.read()
    return reply.status


def timings(server, probes, seconds):
    """Milliseconds for each probe, sent in turn with a pause, as light traffic comes."""
    times, is_over = {name: [] for name in probes}, after(seconds)
    with connect(server) as connection:
        while not is_over():
            for name, probe in probes.items():
                time.sleep(0.005)
                began = time.perf_counter()
                assert send(connection, probe) == 200
                times[name].append(1000 * (time.perf_counter() - began))
    return times


def beside_long_jobs(scale, seed):
    probes = {"/healthz": Probe("/healthz"), "a fit of 300 × 5": fit(300, 5, seed)}
    huge = fit(round(1_000_000 * min(scale, 1)), 10, seed, checked=False)
    bootstrap = fit(2_000, 10, seed, checked=False, bootstrap={"replicates": 100_000})
    over, statuses = threading.Event(), Counter()

    def repeat(probe):
        with connect(server) as connection:
            while not over.is_set():
                statuses[probe is huge, send(connection, probe)] += 1

    # Five slow workers, so that all five long jobs run at once.
    with serving(workers=2, slow_workers=5) as server, ThreadPoolExecutor(5) as threads:
        idle = timings(server, probes, 10 * scale)
        callers = [threads.submit(repeat, probe) for probe in [huge, *[bootstrap] * 4]]
        try:
            wait_until(lambda: server.metric("betahat_workers", lane="slow", state="busy") >= 4)
            loaded = timings(server, probes, 30 * scale)
        finally:
            over.set()
        for caller in callers:
            caller.result()
    claim = f"beside {statuses[True, 200]} huge fits and {statuses[False, 200]} long bootstraps"
    yield claim, {status for _, status in statuses} == {200}
    for name in probes:
        median, p99 = statistics.median(idle[name]), statistics.quantiles(loaded[name], n=100)[-1]
        claim = f"{name}: idle median {median:.2f} ms, p99 under load {p99:.2f} ms"
        yield f"{claim} ({p99 / median:.1f} times)", p99 < 20 * median
