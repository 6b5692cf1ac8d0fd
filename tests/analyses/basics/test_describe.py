from statistics import variance

import numpy as np
import pytest

from tests.support import assert_close, call, dataset, pluck, reference, refusal, warning_codes


def describe(values, **request):
    return call("describe", data={"x": values}, **request)["numeric"][0]


def test_matches_r():
    reply = call("describe", data=dataset("airquality"), columns=["Ozone", "Wind"])
    assert_close(reply["numeric"], reference("basics")["describe"])
    assert (reply["sample"]["n_dropped"], reply["warnings"]) == (0, [])


def test_groups_match_r():
    reply = call("describe", data=dataset("airquality"), columns=["Ozone"], by=["Month"])
    assert_close(reply["numeric"], reference("basics")["describe_by"])
    assert pluck(reply["numeric"], "group") == [{"Month": month} for month in "56789"]


def test_each_group_is_described_as_it_would_be_alone():
    rng = np.random.default_rng(1)
    a, b = rng.choice(["p", "q", "r"], 150), rng.integers(0, 20, 150)
    x = np.where(rng.random(150) < 0.3, None, rng.integers(0, 4, 150) ** 3)
    entries = call("describe", data={"x": x, "a": a, "b": b}, by=["a", "b"])["numeric"]
    keys = [(entry["group"]["a"], int(entry["group"]["b"])) for entry in entries]
    assert keys == sorted(set(zip(a, b, strict=True)))
    assert {0, 1, 2, 3, 4} <= set(pluck(entries, "n"))
    for entry, (first, second) in zip(entries, keys, strict=True):
        others = np.flatnonzero((a != first) | (b != second))
        alone = describe(x, exclude_rows=others)
        assert_close(entry, {**alone, "group": entry["group"]}, atol=1e-12)


def test_categories_keep_their_empty_levels_and_a_missing_group_is_dropped():
    data = {"c": ["lo", "hi", None, "lo", "hi", None], "g": ["a", "a", "a", "a", None, "b"]}
    reply = call("describe", data=data, by=["g"], variables={"c": {"levels": ["lo", "mid", "hi"]}})
    first, second = reply["categorical"]
    assert (first["n"], first["missing"], second["n"], second["missing"]) == (3, 1, 0, 1)
    assert [tuple(level.values()) for level in first["levels"]] == [
        ("lo", 2, 2 / 3),
        ("mid", 0, 0),
        ("hi", 1, 1 / 3),
    ]
    assert pluck(second["levels"], "proportion") == [None] * 3
    assert reply["sample"]["dropped_rows"] == [4]
    assert warning_codes(reply) == {"rows_dropped", "undefined"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, None], {"n": 0, "mean": None, "min": None, "modes": []}),
        ([4], {"mean": 4, "q1": 4, "sd": None, "ci_lower": None, "modes": [4]}),
        ([1, 2], {"variance": 0.5, "skewness": None, "modes": []}),
        ([1, 2, 3], {"skewness": 0, "kurtosis": None}),
        ([0.1] * 7, {"mean": 0.1, "variance": 0, "skewness": None, "outlier_rows": []}),
    ],
)
def test_what_is_undefined_is_null_with_a_warning(values, expected):
    reply = call("describe", data={"x": values})
    assert_close(reply["numeric"][0], expected, rtol=0)
    assert [(w["code"], w["columns"]) for w in reply["warnings"]] == [("undefined", ["x"])]


@pytest.mark.parametrize(("offset", "unit"), [(2.0**50, 1), (0, 1e60), (0, 1e-60)])
def test_shape_does_not_depend_on_units(offset, unit):
    x = np.array([1.0, 2, 2, 3, 7, 19, 40])
    plain, moved = describe(x), describe(offset + x * unit)
    assert_close(
        moved, {key: plain[key] for key in ("skewness", "kurtosis", "outlier_rows")}, 1e-13
    )
    assert_close(moved["variance"], variance(x.tolist()) * unit**2, 1e-14)


def test_a_range_reports_rows_as_they_stand_in_the_request():
    request = {"variables": {"x": {"range": [1, 5], "missing": [-99]}}, "exclude_rows": [0]}
    reply = call("describe", data={"x": [9, 1, -99, 5, 55, 0]}, **request)
    assert_close(reply["numeric"][0], {"out_of_range_rows": [4, 5], "n": 4, "max": 55})
    assert "out_of_range" in warning_codes(reply)


def test_a_range_of_dates():
    days = ["2020-01-01", "1970-01-11", "2021-06-01"]
    entry = describe(days, variables={"x": {"range": ["2000-01-01", "2021-06-01"]}})
    assert_close(entry, {"type": "date", "min": 10, "out_of_range_rows": [1]})


@pytest.mark.parametrize(
    ("request_", "code", "pointer"),
    [
        ({"data": {"x": []}}, "too_few_rows", "/data"),
        ({"data": {"x": [1], "g": [None]}, "by": ["g"]}, "too_few_rows", "/data"),
        ({"columns": ["x", "y"]}, "unknown_column", "/columns/1"),
        ({"columns": ["x", "x"]}, "invalid_request", "/columns"),
        ({"by": ["g"]}, "unknown_column", "/by/0"),
        ({"variables": {"x": {"range": [5, 1]}}}, "invalid_request", "/variables/x/range"),
        ({"variables": {"x": {"range": [0, "top"]}}}, "invalid_request", "/variables/x/range"),
    ],
)
def test_refusals(request_, code, pointer):
    problem = refusal("describe", **{"data": {"x": [1, 2]}, **request_})
    assert (problem.code, problem.errors[0].pointer) == (code, pointer)
