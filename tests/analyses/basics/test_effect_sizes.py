from math import exp, pi, sqrt

import pytest

from tests.support import assert_close, call, refusal, warning_codes

#: One effect, worked out by hand from the 3-4-5 triangle.
EFFECT = {
    "d": 1.5,
    "r": 0.6,
    "eta_squared": 0.36,
    "r_squared": 0.36,
    "f": 0.75,
    "f2": 0.5625,
    "log_odds": sqrt(3) * pi / 2,
    "odds_ratio": exp(sqrt(3) * pi / 2),
}


@pytest.mark.parametrize("measure", EFFECT)
def test_any_measure_gives_all_the_others(measure):
    reply = call("effect-sizes", **{measure: EFFECT[measure]})
    assert_close(reply, {**EFFECT, "percent_change": 100 * (EFFECT["odds_ratio"] - 1)}, 1e-14)
    assert reply[measure] == EFFECT[measure]


def test_signs_carry_over():
    reply = call("effect-sizes", means=[10, 13], pooled_sd=2)
    assert_close(reply, {"d": -1.5, "r": -0.6, "f": 0.75, "odds_ratio": 1 / EFFECT["odds_ratio"]})


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ({"d": -0.19}, "negligible"),
        ({"means": [0.7, 0.2], "pooled_sd": 1}, "medium"),
        ({"r": 0.1}, "small"),
        ({"r": -0.45}, "medium"),
        ({"eta_squared": 0.14}, "large"),
        ({"f": 0.25}, "medium"),
    ],
)
def test_each_measure_is_judged_by_its_own_benchmarks(request_, word):
    assert call("effect-sizes", **request_)["magnitude"] == word


def test_an_infinite_measure_is_null():
    reply = call("effect-sizes", r=1)
    assert_close(reply, {"d": None, "odds_ratio": None, "r_squared": 1, "magnitude": "large"})
    assert warning_codes(reply) == {"undefined"}


@pytest.mark.parametrize("request_", [{}, {"d": 1, "r": 0.5}, {"means": [1, 2]}, {"odds_ratio": 0}])
def test_exactly_one_valid_measure(request_):
    assert refusal("effect-sizes", **request_).code == "invalid_request"
