"""Logistic regression."""

from benchmarks.job import Job, Python, R, Request
from benchmarks.peers import logistic as peers
from benchmarks.populations import formula, messy, plain

PATH = "regression/logistic"


def simple(rows, predictors, **spec):
    spec = {"model": formula(predictors), **spec}
    return lambda post: Request(PATH, spec, plain(rows, predictors, binary=True))


def summary(reply):
    return [reply["fit"]["deviance"], sum(row["std_error"] for row in reply["coefficients"])]


def limits(reply):
    return [[row["ci_lower"], row["ci_upper"]] for row in reply["coefficients"]]


def with_levels(rows, levels, **spec):
    spec |= {"model": "y ~ site + arm + x0 + x1", "variables": {"site": {"type": "categorical"}}}
    columns = ["y", "site", "arm", "x0", "x1"]
    return lambda post: Request(PATH, spec, messy(rows, True, levels)[columns])


def profiled(rows, predictors, goal, **options):
    return Job(
        f"profile intervals, {rows:,} × {predictors}",
        simple(rows, predictors),
        [R("R glm + confint", "regression.R", "logistic_profile", goal)],
        limits,
        atol=1e-3,
        **options,
    )


JOBS = [
    profiled(1_000, 6, 10),
    profiled(50_000, 15, 10, slow=True),
    *(
        Job(
            f"Wald intervals, {rows:,} × {predictors}",
            simple(rows, predictors, ci_method="wald"),
            [
                Python("statsmodels", peers.logistic, goal),
                Python("scikit-learn, fit only", peers.logistic_fit_only, None),
            ],
            summary,
        )
        for rows, predictors, goal in ((300, 5, 10), (200_000, 20, 4))
    ),
    *(
        Job(
            f"{levels} levels, {rows:,} rows",
            with_levels(rows, levels, ci_method="wald"),
            [Python("statsmodels", peers.logistic)],
            summary,
            slow=rows > 20_000,
        )
        for rows, levels in ((2_000, 20), (20_000, 200), (200_000, 20))
    ),
    Job(
        "profile intervals, 50 levels, 2,000 rows",
        with_levels(2_000, 50),
        [R("R glm + confint", "regression.R", "logistic_profile", 10)],
        limits,
        atol=2e-3,
    ),
    Job("profile intervals, 600 levels, 30,000 rows", with_levels(30_000, 600), slow=True),
    Job(
        "BCa, 1,000 × 6, 2,000 resamples",
        simple(1_000, 6, bootstrap={"replicates": 2_000}),
        [R("R boot over glm.fit", "regression.R", "logistic_bca", 12)],
        lambda reply: [entry["std_error"] for entry in reply["bootstrap"]["coefficients"]],
        rtol=0.1,
    ),
    *(
        Job(
            f"Firth with Wald intervals, {rows:,} × 6",
            simple(rows, 6, estimator="firth", ci_method="wald"),
            [
                R("R brglm2", "regression.R", "firth_with_tests"),
                R("R brglm2, fit only", "regression.R", "firth", None),
            ],
            lambda reply: [row["estimate"] for row in reply["coefficients"]],
            atol=1e-4,
        )
        for rows in (200, 20_000)
    ),
]
