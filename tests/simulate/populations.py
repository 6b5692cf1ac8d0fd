"""Populations whose true values are known. In each, y = 1 + 0.5 x + 0.3 z + e, and e has SD 1."""

from functools import cache

import numpy as np
from scipy import special, stats

KINDS = ("normal", "skewed", "heteroscedastic", "clustered")
SLOPE, OTHER_SLOPE = 0.5, 0.3
VARIANCE = SLOPE**2 + OTHER_SLOPE**2 + 1
CLUSTER_SIZE = 5


def draw(kind, rows, generator):
    """`event` follows a logistic model in x and z, and `arm` shifts `score` by half an SD."""
    site = np.arange(rows) // CLUSTER_SIZE

    def normal():
        values = generator.normal(size=rows)
        if kind == "clustered":  # an intraclass correlation of one half
            values = (values + generator.normal(size=site[-1] + 1)[site]) / 2**0.5
        return values

    x, z, errors = normal(), generator.normal(size=rows), normal()
    if kind == "skewed":
        errors = generator.exponential(size=rows) - 1
    if kind == "heteroscedastic":
        errors *= np.exp(x / 2 - 1 / 4)
    signal = SLOPE * x + OTHER_SLOPE * z
    arm = (site if kind == "clustered" else np.arange(rows)) % 2
    return {
        "x": x,
        "z": z,
        "y": 1 + signal + errors,
        "event": special.ndtr(normal()) < special.expit(signal),
        "positive": x + 10,
        "site": site,
        "arm": arm,
        "score": errors - 0.5 * arm,
    }


@cache
def measured(kind):
    """True values with no closed form, from two million rows."""
    data = draw(kind, 2_000_000, np.random.default_rng(0))
    signal, event = SLOPE * data["x"] + OTHER_SLOPE * data["z"], data["event"]
    wins = stats.mannwhitneyu(signal[event], signal[~event]).statistic
    return {
        "pearson": SLOPE / VARIANCE**0.5,
        "spearman": stats.spearmanr(data["x"], data["y"]).statistic,
        "kendall": stats.kendalltau(data["x"], data["y"]).statistic,
        "auc": wins / event.sum() / (~event).sum(),
    }
