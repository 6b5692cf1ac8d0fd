from functools import cache
from math import log, sqrt

import numpy as np
import pytest
from scipy import stats

from tests.support import assert_close, call, dataset, pluck, reference, refusal, warning_codes

CARS = dataset("mtcars")


def fitted(model, data=CARS, family="linear", **options):
    options |= {"data": data, "model": model, "include": ["fitted_model"]}
    return call(f"regression/{family}", **options)


@cache
def cars():
    return fitted("mpg ~ drat + qsec + am + gear + wt")


def weigh(*hypotheses, fit=None, **options):
    model = (fit or cars())["fitted_model"]
    return call("bayes/hypotheses", fitted_model=model, hypotheses=hypotheses, **options)


def assert_matches_r(reply, name):
    assert_close(reply["hypotheses"], reference("bayes")["hypotheses"][name], rtol=1e-4)


def test_orders_and_equalities():
    reply = weigh(
        "am > qsec > 0",
        "am > qsec > drat > 0",
        "0 < gear < drat < qsec < am",
        "qsec > drat > 0 & am = 2*qsec",
        "drat = gear = 0",
        prior_probabilities=[0.4, 0.3, 0.1, 0.1, 0.1],
    )
    assert_matches_r(reply, "orders")
    weights = np.array([4, 3, 1, 1, 1]) * pluck(reply["hypotheses"], "bf_unconstrained")
    assert_close(pluck(reply["hypotheses"], "posterior_probability"), weights / weights.sum())


def test_a_range_counts_twice_and_centres_the_prior():
    reply = weigh("0.5 < qsec < 1.5 & am > 0", "qsec = 1", fraction=2)
    assert_matches_r(reply, "range")
    assert reply["constraint_rank"] == 3


def test_dependent_inequalities():
    assert_matches_r(weigh("drat < am > gear & drat < qsec > gear"), "dependent")


def test_a_logistic_model():
    fit = fitted("low ~ smoke + ht + ui", dataset("birthwt"), "logistic")
    assert_matches_r(weigh("ht > ui > smoke", fit=fit), "logistic")


def test_one_coefficient_has_closed_forms_under_robust_errors():
    fit = fitted("mpg ~ wt", standard_errors="hc3")
    z = fit["coefficients"][0]["statistic"]
    above, equal = weigh("(Intercept) > 0", "(Intercept) = 0", fit=fit)["hypotheses"]
    assert (above["fit"], above["complexity"]) == (1, 0.5)
    assert above["log_bf_complement"] == pytest.approx(-stats.norm.logsf(z))
    assert equal["log_bf_unconstrained"] == pytest.approx(log(sqrt(32)) - z**2 / 2)


def test_evidence_past_the_range_of_a_float_keeps_its_logarithm():
    fit = fitted("y ~ wt + hp", {**CARS, "y": np.array(CARS["wt"]) + 1e-6 * np.array(CARS["mpg"])})
    reply = weigh("wt > hp", "wt < hp", fit=fit)
    right, wrong = reply["hypotheses"]
    assert (right["bf_complement"], wrong["bf_complement"]) == (None, 0)
    assert right["log_bf_complement"] == pytest.approx(-wrong["log_bf_complement"])
    assert pluck(reply["hypotheses"], "posterior_probability") == [1, 0]
    assert warning_codes(reply) == {"undefined"}


@pytest.mark.parametrize(
    ("plain", "padded"),
    [
        ("am > qsec > 0", "am > qsec > 0 & am > 0 & 3*qsec > 0"),
        ("am = qsec = drat", "am = qsec = drat & drat = am"),
        ("am = qsec & am > 0", "qsec > 0 & am = qsec & am > 0"),
        ("1e9 < am < 1e9 + 1", "am/10 > 1e8 & 3e9 + 3 > 3*am"),
    ],
)
def test_restating_a_hypothesis_changes_nothing(plain, padded):
    expected = weigh(plain)["hypotheses"][0]
    del expected["hypothesis"]
    assert_close(weigh(padded)["hypotheses"][0], expected, rtol=1e-5)


