"""One sample's outcomes: which intervals cover the truth, and which verdicts say `check`."""

from contextlib import suppress

import numpy as np

from betahat.core.problems import RefusalError
from tests.simulate.populations import SLOPE, VARIANCE, draw, measured
from tests.support import call, warning_codes

REPLICATES = 1000
CLUSTERED = {"standard_errors": {"cluster": "site"}}


def covers(row, truth, prefix="ci_"):
    lower, upper = row[f"{prefix}lower"], row[f"{prefix}upper"]
    return None if lower is None or upper is None else lower <= truth <= upper


def trial(kind, rows, seed):
    """A dictionary from (table, name) to true or false; None or absent where there is no answer."""
    generator = np.random.default_rng([seed, rows])
    data = {name: values.tolist() for name, values in draw(kind, rows, generator).items()}
    outcomes = {}
    for part in (linear, logistic, basics):
        with suppress(RefusalError):
            for table, name, outcome in part(data, kind, seed):
                outcomes[table, name] = outcome
    new = {name: values[:1] for name, values in draw(kind, 5, generator).items()}
    fit = ask("regression/linear", data, "yxz", model="y ~ x + z", include=["fitted_model"])
    limits = call("predict", data=new, fitted_model=fit["fitted_model"])["predictions"]
    outcomes["coverage", "prediction"] = (
        limits["pi_lower"][0] <= new["y"][0] <= limits["pi_upper"][0]
    )
    return outcomes


def ask(path, data, used, **request):
    return call(path, data={name: data[name] for name in used}, **request)


def linear(data, kind, seed):
    def fit(path="regression/linear", **options):
        return ask(path, data, [*"yxz", "site"], model="y ~ x + z", **options)

    resamples = {"replicates": REPLICATES, "seed": seed}
    reply = fit(bootstrap=resamples)
    slope, block = reply["coefficients"][1], reply["bootstrap"]
    yield "coverage", "slope, classical", covers(slope, SLOPE)
    for errors in ("hc0", "hc3"):
        yield (
            "coverage",
            f"slope, {errors}",
            covers(fit(standard_errors=errors)["coefficients"][1], SLOPE),
        )
    clustered = fit(**CLUSTERED, bootstrap=resamples)
    yield "coverage", "slope, clustered", covers(clustered["coefficients"][1], SLOPE)
    for interval in ("bca", "percentile", "normal", "basic"):
        yield (
            "coverage",
            f"slope, case {interval}",
            covers(block["coefficients"][1][interval], SLOPE, ""),
        )
    yield "coverage", "slope, cluster bca", covers(clustered["bootstrap"]["coefficients"][1], SLOPE)
    wild = fit(**CLUSTERED, bootstrap=resamples | {"method": "wild"})["bootstrap"]
    yield "coverage", "slope, wild cluster bca", covers(wild["coefficients"][1], SLOPE)
    for method in ("wild", "residual", "parametric"):
        entry = fit(bootstrap=resamples | {"method": method})["bootstrap"]["coefficients"][1]
        yield "coverage", f"slope, {method} bca", covers(entry, SLOPE)
    robust = fit("regression/robust")
    yield "coverage", "slope, Huber", covers(robust["coefficients"][1], SLOPE)
    yield "verdicts", "Huber, `narrow_interval`", "narrow_interval" in warning_codes(robust)
    yield "coverage", "standardized slope", covers(slope, SLOPE / VARIANCE**0.5, "standardized_ci_")
    yield "coverage", "R² (90%)", covers(reply["fit"], 1 - 1 / VARIANCE, "r_squared_ci_")
    yield "coverage", "R², case bca", covers(block["r_squared"], 1 - 1 / VARIANCE)
    for name, check in reply["diagnostics"].items():
        yield "verdicts", f"linear {name}", check["verdict"] == "check"


def logistic(data, kind, seed):
    if kind not in ("normal", "clustered"):  # the events are the same in the others
        return

    def fit(**options):
        used = ["event", "positive", "z", "site"]
        return ask("regression/logistic", data, used, model="event ~ positive + z", **options)

    yield "coverage", "log odds, Firth", covers(fit(estimator="firth")["coefficients"][1], SLOPE)
    reply = fit(bootstrap={"replicates": REPLICATES, "seed": seed})
    yield "coverage", "log odds, profile", covers(reply["coefficients"][1], SLOPE)
    yield "coverage", "log odds, Wald", covers(fit(ci_method="wald")["coefficients"][1], SLOPE)
    yield "coverage", "log odds, clustered", covers(fit(**CLUSTERED)["coefficients"][1], SLOPE)
    yield "coverage", "log odds, case bca", covers(reply["bootstrap"]["coefficients"][1], SLOPE)
    yield "coverage", "AUC", covers(reply["classification"], measured(kind)["auc"], "auc_ci_")
    for name, check in reply["diagnostics"].items():
        yield "verdicts", f"logistic {name}", check["verdict"] == "check"


def basics(data, kind, seed):
    for method in ("pearson", "spearman", "kendall"):
        reply = ask("correlations", data, "xy", method=method)
        yield "coverage", method.capitalize(), covers(reply["pairs"][0], measured(kind)[method])
        if method == "pearson":
            yield (
                "verdicts",
                "Pearson, `narrow_interval`",
                "narrow_interval" in warning_codes(reply),
            )
    reply = ask("correlations", data, "xy", bootstrap={"replicates": REPLICATES, "seed": seed})
    yield (
        "coverage",
        "Pearson, case bca",
        covers(reply["bootstrap"]["pairs"][0], measured(kind)["pearson"]),
    )
    yield "coverage", "mean", covers(ask("describe", data, "y")["numeric"][0], 1)
    reply = ask("t-test", data, ["score", "arm"], outcome="score", group="arm")
    yield "coverage", "difference, Welch", covers(reply, 0.5)
    yield "coverage", "Cohen's d", covers(reply, 0.5, "d_ci_")
