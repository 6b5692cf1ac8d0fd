"""Sets each analysis that has a Python peer beside it, on the same bytes in every layout."""

from dataclasses import replace
from functools import partial

from benchmarks import interfaces
from benchmarks.job import Job, Python, Request
from benchmarks.jobs import basics, bayes, building, effects, linear, logistic
from benchmarks.measure import caller, timed_in
from benchmarks.peers import files as file_peers
from benchmarks.peers import linear as linear_peers
from benchmarks.peers import logistic as logistic_peers
from benchmarks.populations import LAYOUTS, plain
from benchmarks.table import heading, row

_timed = partial(timed_in, at_least=0.2, at_most=2)


def _job(request, peer):
    return Job("", request, [Python("", peer)])


#: For each operation, from a number of rows to a job whose last peer is its fastest in Python.
JOBS = {
    "regression/linear": lambda n: _job(linear.simple(n, 10), linear_peers.linear),
    "regression/logistic": lambda n: _job(
        logistic.simple(n, 5, ci_method="wald"), logistic_peers.logistic
    ),
    "regression/robust": lambda n: _job(
        linear.simple(n, 10, "regression/robust"), linear_peers.robust
    ),
    "regression/linear/compare": partial(building.compare, "linear"),
    "regression/linear/cross-validate": partial(building.ten_fold, "linear"),
    "regression/logistic/cross-validate": partial(building.ten_fold, "logistic"),
    "predict": lambda n: effects.predicted(n, 10, goal=2),
    "describe": lambda n: basics.describing(n, 5),
    "correlations": lambda n: basics.correlating("pearson", n, 10, 0.05, basics.PANDAS),
    "t-test": basics.comparing,
    "sample": basics.sampling,
    **{f"bayes/{job[0]}": partial(bayes.one_parameter, *job) for job in bayes.PARAMETERS},
    "datasets/read": lambda n: _job(
        lambda post: Request("datasets/read", {}, plain(n, 9)), file_peers.read
    ),
}


def against_peers(ours, theirs, paths, sizes, title):
    """Print the peer's time over betahat's. The jobs' own tables check that the answers agree."""
    heading("Every layout, against the fastest Python peer", title, *LAYOUTS)
    for path in filter(JOBS.__contains__, paths):
        jobs = list(map(JOBS[path], sizes))
        requests = [job.request(partial(interfaces.post, ours)) for job in jobs]

        def cell(request, layout, peer=jobs[0].peers[-1]):
            sent = replace(request, layout=layout)
            seconds = _timed(interfaces.over_http(ours, sent))[0]
            ratio = _timed(caller(theirs, peer.route, sent))[0] / seconds
            return f"{ratio:.1f}" if ratio >= 2 else f"**{ratio:.1f}**"

        row(path, *(" / ".join(cell(r, layout) for r in requests) for layout in LAYOUTS))
