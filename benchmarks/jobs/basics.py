"""Describing and correlating."""

import numpy as np

from benchmarks.job import Job, Ours, Python, Request
from benchmarks.peers import basics as peers
from benchmarks.populations import plain

PANDAS = Python("pandas corr, vectorised tests", peers.corr)
SCIPY = Python("scipy kendalltau", peers.kendalltau)


def request(path, rows, columns, missing=0.0, groups=0, **spec):
    def build(post):
        frame, generator = plain(rows, columns).drop(columns="y"), np.random.default_rng(rows)
        frame = frame.mask(generator.random(frame.shape) < missing)
        if groups:
            frame["g"] = np.char.add("g", (generator.permutation(rows) % groups).astype(str))
        return Request(path, spec, frame)

    return build


def describing(rows, columns, groups=0, **options):
    by = {"by": ["g"]} if groups else {}
    return Job(
        f"describe, {rows:,} × {columns}" + (f" in {groups:,} groups" if groups else ""),
        request("describe", rows, columns, 0.05, groups, **by),
        [Python("pandas", peers.describe)],
        lambda reply: [sum(entry["kurtosis"] for entry in reply["numeric"])],
        **options,
    )


def correlating(method, rows, columns, missing, *against, **options):
    spec = {"controls": "others"} if method == "partial" else {"method": method}
    return Job(
        f"{method}, {rows:,} × {columns}" + (f", {missing:.0%} missing" if missing else ""),
        request("correlations", rows, columns, missing, **spec),
        against,
        lambda reply: [sum(pair["estimate"] for pair in reply["pairs"])],
        **options,
    )


def resampling(method, rows, **options):
    return Job(
        f"{method} BCa, {rows:,} rows, 5,000 resamples",
        request("correlations", rows, 2, method=method, bootstrap={"replicates": 5_000}),
        [Python("scipy bootstrap", peers.bootstrap)],
        lambda reply: [reply["bootstrap"]["pairs"][0]["std_error"]],
        rtol=0.06,
        **options,
    )


def comparing(rows, *against, **options):
    return Job(
        f"t-test, {rows:,} rows",
        request("t-test", rows, 1, groups=2, outcome="x0", group="g"),
        [*against, Python("scipy ttest_ind, no d", peers.ttest_ind)],
        lambda reply: [reply["statistic"]],
        **options,
    )


def sampling(rows, **options):
    return Job(
        f"stratified sample, 100 of {rows:,} rows",
        request("sample", rows, 5, groups=10, n=100, strata="g"),
        [Python("pandas", peers.sample)],
        **options,
    )


PINGOUIN = Python("pingouin pairwise_corr", peers.pairwise_corr, 10)
PARTIAL = Python("pingouin pcorr, vectorised tests", peers.pcorr)
# n log n makes ten times the rows take 12 times as long; n² would take 100 times.
TENTH = Ours("a tenth of the rows", request("correlations", 100_000, 2, method="kendall"), 1 / 15)

JOBS = [
    describing(300, 5),
    describing(100_000, 5, 1_000),
    describing(1_000_000, 5, slow=True),
    describing(1_000_000, 5, 10_000, slow=True),
    correlating("pearson", 300, 5, 0, PINGOUIN, PANDAS),
    correlating("pearson", 10_000, 100, 0.05, PINGOUIN, PANDAS),
    correlating("pearson", 100_000, 100, 0.05, PANDAS, slow=True),
    correlating("spearman", 10_000, 30, 0.05, PANDAS),
    correlating("spearman", 100_000, 30, 0, PANDAS, slow=True),
    correlating("kendall", 300, 5, 0, SCIPY),
    correlating("kendall", 10_000, 20, 0.05, SCIPY, slow=True),
    correlating("kendall", 1_000_000, 2, 0, TENTH, SCIPY),
    correlating("partial", 10_000, 50, 0, PARTIAL),
    correlating("partial", 100_000, 50, 0, PARTIAL, slow=True),
    resampling("pearson", 1_000),
    resampling("pearson", 10_000, slow=True),
    resampling("spearman", 1_000, slow=True),
    resampling("kendall", 1_000, slow=True),
    comparing(300, Python("pingouin ttest", peers.ttest)),
    comparing(1_000_000, slow=True),
    sampling(1_000, slow=True),
    sampling(1_000_000, slow=True),
]
