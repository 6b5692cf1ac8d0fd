"""Memory over a long run of mixed requests."""

import contextlib
import json
import random
from collections import Counter

import psutil
import uvloop

from betahat_schemas.analyses import ANALYSES
from tests.servers import serving
from tests.stress.traffic import Probe, fit, fit_request, keep_sending, tally

MIB = 2**20


def resident(server):
    """The bytes of all the server's processes, counting a shared page once."""
    total = 0
    for process in server.processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total


def mixed(count, seed):
    """Every analysis, refusals, large bodies and replies, long jobs, and names never seen twice."""
    generator = random.Random(seed)
    probes = [Probe(f"/v1/{p}", json.dumps(spec.example).encode()) for p, spec in ANALYSES.items()]
    probes += [Probe("/v1/t-test", b"{"), Probe("/v1/t-test", b'{"z": 1}'), Probe("/healthz")]
    rare = [
        Probe("/metrics"),
        fit(5_000, 5, seed, checked=False, include=["cases"]),
        fit(30_000, 5, seed, checked=False),
        fit(1_000, 10, seed, checked=False, bootstrap={"replicates": 10_000}),
    ]
    template = json.dumps(fit_request(20, 2, seed) | {"model": "y ~ x0 + x1"})
    for index in range(count):
        if (draw := generator.random()) < 0.01:
            yield generator.choice(rare)
        elif draw < 0.05:
            yield Probe(f"/v1/{index}")
        elif draw < 0.3:
            yield Probe("/v1/regression/linear", template.replace("x1", f"v{index}").encode())
        else:
            yield generator.choice(probes)


def soak(scale, seed):
    statuses, readings = Counter(), []
    tenth = round(10_000 * scale)
    probes = mixed(10 * tenth, seed)
    with serving(workers=2) as server:
        for _ in range(10):
            part = (next(probes) for _ in range(tenth))
            uvloop.run(
                keep_sending(server.port, part, 2, lambda _, r: statuses.update([f"× {r.status}"]))
            )
            readings.append(resident(server) / MIB)
        exits = server.metric("betahat_worker_exits_total")
    served = statuses.keys() <= {f"× {status}" for status in (200, 400, 404, 422)}
    yield f"{statuses.total():,} requests: {tally(statuses)}", served
    yield f"{exits:.0f} workers were replaced, which could hide a leak", exits == 0
    # The first part of the run starts slow workers and fills caches.
    flat = max(readings[-3:]) <= 1.05 * max(readings[2:5])
    yield f"MiB after each tenth: {', '.join(f'{reading:.0f}' for reading in readings)}", flat
