"""Plans a study for 80% power, runs it many times, and counts how often its test rejects."""

import numpy as np

from tests.support import call


def t_test(n, generator):
    arm = np.arange(2 * n) % 2
    data = {"y": generator.normal(size=2 * n) + 0.6 * arm, "arm": arm}
    return call("t-test", data=data, outcome="y", group="arm", equal_variances=True)


def paired(n, generator):
    data = {"after": generator.normal(0.6, size=n), "before": np.zeros(n)}
    return call("t-test", data=data, outcome="after", paired_with="before")


def correlation(n, generator):
    x, noise = generator.normal(size=(2, n))
    return call("correlations", data={"x": x, "y": 0.4 * x + 0.84**0.5 * noise})["pairs"][0]


def anova(n, generator):
    group = np.arange(4 * n) % 4
    data = {"y": generator.normal(size=4 * n) + 0.35 * (-1) ** group, "group": group}
    return call("regression/linear", data=data, model="y ~ factor(group)")["fit"]


def regression(n, generator, fixed):
    x, z, w, noise = generator.normal(size=(4, n))
    x = (x - x.mean()) / x.std() if fixed else x
    data = {"y": 0.2**0.5 * x + noise, "x": x, "z": z, "w": w}
    return call("regression/linear", data=data, model="y ~ .")["fit"]


PREDICTORS = {"effect_size": 0.2, "predictors": 3}
STUDIES = {
    "t-test, d = 0.6": ("t-test", {"effect_size": 0.6}, t_test),
    "paired t-test, d = 0.6": ("t-test", {"effect_size": 0.6, "design": "paired"}, paired),
    "correlation, r = .4": ("correlation", {"effect_size": 0.4}, correlation),
    "ANOVA, 4 groups, f = 0.35": ("anova", {"effect_size": 0.35, "groups": 4}, anova),
    "regression, f² = 0.2, fixed predictors": (
        "regression",
        PREDICTORS,
        lambda *a: regression(*a, True),
    ),
    "regression, f² = 0.2, random predictors": (
        "regression",
        PREDICTORS,
        lambda *a: regression(*a, False),
    ),
}


def achieved(name, runs):
    """The planned n, its computed power, and the share of runs that were significant."""
    path, request, study = STUDIES[name]
    plan, generator = call(f"power/{path}", power=0.8, **request), np.random.default_rng(0)
    hits = sum(study(plan["n"], generator)["p_value"] < 0.05 for _ in range(runs))
    return plan["n"], plan["power"], hits / runs
