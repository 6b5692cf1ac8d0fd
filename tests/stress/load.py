"""Full load, four times that, and full load while workers are killed."""

import asyncio
import contextlib
import random
import time
from collections import Counter

import psutil
import uvloop

from betahat.api.cpus import usable_cpus
from tests.servers import serving
from tests.stress.memory import MIB, resident
from tests.stress.traffic import (
    Connection,
    after,
    fit,
    keep_sending,
    outcome,
    small_fits,
    tally,
    until,
)


def capacity(server, probes, seconds):
    """Answers a second, with enough callers to keep every worker busy."""
    statuses, began = [], time.monotonic()
    sent = until(after(seconds), probes)
    uvloop.run(keep_sending(server.port, sent, 16, lambda _, r: statuses.append(r.status)))
    return statuses.count(200) / (time.monotonic() - began)


def throughput(scale, seed):
    probes, last = small_fits(seed), 0
    for workers in sorted({1, min(2, usable_cpus()), usable_cpus()}):
        with serving(workers=workers) as server:
            rate = capacity(server, probes, 10 * scale)
        yield f"{rate:,.0f} fits of 300 × 5 a second with {workers} worker(s)", rate > last
        last = rate


def overload(scale, seed):
    """Requests arrive at a fixed rate, whether or not earlier ones have been answered."""
    long = fit(1_000, 10, seed, bootstrap={"replicates": 10_000, "seed": 1})
    probes = [*small_fits(seed), fit(5_000, 5, seed), fit(5_000, 5, seed + 1), long]
    outcomes, readings = Counter(), []

    async def flood(server, rate, seconds):
        spare = []

        async def send(probe):
            connection = spare.pop() if spare else Connection(server.port)
            outcomes[outcome(probe, await connection.send(probe))] += 1
            spare.append(connection)

        async def watch():
            while True:
                readings.append(await asyncio.to_thread(resident, server) / MIB)
                await asyncio.sleep(0.5)

        watcher, began = asyncio.create_task(watch()), time.monotonic()
        async with asyncio.TaskGroup() as requests:
            for index in range(round(rate * seconds)):
                await asyncio.sleep(max(0, began + index / rate - time.monotonic()))
                requests.create_task(send(probes[index % len(probes)]))
            offered = rate * seconds / (time.monotonic() - began)
        watcher.cancel()
        for connection in spare:
            connection.close()
        return offered

    with serving(workers=2) as server:
        served = capacity(server, probes, 10 * scale)
        before = resident(server) / MIB
        offered = uvloop.run(flood(server, 4 * served, 60 * scale))
    yield f"{offered:,.0f} requests a second, where it serves {served:,.0f}", offered > 3.9 * served
    yield tally(outcomes), outcomes.keys() <= {"right", "busy"}
    first, second = max(readings[: len(readings) // 2]), max(readings[len(readings) // 2 :])
    claim = f"{before:.0f} MiB before; at most {first:.0f} in the first half, {second:.0f} after"
    yield claim, second <= 1.25 * first


def kills(scale, seed):
    generator, outcomes, wanted = random.Random(seed), Counter(), max(1, round(100 * scale))
    probes = [*small_fits(seed), fit(30_000, 5, seed)]

    async def kill(server):
        killed = set()
        while len(killed) < wanted:
            await asyncio.sleep(generator.uniform(0.05, 0.2))
            with contextlib.suppress(psutil.NoSuchProcess, IndexError):
                victim = generator.choice(server.workers())
                victim.kill()
                killed.add(victim.pid)

    async def under_load(server):
        killer = asyncio.create_task(kill(server))
        sent = until(killer.done, probes)
        await keep_sending(server.port, sent, 8, lambda *pair: outcomes.update([outcome(*pair)]))
        await killer

    with serving(workers=2) as server:
        uvloop.run(under_load(server))
        recovered = capacity(server, probes, 1) > 0 and len(server.workers()) >= 3
    failed = outcomes.pop(500, 0)
    yield f"{wanted} kills failed {failed} requests, and a worker holds one", failed <= wanted
    yield f"the others: {tally(outcomes)}", outcomes.keys() == {"right"}
    yield "both lanes have their workers again", recovered
