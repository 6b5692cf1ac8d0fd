"""`make stress`: fuzzing, overload and faults, against servers that it starts on loopback."""

import argparse
import signal
import sys

from tests.stress import fuzzing, latency, load, memory, replicas

PARTS = {
    "schemathesis": fuzzing.by_schema,
    "variations": fuzzing.by_variation,
    "parsers": fuzzing.by_grammar,
    "throughput": load.throughput,
    "overload": load.overload,
    "latency": latency.beside_long_jobs,
    "kills": load.kills,
    "replicas": replicas.stop_one,
    "memory": memory.soak,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.stress", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--scale", type=float, default=1, help="multiplies counts and durations")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, and so stop the servers
    failed = False
    for name in options.parts or PARTS:
        print(name, flush=True)
        for claim, holds in PARTS[name](options.scale, options.seed):
            print(f"  {'ok  ' if holds else 'FAIL'} {claim}", flush=True)
            failed |= not holds
    return failed


sys.exit(main())