def test_ranges_of_very_different_widths():
    both = weigh("-1e-6 < am < 1e-6 & -1e9 < qsec < 1e9")["hypotheses"][0]
    assert both["fit"] == pytest.approx(2e-6 * weigh("am = 0")["hypotheses"][0]["fit"])


def test_units_change_no_factor():
    fit = fitted(cars()["model"], {**CARS, "qsec": np.multiply(CARS["qsec"], 1e15)})
    rescaled = weigh("am > 1e15*qsec > 0", "am = 1e15*qsec", fit=fit)
    expected = pluck(weigh("am > qsec > 0", "am = qsec")["hypotheses"], "bf_complement")
    assert_close(pluck(rescaled["hypotheses"], "bf_complement"), expected)


def test_sensitivity_is_the_factor_at_other_fractions():
    hypotheses = ("am > 0", "am = 0", "-1 < am < 1")
    rows = weigh(*hypotheses)["sensitivity"]
    assert len(rows) == 27
    for row in rows[::4]:
        others = weigh(*hypotheses, fraction=row["fraction"])["hypotheses"]
        other = others[hypotheses.index(row["hypothesis"])]
        assert row["bf10"] == pytest.approx(other["bf_unconstrained"])


def test_what_the_model_cannot_estimate_is_null():
    fit = fitted("mpg ~ wt + hp + I(2 * hp)")
    reply = weigh("hp > 0", "wt < 0", fit=fit)
    unknown, known = reply["hypotheses"]
    assert (unknown["fit"], unknown["bf_complement"], unknown["evidence"]) == (None, None, None)
    assert known["bf_unconstrained"] == pytest.approx(2)
    assert pluck(reply["hypotheses"], "posterior_probability") == [None, None]
    assert "undefined" in warning_codes(reply)


@pytest.mark.parametrize(
    "hypothesis",
    [
        "am > 0 & am < 0",
        "am > 2 & am < 1",
        "am = 0 & am = 1",
        "am = qsec & am > qsec",
        "am > qsec > drat > am",
        "am > 0 & qsec > 0 & am + qsec = 0",
        "am > 1 & qsec > 1 & am + qsec < 1",
    ],
)
def test_contradictions_are_named(hypothesis):
    model = cars()["fitted_model"]
    problem = refusal("bayes/hypotheses", fitted_model=model, hypotheses=["wt < 0", hypothesis])
    assert (problem.code, problem.errors[0].pointer) == ("invalid_request", "/hypotheses/1")
    assert "contradict" in problem.detail


@pytest.mark.parametrize(
    "hypotheses",
    [["am = 0", "am = 1"], ["am > 0 & am > 1"], ["0 < am < 1", "am = 0"], ["am = 0", "am = 1e-20"]],
)
def test_hypotheses_need_a_common_boundary(hypotheses):
    model = cars()["fitted_model"]
    problem = refusal("bayes/hypotheses", fitted_model=model, hypotheses=hypotheses)
    assert (problem.code, problem.errors[0].pointer) == ("invalid_request", "/hypotheses")


@pytest.mark.parametrize(
    ("hypothesis", "code"),
    [("-1e-20 < am < 1e-20", "invalid_request"), ("&".join(["am > 0"] * 101), "too_much_work")],
    ids=["narrow", "long"],
)
def test_what_cannot_be_integrated_is_refused(hypothesis, code):
    model = cars()["fitted_model"]
    problem = refusal("bayes/hypotheses", fitted_model=model, hypotheses=[hypothesis])
    assert (problem.code, problem.errors[0].pointer) == (code, "/hypotheses/0")


def test_an_unknown_name_is_placed():
    model = cars()["fitted_model"]
    problem = refusal("bayes/hypotheses", fitted_model=model, hypotheses=["am > qsek"])
    assert (problem.errors[0].pointer, problem.errors[0].position) == ("/hypotheses/0", 5)
    assert "Did you mean 'qsec'?" in problem.detail
