"""Sample sizes with their power curves."""

from benchmarks.job import Job, Ours, Python, Request
from benchmarks.jobs.linear import simple
from benchmarks.peers import basics as peers

SMALL_FIT = Ours("a 300 × 5 linear fit", simple(300, 5), 0.5)
STATSMODELS = Python("statsmodels", peers.power)


def planning(test, *against, **spec):
    return Job(
        f"{test}, n and curves",
        lambda post: Request(f"power/{test}", {"power": 0.8, **spec}),
        [SMALL_FIT, *against],
        lambda reply: [reply["n_exact"]],
        rtol=1e-5,
    )


JOBS = [
    planning("t-test", STATSMODELS, effect_size=0.5),
    planning("correlation", effect_size=0.3),
    planning("anova", STATSMODELS, effect_size=0.25, groups=4),
    planning("regression", STATSMODELS, effect_size=0.15, predictors=5),
]
