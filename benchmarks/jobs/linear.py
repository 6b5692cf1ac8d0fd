"""Linear and robust regression."""

from benchmarks.job import Job, Python, R, Request
from benchmarks.peers import linear as peers
from benchmarks.populations import formula, messy, plain

PATH = "regression/linear"
FIT_ONLY = Python("statsmodels, fit only", peers.linear_fit_only, None)


def summary(reply):
    return [reply["fit"]["r_squared"], sum(row["std_error"] for row in reply["coefficients"])]


def simple(rows, predictors, path=PATH, **spec):
    return lambda post: Request(
        path, {"model": formula(predictors), **spec}, plain(rows, predictors)
    )


def tuned(rows, predictors, goal, *more, **options):
    against = [Python("statsmodels", peers.linear, goal), FIT_ONLY, *more]
    return Job(f"{rows:,} × {predictors}", simple(rows, predictors), against, summary, **options)


def untuned(name, model, peer=None, sizes=(2_000, 50_000, 500_000), **spec):
    """One model at a small size, a large one, and ten times that."""
    used = [c for c in messy(10).columns if c in f"{model} {list(spec.values())}"]
    return [
        Job(
            f"{name}, {rows:,} rows",
            lambda post, rows=rows: Request(PATH, {"model": model, **spec}, messy(rows)[used]),
            [peer or Python("statsmodels", peers.linear)],
            summary,
            slow=rows == sizes[-1],
        )
        for rows in sizes
    ]


JOBS = [
    tuned(
        300,
        5,
        15,
        Python("statsmodels with anova_lm", peers.linear_by_the_book, None),
        R("R lm, car, lmtest", "regression.R", "linear"),
    ),
    tuned(100_000, 20, 4, memory=True, memory_goal=2),
    tuned(1_000_000, 10, 4, memory=True, memory_goal=2),
    tuned(5_000, 300, 2),
    Job(
        "BCa, 1,000 × 10, 10,000 resamples",
        simple(1_000, 10, bootstrap={"replicates": 10_000}),
        [R("R boot over .lm.fit", "regression.R", "linear_bca", 12)],
        lambda reply: [entry["std_error"] for entry in reply["bootstrap"]["coefficients"]],
        rtol=0.05,
    ),
    Job(
        "BCa, 20,000 × 30, 1,000 resamples",
        simple(20_000, 30, bootstrap={"replicates": 1_000}),
        [R("R boot over .lm.fit", "regression.R", "linear_bca", 10)],
        lambda reply: [entry["std_error"] for entry in reply["bootstrap"]["coefficients"]],
        rtol=0.15,
        slow=True,
    ),
    *untuned(
        "200 levels",
        "y ~ site + x0 + x1",
        sizes=(2_000, 10_000, 100_000),
        variables={"site": {"type": "categorical"}},
    ),
    *untuned("interactions", "y ~ arm * x0 + arm * x1 + x2"),
    *untuned("splines", "y ~ ns(x0, 5) + poly(x1, 3) + x2", R("R", "regression.R", "linear")),
    *untuned(
        "10% missing, weights, HC3", "y ~ x0 + gappy", weights="weight", standard_errors="hc3"
    ),
    *untuned("clusters", "y ~ x0 + x1 + x2", standard_errors={"cluster": "site"}),
    *untuned("ill-conditioned", "y ~ x0 + copy + I(x0^2) + I(x0^3) + x1"),
    *untuned("cases", "y ~ x0 + x1 + x2", include=["cases", "covariance"]),
    *(
        Job(
            f"Huber, {rows:,} × 10",
            simple(rows, 10, "regression/robust"),
            [Python("statsmodels", peers.robust), R("R rlm", "regression.R", "robust")],
            lambda reply: [row["estimate"] for row in reply["coefficients"]],
            atol=2e-3,
            slow=rows > 100_000,
        )
        for rows in (300, 50_000, 500_000)
    ),
]
