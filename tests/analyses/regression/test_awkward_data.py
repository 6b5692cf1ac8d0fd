"""Tiny, tied and degenerate data get an answer or a refusal, and every null has its reason."""

import numpy as np
import pytest

from betahat.core.problems import RefusalError
from tests.support import call, warning_codes

MODELS = (
    *("1", "x", "0 + x", "0 + g", "x + z", "x * g", "g * h", "g:h", "x:z", "0 + x:g + h"),
    *("poly(x, 2)", "ns(x, 2) + h", "x + I(x^2) + z", "scale(x) * z", "factor(z) + x"),
)
REASONS = {"undefined", "aliased", "perfect_fit", "bca_undefined"}
#: Fields that are null for a reason that the contract itself gives.
BY_DESIGN = {
    *("text", "plots", "r_code", "fitted_model", "bootstrap", "weights", "strata", "cluster"),
    *("inputs", "parts", "df", "seed", "model_term", "cases", "covariance"),
}


def random_request(generator):
    def pick(options):
        return options[generator.integers(len(options))]

    rows = pick([2, 3, 4, 5, 7, 10, 16, 30, 60])

    def numbers():
        noise, whole = generator.normal(size=rows), generator.integers(3, size=rows)
        lone = (np.arange(rows) == 0) * 1.0
        return pick([noise, noise, whole, 1.7e9 + whole, 1e-40 * noise, noise + 1e9 * lone, lone])

    data = {"x": numbers(), "z": numbers(), "w": 10 ** generator.uniform(-3, 3, rows)}
    data |= {name: generator.choice(list(pick(["ab", "abc", "aaaab"])), rows) for name in "ghc"}
    family = pick(["linear", "linear", "logistic", "logistic", "robust"])
    request = {"model": f"y ~ {pick(MODELS)}", "include": ["cases", "covariance"]}
    if family == "logistic":
        data["y"] = generator.integers(2, size=rows)
        request["estimator"] = pick(["ml", "firth"])
    else:
        data["y"] = pick([numbers(), numbers(), 2 * data["x"] + 1])
        request["weights"] = pick([None, "w"])
    if family == "robust":
        return "regression/robust", request | {"data": data, "loss": pick(["huber", "bisquare"])}
    request["standard_errors"] = pick(["classical", "classical", "hc1", "hc3", {"cluster": "c"}])
    methods = ["case", "parametric", *(["wild", "residual"] * (family == "linear"))]
    request["bootstrap"] = pick([None, {"method": pick(methods), "replicates": 30, "seed": 1}])
    if family == "linear":
        request["sum_of_squares"] = pick([1, 2, 3])
    path = pick(["", "", "", "/compare", "/stepwise", "/cross-validate", "/outliers"])
    if path == "/compare":
        request["models"] = [request.pop("model"), f"y ~ {pick(MODELS)}"]
    if path == "/stepwise":
        request |= {"direction": pick(["both", "forward"]), "criterion": pick(["aic", "p_value"])}
    if path == "/cross-validate":
        request |= {"folds": pick([2, "loo", {"column": "h"}]), "seed": 1}
    return f"regression/{family}{path}", request | {"data": data}


def unexplained(value, at=""):
    """The nulls with no warning in their own fit, and no verdict that stands for one."""
    if isinstance(value, list):
        return [place for item in value for place in unexplained(item, at)]
    if not isinstance(value, dict):
        return [at] if value is None else []
    if "warnings" in value and warning_codes(value) & REASONS:
        return []
    if value.get("verdict") == "not_assessed" or value.get("term") == "(Intercept)":
        return []
    fields = (name for name in value if name not in BY_DESIGN)
    return [place for name in fields for place in unexplained(value[name], f"{at}/{name}")]


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_an_answer_or_a_refusal(first_seed):
    answered = 0
    for seed in range(first_seed, first_seed + 100):
        path, request = random_request(np.random.default_rng(seed))
        try:
            reply = call(path, **request)
        except RefusalError:
            continue
        answered += 1
        assert unexplained(reply) == [], (seed, path)
    assert answered > 30
