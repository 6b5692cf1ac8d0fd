"""The requests that take no data. Nearly all of their time is HTTP and the trip to a worker."""

from benchmarks.job import Job, Python, Request
from benchmarks.peers import calculators as peers
from betahat_schemas.analyses import ANALYSES


def example(path, peer, answer):
    return Job(path, lambda post: Request(path, ANALYSES[path].example), [peer], answer, atol=1e-9)


JOBS = [
    example(
        "effect-sizes",
        Python("pingouin", peers.effect_sizes),
        lambda reply: [reply["eta_squared"], reply["odds_ratio"]],
    ),
    example(
        "correlations/summary",
        Python("scipy, pingouin", peers.correlation_summary),
        lambda reply: [reply["p_value"], reply["ci_lower"], reply["ci_upper"]],
    ),
    example("contrasts", Python("numpy", peers.contrasts), lambda r: list(r["codes"].values())),
    example(
        "bayes/probabilities",
        Python("numpy", peers.probabilities),
        lambda reply: reply["posterior_probabilities"],
    ),
]
