from math import log

import numpy as np
import pytest
from scipy.linalg import hadamard

from betahat.core.bayes import subsets
from tests.support import assert_close, call, dataset, pluck, reference, refusal, warning_codes

CARS = dataset("mtcars")
BIRTHS = {"data": dataset("birthwt"), "variables": {"race": {"type": "categorical"}}}
MANY = "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am"
CASES = {
    "few": {"data": CARS, "model": "mpg ~ hp + wt + qsec"},
    "many": {"data": CARS, "model": MANY},
    "short": {
        "data": {name: values[:10] for name, values in CARS.items()},
        "model": "qsec ~ drat + wt + am + gear + carb + mpg",
        "prior_scale": 0.2,
    },
    "factors": {
        **BIRTHS,
        "model": "bwt ~ race * smoke + lwt * smoke",
        "prior_scale": 0.5,
        "model_prior": "beta_binomial",
    },
    "kept": {
        **BIRTHS,
        "model": "bwt ~ age + race + lwt + ui",
        "model_prior": "beta_binomial",
        "keep": ["race", "lwt"],
    },
}


def weigh(model, data=CARS, **options):
    return call("bayes/regression", data=data, model=model, **options)


def factors(reply):
    return {" + ".join(model["terms"]): model["log_bf10"] for model in reply["models"]}


def assert_averages_close(actual, expected):
    for found, exact in zip(actual, expected, strict=True):
        assert_close(found, {key: exact[key] for key in ("mean", "sd")}, rtol=1e-6)
        assert_close(found, exact, rtol=0, atol=0.002 * exact["sd"])


@pytest.mark.parametrize("name", CASES)
def test_matches_r_model_by_model(name):
    reply, expected = weigh(**CASES[name]), reference("bayes")["regression"][name]
    assert_close(reply["models"], expected["models"], rtol=1e-6, atol=1e-7)
    assert_close(reply["inclusion"], expected["inclusion"], rtol=1e-6, atol=1e-7)
    assert_close(reply["coefficients"], expected["coefficients"], rtol=1e-7)
    assert_averages_close(reply["averaged_coefficients"], expected["averaged_coefficients"])


def test_matches_regression_bf_and_its_sampler():
    reply = weigh("mpg ~ hp + drat + wt + qsec")
    assert_close(factors(reply), {"": 0, **reference("bayes")["regression_bf"]}, atol=1e-6)
    for found, sampled in zip(
        reply["coefficients"][1:], reference("bayes")["sampled"], strict=True
    ):
        assert_close(found, sampled, rtol=0, atol=0.02 * sampled["sd"])


def test_small_batches_give_the_same_answer(monkeypatch):
    monkeypatch.setattr(subsets, "_BATCH", 2000)
    reply, expected = weigh(MANY), reference("bayes")["regression"]["many"]
    assert_close(reply["models"], expected["models"], rtol=1e-6)
    assert_averages_close(reply["averaged_coefficients"], expected["averaged_coefficients"])


@pytest.mark.parametrize("copies", [250, 250_000])
def test_r_squared_near_one_keeps_the_factor_accurate(copies):
    """Orthogonal columns make R²/(1 - R²) exactly 30000² + 10000² = 1e9."""
    _, x, z, noise = np.tile(hadamard(4), copies)
    data = {"x": x + 7, "z": z + x, "y": 30_000 * x + 10_000 * z + noise}
    exact = {tuple(case): value for *case, value in reference("bayes_precise")["regression"]}
    found = weigh("y ~ x + z", data, prior_scale=0.5)["models"][0]
    assert found["log_bf10"] == pytest.approx(exact[1e9, 4 * copies, 2, 0.5], abs=1e-6)
    assert found["bf10"] is None


def test_units_row_order_and_coding_change_no_factor():
    births = {name: np.array(values)[::-1] for name, values in BIRTHS["data"].items()}
    births |= {"lwt": births["lwt"] * 1e-30, "smoke": births["smoke"] + 100}
    births["bwt"] = births["bwt"] + 1e9
    changed = {"data": births, "variables": {"race": {"coding": "helmert"}}}
    assert_close(factors(weigh(**CASES["factors"] | changed)), factors(weigh(**CASES["factors"])))


