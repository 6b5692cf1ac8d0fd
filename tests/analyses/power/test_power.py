from itertools import product

import numpy as np
import pytest

from betahat.core.problems import RefusalError
from tests.support import assert_close, call, reference, refusal, warning_codes


def power(path, **request):
    return call(f"power/{path}", **request)


@pytest.mark.parametrize("name", reference("power"))
def test_matches_r(name):
    case = reference("power")[name]
    # R sums its noncentral F to 1e-9.
    assert_close(power(case["path"], **case["request"]), case["expected"], rtol=1e-8)


DESIGNS = [
    ("t-test", {}, 2),
    ("t-test", {"alternative": "greater", "ratio": 0.3}, 2),
    ("t-test", {"design": "one_sample"}, 2),
    ("t-test", {"design": "paired", "correlation": 0.9, "alternative": "greater"}, 2),
    ("correlation", {}, 3),
    ("correlation", {"alternative": "greater"}, 3),
    ("anova", {"groups": 3}, 2),
    ("anova", {"groups": 5000}, 2),
    ("regression", {"predictors": 1}, 3),
    ("regression", {"predictors": 30, "tested_predictors": 12}, 32),
]


def scenarios(path, least):
    """Effect, n, alpha and power: the corners of the whole range, then a spread within it."""
    rng = np.random.default_rng(least)
    largest = 0.9999 if path == "correlation" else 20
    yield from product((1e-4, largest), (least, 10**9), (1e-8, 0.5), [0.9])
    for _ in range(25):
        low, high = np.log([1e-4, 1, 1e-8]), np.log([largest, 10 ** rng.choice([1, 9]), 0.5])
        effect, n, alpha = np.exp(rng.uniform(low, high))
        yield effect, least - 1 + int(n), alpha, rng.uniform(alpha + 0.01, 0.999)


@pytest.mark.parametrize(("path", "design", "least"), DESIGNS)
def test_solved_n_is_the_smallest_that_reaches_the_power(path, design, least):
    for effect, _, alpha, wanted in scenarios(path, least):
        study = {"effect_size": effect, "alpha": alpha, **design}
        plan = power(path, power=wanted, **study)
        assert plan["power"] == power(path, n=plan["n"], **study)["power"] >= wanted
        if plan["n"] > least:
            assert power(path, n=plan["n"] - 1, **study)["power"] < wanted
        if "ratio" not in design:
            assert plan["n"] - 1.5 < plan["n_exact"] < plan["n"] + 0.5


@pytest.mark.parametrize(("path", "design", "least"), DESIGNS)
def test_solved_effect_gives_back_the_power(path, design, least):
    for _, n, alpha, wanted in scenarios(path, least):
        study = {"n": n, "alpha": alpha, **design}
        try:
            effect = power(path, power=wanted, **study)["effect_size"]
        except RefusalError as refused:
            # Only where the answer is closer to 1 than a float can tell.
            assert (refused.code, path, n) == ("no_solution", "correlation", 3)  # noqa: PT017
            assert alpha < 1e-3
        else:
            assert_close(power(path, effect_size=effect, **study)["power"], wanted, atol=1e-7)


@pytest.mark.parametrize(("path", "design", "least"), DESIGNS)
def test_power_rises_from_alpha_with_n_and_effect(path, design, least):
    for effect, n, alpha, _ in scenarios(path, least):
        plan = power(path, effect_size=effect, n=n, alpha=alpha, **design)
        grid = np.array([curve["power"] for curve in plan["curves"]], dtype=float)
        assert ((grid >= alpha * (1 - 1e-6)) & (grid <= 1)).all()
        assert np.diff(grid, axis=0).min() > -1e-11
        assert np.diff(grid, axis=1).min() > -1e-11


@pytest.mark.parametrize(("path", "design", "least"), DESIGNS)
def test_power_without_an_effect_is_alpha(path, design, least):
    for n, alpha in product((least, least + 1, 50, 10**9), (1e-6, 0.05, 0.5)):
        plan = power(path, effect_size=0, n=n, alpha=alpha, **design)
        assert_close(plan["power"], alpha, rtol=1e-8)
        assert len(plan["curves"]) == 1


def test_curves_hold_the_powers_of_their_own_points():
    plan = power("anova", groups=3, effect_size=0.4, power=0.8)
    assert_close([curve["effect_size"] for curve in plan["curves"]], [0.3, 0.4, 0.5])
    curve = plan["curves"][0]
    assert (curve["n"][0], curve["n"][-1]) == (2, 2 * plan["n"])
    alone = power("anova", groups=3, effect_size=0.3, n=curve["n"][7])
    assert_close(curve["power"][7], alone["power"])


def test_rounding_error_recruits_nobody():
    assert power("correlation", effect_size=0.3, n=10, attrition=0.9)["n_to_recruit"] == 100
    assert power("correlation", effect_size=0.3, n=10, attrition=0.15)["n_to_recruit"] == 12
    assert power("t-test", effect_size=0.3, n=50, ratio=1.1)["n_total"] == 105


def test_a_group_has_at_least_two():
    plan = power("t-test", effect_size=15, power=0.8, ratio=0.1)
    assert (plan["n"], plan["n_exact"], plan["n_total"]) == (2, 2, 4)
    assert warning_codes(plan) == {"minimum_n"}


@pytest.mark.parametrize(
    ("path", "request_", "reason"),
    [
        ("t-test", {"effect_size": 0, "power": 0.8}, "is zero"),
        ("t-test", {"effect_size": 0.4, "power": 0.8, "alternative": "less"}, "points away"),
        ("t-test", {"effect_size": 1e-300, "power": 0.8}, "so small"),
        ("t-test", {"n": 20, "power": 0.05}, "the power is alpha"),
        ("correlation", {"n": 2, "power": 0.8}, "no degrees of freedom"),
        ("correlation", {"n": 3, "power": 0.99, "alpha": 1e-9}, "perfect"),
        ("regression", {"predictors": 5, "n": 6, "effect_size": 1}, "7 or more"),
    ],
)
def test_what_has_no_answer_says_why(path, request_, reason):
    problem = refusal(f"power/{path}", **request_)
    assert problem.code == "no_solution"
    assert reason in problem.detail


@pytest.mark.parametrize(
    ("path", "request_", "named"),
    [
        ("t-test", {}, "exactly two"),
        ("t-test", {"effect_size": 1, "power": 0.8}, "exactly two"),
        ("t-test", {"effect_size": 1, "correlation": 0.5}, "paired"),
        ("t-test", {"effect_size": 1, "design": "paired", "ratio": 2}, "independent"),
        ("anova", {"groups": 3, "effect_size": 1, "eta_squared": 0.5}, "not both"),
        ("regression", {"predictors": 3, "tested_predictors": 4, "power": 0.8}, "cannot exceed"),
        ("regression", {"predictors": 3, "tested_predictors": 1, "r_squared": 0.3}, "delta_r"),
        ("regression", {"predictors": 3, "r_squared": 0.3, "delta_r_squared": 0.1}, "tested_"),
        ("regression", {"predictors": 3, "r_squared": 0.1, "delta_r_squared": 0.3}, "exceed"),
        ("regression", {"predictors": 3, "power": 0.8, "delta_r_squared": 0.3}, "needs r_squared"),
    ],
)
def test_contradictory_requests_are_refused(path, request_, named):
    problem = refusal(f"power/{path}", n=30, **request_)
    assert problem.code == "invalid_request"
    assert named in problem.detail
