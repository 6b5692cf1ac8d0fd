"""Bayes factors and posteriors."""

import numpy as np
import pandas as pd

from benchmarks.job import Job, Python, R, Request
from benchmarks.peers import bayes as peers
from benchmarks.populations import formula, plain


def weak_effects(rows):
    """Effects of about three standard errors, so that the peers' Bayes factors do not overflow."""
    x, noise = np.random.default_rng(rows).normal(size=(2, rows))
    y = 3 * rows**-0.5 * x + noise
    return pd.DataFrame({"x": x.round(6), "y": y.round(6), "arm": np.where(x > 0, "a", "b")})


def one_parameter(path, spec, columns, peer, rows):
    return Job(
        f"{path}, {rows:,} rows",
        lambda post: Request(f"bayes/{path}", spec, weak_effects(rows)[columns]),
        [peer],
        lambda reply: [*reply["posterior"].values(), reply.get("log_bf10", 0)],
        rtol=2e-3,
        atol=2e-3 * rows**-0.5,
        slow=rows > 100_000,
    )


def all_subsets(rows, predictors, goal=None):
    return Job(
        f"all subsets, {rows:,} × {predictors} ({2**predictors - 1:,} models)",
        lambda post: Request(
            "bayes/regression", {"model": formula(predictors)}, plain(rows, predictors)
        ),
        [R("BayesFactor::regressionBF", "bayes.R", "all_subsets", goal)] if goal else [],
        lambda reply: [model["log_bf10"] for model in reply["models"][:5]],
        memory=predictors == 20,
        slow=rows > 100_000,
    )


def order(count):
    def request(post):
        data = plain(300, count)
        signal = data.drop(columns="y") @ np.arange(count) * 0.1
        data["y"] = signal + np.random.default_rng(count).normal(size=300)
        spec = {"model": formula(count), "include": ["fitted_model"]}
        model = post(Request("regression/linear", spec, data))["fitted_model"]
        ascending = " < ".join(f"x{i}" for i in range(count))
        return Request("bayes/hypotheses", {"fitted_model": model, "hypotheses": [ascending]})

    return Job(
        f"an order of {count} slopes",
        request,
        [Python("scipy", peers.order)],
        lambda reply: [reply["hypotheses"][0][name] for name in ("fit", "complexity")],
        rtol=1e-3,
        atol=2e-6,
    )


PARAMETERS = [
    ("mean", {"outcome": "y", "prior": {"mean": 0, "sd": 1}}, ["y"], Python("scipy", peers.mean)),
    ("t-test", {"outcome": "y", "group": "arm"}, ["y", "arm"], Python("pingouin", peers.t_test)),
    ("correlation", {"x": "x", "y": "y"}, ["x", "y"], Python("pingouin", peers.correlation)),
]
JOBS = [
    *(one_parameter(*job, rows) for job in PARAMETERS for rows in (100, 100_000, 1_000_000)),
    all_subsets(300, 4, goal=10),
    all_subsets(300, 12, goal=1000),
    all_subsets(300, 20),
    all_subsets(100_000, 4, goal=2),
    all_subsets(1_000_000, 4, goal=2),
    order(3),
    order(6),
]
