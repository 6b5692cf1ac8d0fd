"""Row order, units, coding and the scale of the weights must not change a conclusion."""

import numpy as np
import pytest

from tests.support import assert_close, call, dataset, pluck

CODINGS = [
    "effect",
    "helmert",
    "reverse_helmert",
    "successive",
    "polynomial",
    {"contrasts": {"first": [3, -1, -1, -1]}},
    {"codes": {"up": [0, 1, 2, 3]}},
]
REQUESTS = [
    ("linear", {}),
    ("linear", {"weights": "w", "standard_errors": "hc3", "sum_of_squares": 3}),
    ("linear", {"standard_errors": {"cluster": "site"}, "sum_of_squares": 1}),
    ("logistic", {}),
    ("logistic", {"estimator": "firth"}),
]


def sample(seed, family="linear", rows=160):
    generator = np.random.default_rng(seed)
    x, z = generator.gamma(4, size=(2, rows))
    g = generator.integers(4, size=rows)
    y = 0.3 * x - 0.2 * z + 0.2 * g + generator.logistic(size=rows)
    return {
        "y": y if family == "linear" else y > 0.7,
        "x": x,
        "z": z,
        "g": np.array(list("abcd"))[g],
        "w": generator.uniform(0.2, 3, rows),
        "site": generator.integers(30, size=rows),
    }


def fit(family, data, model="y ~ x * g + z", **options):
    return call(f"regression/{family}", data=data, model=model, **options)


def conclusions(reply):
    tests = {k: v["p_value"] for k, v in reply["diagnostics"].items() if "p_value" in v}
    tests.pop("independence", None)  # which is about the order of the rows
    return [pluck(reply["terms"], "p_value"), reply["fit"]["p_value"], tests]


@pytest.mark.parametrize(("family", "options"), REQUESTS)
@pytest.mark.parametrize("seed", range(3))
def test_row_order(family, options, seed):
    data = sample(seed, family)
    order = np.random.default_rng(seed).permutation(160)
    plain = fit(family, data, **options)
    shuffled = fit(family, {name: values[order] for name, values in data.items()}, **options)
    assert_close(conclusions(shuffled), conclusions(plain), rtol=1e-6)
    assert_close(shuffled["coefficients"], plain["coefficients"], rtol=1e-6)


@pytest.mark.parametrize(("family", "options"), REQUESTS)
@pytest.mark.parametrize("unit", [1e-30, 1e12])
def test_units(family, options, unit):
    data = sample(4, family)
    scaled = data | {"x": data["x"] * unit, "z": data["z"] / unit, "w": data["w"] * unit}
    if family == "linear":
        scaled["y"] = data["y"] * unit
    plain, other = fit(family, data, **options), fit(family, scaled, **options)
    assert_close(conclusions(other), conclusions(plain), rtol=1e-6)
    for field in ("p_value", "standardized") if family == "linear" else ("p_value",):
        assert_close(pluck(other["coefficients"], field), pluck(plain["coefficients"], field), 1e-6)


@pytest.mark.parametrize(("family", "options"), REQUESTS)
@pytest.mark.parametrize("coding", CODINGS)
def test_coding(family, options, coding):
    data = sample(5, family)
    coded = fit(family, data, variables={"g": {"coding": coding}}, **options)
    assert_close(conclusions(coded), conclusions(fit(family, data, **options)), rtol=1e-6)


@pytest.mark.parametrize("coding", ["treatment", *CODINGS])
def test_each_coefficient_estimates_the_weighted_means_that_codings_states(coding):
    data = sample(6)
    reply = fit("linear", data, "y ~ g", variables={"g": {"coding": coding, "reference": "c"}})
    means = [data["y"][data["g"] == level].mean() for level in "abcd"]
    estimates = reply["codings"][0]["estimates"]
    assert pluck(reply["coefficients"], "term")[1:] == [f"g[{name}]" for name in estimates]
    expected = np.array(list(estimates.values())) @ means
    assert_close(pluck(reply["coefficients"], "estimate")[1:], expected)


@pytest.mark.parametrize(
    ("coding", "name", "weights"),
    [
        ("treatment", "b", [-1, 1, 0, 0]),
        ("effect", "b", [-1 / 4, 3 / 4, -1 / 4, -1 / 4]),
        ("helmert", "b vs later", [0, 1, -1 / 2, -1 / 2]),
        ("reverse_helmert", "c vs earlier", [-1 / 2, -1 / 2, 1, 0]),
        ("successive", "c vs b", [0, -1, 1, 0]),
        ("polynomial", "quadratic", [1 / 2, -1 / 2, -1 / 2, 1 / 2]),
        ({"contrasts": {"first": [3, -1, -1, -1]}}, "first", [3, -1, -1, -1]),
    ],
)
def test_codings_estimate_what_their_names_say(coding, name, weights):
    reply = fit("linear", sample(6), "y ~ g", variables={"g": {"coding": coding}})
    assert_close(reply["codings"][0]["estimates"][name], weights)


def test_the_other_event_only_flips_signs():
    data = sample(7, "logistic")
    yes, no = (fit("logistic", data, event=event) for event in (True, False))
    assert_close(conclusions(no)[:2], conclusions(yes)[:2], rtol=1e-7)
    flipped = [-value for value in pluck(no["coefficients"], "ci_upper")]
    assert_close(flipped, pluck(yes["coefficients"], "ci_lower"), rtol=1e-6)
    assert no["classification"]["auc"] == pytest.approx(yes["classification"]["auc"])


def test_type_three_tests_ignore_the_coding_without_an_intercept_too():
    request = {"data": dataset("mtcars"), "model": "mpg ~ 0 + cyl + am", "sum_of_squares": 3}
    plain, summed = (
        call("regression/linear", **request, variables={n: {"coding": kind} for n in ("cyl", "am")})
        for kind in ("treatment", "effect")
    )
    assert_close(pluck(plain["terms"], "sum_sq"), pluck(summed["terms"], "sum_sq"))
