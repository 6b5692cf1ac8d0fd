"""Measures the coverage of intervals, the alarms of verdicts and achieved power, as Markdown."""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from threadpoolctl import threadpool_limits

from tests.simulate.populations import KINDS
from tests.simulate.power import STUDIES, achieved
from tests.simulate.trials import trial

SIZES = (20, 100, 1000)


def rates(kind, rows, runs):
    outcomes = defaultdict(list)
    for seed in range(runs):
        for key, outcome in trial(kind, rows, seed).items():
            outcomes[key] += [] if outcome is None else [outcome]
    return {key: sum(values) / len(values) for key, values in outcomes.items() if values}


def print_table(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")


def main():
    parser = argparse.ArgumentParser(prog="make simulate ARGS=", description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="samples from each population")
    parser.add_argument("--processes", type=int, help="by default, one for each core")
    options = parser.parse_args()
    with ProcessPoolExecutor(
        options.processes, initializer=threadpool_limits, initargs=(1,)
    ) as pool:
        jobs = {c: pool.submit(rates, *c, options.runs) for c in product(KINDS, SIZES)}
        studies = {name: pool.submit(achieved, name, 5 * options.runs) for name in STUDIES}
        cells = {cell: job.result() for cell, job in jobs.items()}

    def percents(key, kind):
        known = [cells[kind, rows].get(key) for rows in SIZES]
        return " / ".join(f"{100 * rate:.0f}" for rate in known if rate is not None)

    print(f"Percent of {options.runs:,} samples, at n = {' / '.join(map(str, SIZES))}.")
    for table, title in (("coverage", "interval"), ("verdicts", "verdict or warning")):
        keys = [key for key in cells["normal", 100] if key[0] == table]
        print_table([title, *KINDS], [[k[1], *(percents(k, kind) for kind in KINDS)] for k in keys])
    results = {name: study.result() for name, study in studies.items()}
    print_table(
        ["study", "n", "computed power", f"achieved in {5 * options.runs:,} runs"],
        [[name, str(n), f"{a:.3f}", f"{b:.3f}"] for name, (n, a, b) in results.items()],
    )


if __name__ == "__main__":
    main()
