from math import log

import numpy as np
import pytest

from betahat.core.bayes.effect_size import EffectSize
from betahat.core.bayes.parameters import weigh_parameter
from tests.support import assert_close, call, dataset, reference, refusal, warning_codes

TEETH = dataset("toothgrowth")
GROUPS = {"data": TEETH, "outcome": "len", "group": "supp"}
PAIRS = {"data": {"oj": TEETH["len"][30:], "vc": TEETH["len"][:30]}, "outcome": "oj"}


def one_sample(mean, n, **options):
    return call("bayes/t-test", groups=[{"mean": mean, "sd": 1, "n": n}], **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("independent", GROUPS),
        ("paired", {**PAIRS, "paired_with": "vc", "prior_scale": 1}),
        ("one_sample", {"data": TEETH, "outcome": "len", "null_value": 20}),
        ("greater", {**GROUPS, "alternative": "greater"}),
        ("less", {**GROUPS, "alternative": "less"}),
    ],
)
def test_matches_r(name, options):
    reply, expected = call("bayes/t-test", **options), reference("bayes")["t_test"][name]
    assert reply["log_bf10"] == pytest.approx(expected["log_bf10"], abs=1e-5)
    assert_close(reply["posterior"], expected["posterior"], rtol=1e-7)


@pytest.mark.parametrize(("mean", "n"), [(0, 2), (0.3, 12), (-2, 300), (40, 3), (0.5, 10**9)])
def test_the_two_sides_average_to_the_whole_and_mirror_each_other(mean, n):
    whole = one_sample(mean, n)["log_bf10"]
    above, below = (one_sample(mean, n, alternative=side) for side in ("greater", "less"))
    assert np.logaddexp(above["log_bf10"], below["log_bf10"]) - log(2) == pytest.approx(whole)
    mirrored = one_sample(-mean, n, alternative="less")
    assert mirrored["log_bf10"] == pytest.approx(above["log_bf10"])
    assert mirrored["posterior"]["ci_upper"] == pytest.approx(-above["posterior"]["ci_lower"])
    assert below["posterior"]["ci_upper"] < 0 < above["posterior"]["ci_lower"]


def test_sensitivity_is_the_factor_at_other_scales():
    rows = one_sample(0.4, 30, prior_scale=1)["sensitivity"]
    assert (rows[0]["prior_scale"], rows[-1]["prior_scale"]) == (0.25, 4)
    for row in rows:
        assert_close(one_sample(0.4, 30, prior_scale=row["prior_scale"]), row)


@pytest.mark.parametrize(
    ("mean", "label"),
    [(0, "moderate_for_null"), (0.4, "anecdotal_for_alternative"), (1, "extreme_for_alternative")],
)
def test_evidence_label(mean, label):
    assert one_sample(mean, 30)["evidence"] == label


def test_overflow_keeps_the_logarithm():
    reply = one_sample(1, 10_000)
    assert reply["bf10"] is None
    assert reply["log_bf10"] > 3000
    assert warning_codes(reply) == {"undefined"}


@pytest.mark.parametrize("alternative", ["two_sided", "greater"])
def test_curves_give_the_savage_dickey_ratio(alternative):
    test = weigh_parameter(EffectSize(2.1, 19, 20), 0.7, alternative)
    curves = test.curves()
    ratio = np.interp(0, curves.x, curves.prior / curves.posterior)
    assert log(ratio) == pytest.approx(test.log_factor)


def test_refusals():
    assert refusal("bayes/t-test", **GROUPS, equal_variances=False).code == "invalid_request"
    assert refusal("bayes/t-test", **GROUPS, prior_scale=0).errors[0].pointer == "/prior_scale"
    absurd = [{"mean": 1e70, "sd": 1e-90, "n": 5}]
    assert refusal("bayes/t-test", groups=absurd).code == "constant_outcome"