def test_sensitivity_is_the_best_model_at_other_scales():
    reply = weigh("mpg ~ hp + wt + drat")
    assert len(reply["sensitivity"]) == 9
    for row in reply["sensitivity"]:
        other = factors(weigh("mpg ~ hp + wt + drat", prior_scale=row["prior_scale"]))
        assert row["terms"] == reply["models"][0]["terms"]
        assert row["log_bf10"] == pytest.approx(other["hp + wt"])


def test_keeping_an_interaction_keeps_its_parts():
    reply = weigh("mpg ~ qsec + wt * hp", keep=["hp:wt"])
    assert set(factors(reply)) == {"wt + hp + wt:hp", "qsec + wt + hp + wt:hp"}
    assert reply["keep"] == ["wt", "hp", "wt:hp"]
    assert pluck(reply["inclusion"], "log_bf10")[1:] == [None] * 3
    assert "undefined" in warning_codes(reply)


def test_an_aliased_column_still_counts_where_it_is_not_aliased():
    data = {**CARS, "total": np.add(CARS["wt"], CARS["drat"]), "flat": [0.1] * 32}
    reply = weigh("mpg ~ wt + drat + total + flat", data)
    found = factors(reply)
    assert found["total"] == pytest.approx(factors(weigh("mpg ~ total", data))["total"])
    assert found["wt + drat + total + flat"] == pytest.approx(found["drat + total"])
    assert found["flat"] == 0
    assert pluck(reply["coefficients"], "mean")[3:] == [None, None]
    assert pluck(reply["warnings"], "terms") == [["total", "flat"]]


def test_a_perfect_fit_takes_all_the_probability():
    reply = weigh("y ~ hp + wt", {**CARS, "y": 0.3 * np.array(CARS["wt"]) + 1})
    assert_close(reply["models"][0], {"terms": ["wt"], "log_bf10": None, "r_squared": 1})
    assert_close(pluck(reply["inclusion"], "posterior_probability"), [0, 1], atol=1e-9)
    assert_close(pluck(reply["coefficients"], "mean"), [1, 0, 0.3], atol=1e-12)
    assert pluck(reply["coefficients"], "sd") == [None] * 3
    assert "perfect_fit" in warning_codes(reply)


def test_three_rows_leave_no_posterior_sd():
    reply = weigh("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 2]})
    assert reply["coefficients"][1]["sd"] is None
    assert reply["coefficients"][1]["ci_lower"] < 0 < reply["coefficients"][1]["ci_upper"]
    assert "undefined" in warning_codes(reply)


def test_the_intercept_alone_has_the_t_interval():
    reply = weigh("mpg ~ 1")
    classical = call("t-test", data=CARS, outcome="mpg")
    assert_close(reply["coefficients"], [{key: classical[key] for key in ("ci_lower", "ci_upper")}])
    assert (factors(reply), reply["sensitivity"]) == ({"": 0}, [])


def test_only_free_terms_count_toward_the_limit():
    names = [f"x{index}" for index in range(24)]
    data = dict(zip(["y", *names], np.random.default_rng(1).normal(size=(25, 60)), strict=True))
    assert refusal("bayes/regression", data=data, model="y ~ .").code == "too_much_work"
    reply = weigh("y ~ .", data, keep=names[3:])
    assert reply["model_count"] == 8
    assert log(reply["models"][0]["prior_probability"]) == pytest.approx(-log(8))


@pytest.mark.parametrize(
    ("options", "code", "pointer"),
    [
        ({"model": "mpg ~ 0 + wt"}, "invalid_formula", "/model"),
        ({"model": "mpg ~ wt", "keep": ["hp"]}, "invalid_request", "/keep/0"),
        ({"model": "mpg ~ wt", "top": 0}, "invalid_request", "/top"),
        ({"model": "mpg ~ (wt + hp + am + vs + cyl)^5"}, "too_much_work", "/model"),
    ],
)
def test_refusals(options, code, pointer):
    problem = refusal("bayes/regression", data=CARS, **options)
    assert (problem.code, problem.errors[0].pointer) == (code, pointer)


@pytest.mark.parametrize(
    ("y", "code"),
    [
        ([2, 2, 2], "constant_outcome"),
        ([1, 2, None], "too_few_rows"),
        (["a", "b", "a"], "outcome_not_numeric"),
    ],
)
def test_unusable_outcomes(y, code):
    assert refusal("bayes/regression", data={"x": [1, 2, 4], "y": y}, model="y ~ x").code == code
