"""Comparison, stepwise selection, cross-validation and outliers."""

import numpy as np

from benchmarks.job import Job, Ours, Python, R, Request
from benchmarks.jobs import linear, logistic
from benchmarks.jobs.linear import simple
from benchmarks.peers import building as peers
from benchmarks.populations import formula, plain


def stepwise(family, direction, rows, predictors, goal):
    spec = {"model": formula(predictors), "direction": direction}
    return Job(
        f"{family} stepwise, {direction}, {rows:,} × {predictors}",
        lambda post: Request(
            f"regression/{family}/stepwise", spec, plain(rows, predictors, family == "logistic")
        ),
        [R("R step", "regression.R", "stepwise", goal)],
        lambda reply: [reply["final"]["fit"]["aic"]],
    )


def ten_fold(family, rows):
    return Job(
        f"{family} 10-fold, {rows:,} × 10",
        lambda post: Request(
            f"regression/{family}/cross-validate",
            {"model": formula(10), "folds": {"column": "fold"}},
            plain(rows, 10, family == "logistic").assign(fold=np.arange(rows) % 10),
        ),
        [Python("scikit-learn", peers.cross_validate)],
        lambda reply: [reply["validation"]["rmse" if family == "linear" else "log_loss"]],
        slow=rows > 50_000,
    )


def whole_fits(family, path, rows, **spec):
    spec |= {"ci_method": "wald"} if family == "logistic" else {}
    path = f"regression/{family}/{path}"
    return lambda post: Request(path, spec, plain(rows, 10, family == "logistic"))


def compare(family, rows):
    return Job(
        f"compare 3 {family} models, {rows:,} × 10",
        whole_fits(family, "compare", rows, models=[formula(2), formula(5), formula(10)]),
        [Python("statsmodels", peers.compare)],
        lambda reply: SUMMARIES[family](reply["models"][-1]),
        slow=rows > 50_000,
    )


def outliers(family, rows):
    return Job(
        f"{family} outliers, {rows:,} × 10",
        whole_fits(family, "outliers", rows, model=formula(10)),
        [R("R with car", "regression.R", "outliers")],
        lambda reply: SUMMARIES[family](reply["without_outliers"]),
        rtol=1e-3 if family == "logistic" else 1e-6,  # glm's errors come from its last but one step
        slow=rows > 50_000,
    )


SUMMARIES = {"linear": linear.summary, "logistic": logistic.summary}
SIZES = (300, 50_000, 500_000)
JOBS = [
    stepwise("linear", "both", 5_000, 40, 20),
    stepwise("linear", "forward", 5_000, 40, 2),
    stepwise("logistic", "both", 2_000, 15, 2),
    Job(
        "linear leave-one-out, 100,000 × 20",
        simple(100_000, 20, "regression/linear/cross-validate", folds="loo"),
        [Ours("one plain fit", simple(100_000, 20), 0.5)],
    ),
    *(
        job(family, rows)
        for job in (ten_fold, compare, outliers)
        for family in SUMMARIES
        for rows in SIZES
        if family == "linear" or rows < SIZES[-1]
    ),
]
