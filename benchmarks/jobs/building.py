"""Comparison, stepwise selection, cross-validation and outliers."""

import numpy as np

from benchmarks.job import Job, Ours, Python, R, Request
from benchmarks.jobs.linear import simple, summary
from benchmarks.peers import regression as peers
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
    *(ten_fold(family, rows) for family in ("linear", "logistic") for rows in SIZES),
    *(
        Job(
            f"compare 3 models, {rows:,} × 10",
            lambda post, rows=rows: Request(
                "regression/linear/compare",
                {"models": [formula(2), formula(5), formula(10)]},
                plain(rows, 10),
            ),
            [Python("statsmodels", peers.compare)],
            lambda reply: [model["fit"]["r_squared"] for model in reply["models"]],
            slow=rows > 50_000,
        )
        for rows in SIZES
    ),
    *(
        Job(
            f"outliers, {rows:,} × 10",
            simple(rows, 10, "regression/linear/outliers"),
            [R("R lm, car, lmtest", "regression.R", "outliers")],
            lambda reply: summary(reply["without_outliers"]),
            slow=rows > 50_000,
        )
        for rows in SIZES
    ),
]
