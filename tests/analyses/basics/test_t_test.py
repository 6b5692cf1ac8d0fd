import numpy as np
import pytest

from tests.support import assert_close, call, dataset, reference, refusal, warning_codes

CARS = {"data": dataset("mtcars"), "outcome": "mpg", "group": "am"}
NUMBERS = ["estimate", "statistic", "df", "p_value", "cohens_d", "d_ci_lower", "hedges_g"]


@pytest.mark.parametrize(
    ("name", "request_"),
    [
        ("welch", CARS),
        ("student", {**CARS, "equal_variances": True, "null_value": -4}),
        ("paired", {"data": dataset("mtcars"), "outcome": "drat", "paired_with": "wt"}),
        ("one_sample", {"data": dataset("toothgrowth"), "outcome": "len", "null_value": 17}),
        ("one_sided", {**CARS, "alternative": "less", "confidence_level": 0.9}),
    ],
)
def test_matches_r(name, request_):
    reply = call("t-test", **request_)
    assert_close(reply, reference("basics")[name])
    assert warning_codes(reply) == ({"undefined"} if name == "one_sided" else set())


def test_summaries_give_what_their_data_would():
    whole = call("t-test", **CARS)
    groups = [{key: group[key] for key in ("mean", "sd", "n")} for group in whole["groups"]]
    reply = call("t-test", groups=groups)
    assert_close(reply, {"sample": None, **{key: whole[key] for key in NUMBERS}})


def test_the_contrast_follows_the_order_of_the_levels():
    variables = {"am": {"levels": [1, 0], "labels": ["manual", "automatic"]}}
    plain, turned = call("t-test", **CARS), call("t-test", **CARS, variables=variables)
    assert (plain["contrast"], turned["contrast"]) == ("0 - 1", "manual - automatic")
    assert_close(turned, {"estimate": -plain["estimate"], "d_ci_lower": -plain["d_ci_upper"]})


def test_a_large_offset_does_not_cancel():
    y, g = np.array([1.0, 2, 4, 3, 7, 9, 4]), ["a"] * 3 + ["b"] * 4
    plain, moved = (
        call("t-test", data={"y": v, "g": g}, outcome="y", group="g") for v in (y, y + 1e15)
    )
    assert_close(moved, {key: plain[key] for key in NUMBERS}, 1e-12)
    moved = call("t-test", data={"y": y + 1e15}, outcome="y", null_value=1e15)
    assert_close(moved["statistic"], call("t-test", data={"y": y}, outcome="y")["statistic"], 1e-12)


def test_an_enormous_effect_has_an_interval():
    reply = call("t-test", groups=[{"mean": 1e9, "sd": 1, "n": 3}])
    # With the mean as good as known, d's limits are those of 1/σ: χ² on 2 df is exponential.
    limits = 1e9 * np.sqrt(-np.log([0.975, 0.025]))
    assert_close([reply["d_ci_lower"], reply["d_ci_upper"]], limits)


def test_a_group_of_one_needs_the_pooled_variance():
    request = {"data": {"y": [1, 3, 8], "g": ["a", "a", "b"]}, "outcome": "y", "group": "g"}
    assert refusal("t-test", **request).code == "too_few_rows"
    reply = call("t-test", **request, equal_variances=True)
    assert_close(reply, {"statistic": -6 / np.sqrt(3), "df": 1, "hedges_g": None})


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({}, "invalid_request"),
        ({"outcome": "y"}, "invalid_request"),
        ({**CARS, "group": "cyl"}, "invalid_request"),
        ({**CARS, "paired_with": "wt"}, "invalid_request"),
        ({"data": {"y": [1]}, "groups": [{"mean": 0, "sd": 1, "n": 5}]}, "invalid_request"),
        ({**CARS, "group": "gears"}, "unknown_column"),
        ({"data": {"y": ["a", "b"]}, "outcome": "y"}, "outcome_not_numeric"),
        ({"data": {"y": [1, None]}, "outcome": "y"}, "too_few_rows"),
        ({"data": {"y": []}, "outcome": "y"}, "too_few_rows"),
        ({"data": {"y": [], "g": []}, "outcome": "y", "group": "g"}, "too_few_rows"),
        ({"data": {"y": [0.1] * 3}, "outcome": "y"}, "constant_outcome"),
        ({"groups": [{"mean": 1, "sd": 0, "n": 5}]}, "constant_outcome"),
        (
            {
                "data": {"y": [0.3, 0.4, 0.8], "z": [0.2, 0.3, 0.7]},
                "outcome": "y",
                "paired_with": "z",
            },
            "constant_outcome",
        ),
    ],
)
def test_refusals(request_, code):
    assert refusal("t-test", **request_).code == code
