"""Sends random requests, runs each reply's `r_code` in R, and compares: `make crosscheck`."""

import argparse
import os
import sys
from collections import Counter

from tests.crosscheck.agreement import Ledger
from tests.crosscheck.comparison import compare, nested_fits, script_of
from tests.crosscheck.requests import KINDS, answered
from tests.crosscheck.scripts import lacking, run_scripts


def crosscheck(numbers, seed=1, kinds=tuple(KINDS), processes=1):
    """For each script, its request's number, path and body, its reply, and its ledger."""
    cases = []
    for number in numbers:
        path, request, reply = answered(number, seed, kinds)
        cases += [(number, path, request, part) for part in (reply, *nested_fits(reply))]
    jobs = [(script_of(reply), request.get("data", {})) for _, _, request, reply in cases]
    for case, result in zip(cases, run_scripts(jobs, processes), strict=True):
        ledger = Ledger()
        if "error" in result:
            ledger.differences.append(f"The script failed at {result['error']}")
        else:
            compare(ledger, {**case[3], "request": case[2]}, result["printed"])
        yield *case, ledger


def main():
    by_name = {kind.__name__: kind for kind in KINDS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "numbers", nargs="*", type=int, help="run only these, and show their scripts"
    )
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", choices=by_name, default=by_name)
    parser.add_argument("--processes", type=int, default=min(os.cpu_count(), 4))
    options = parser.parse_args()
    if lacking():
        parser.error(f"install {', '.join(lacking())} first (in Debian, r-base and r-cran-*)")
    numbers, kinds = options.numbers or range(options.count), [by_name[k] for k in options.kinds]
    scripts, agreed, failed = Counter(), Counter(), set()
    for number, path, _, reply, ledger in crosscheck(
        numbers, options.seed, kinds, options.processes
    ):
        scripts[path] += 1
        agreed += ledger.agreed
        if options.numbers:
            print(reply["r_code"])
        if ledger.differences:
            failed.add(number)
            print(f"{number} {path} {reply.get('model', '')!r}: {len(ledger.differences)} differ")
            print(*(f"    {line[:200]}" for line in ledger.differences[:3]), sep="\n")
    print(*(f"{count:6} {path}" for path, count in sorted(scripts.items())), sep="\n")
    print(*(f"{count:9,} numbers {kind}" for kind, count in agreed.most_common()), sep="\n")
    print(
        f"{len(numbers):,} requests, {scripts.total():,} scripts, {len(failed)} with a difference"
    )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
