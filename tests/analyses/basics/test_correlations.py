from fractions import Fraction
from itertools import combinations
from math import atanh, factorial, sqrt, tanh

import numpy as np
import pytest
from scipy import stats

from tests.support import assert_close, call, dataset, pluck, reference, refusal, warning_codes

METHODS = ["pearson", "spearman", "kendall"]
SIDES = ["two_sided", "greater", "less"]
AIR = {"data": dataset("airquality"), "columns": ["Ozone", "Solar.R", "Wind", "Temp"]}
CARS = {name: np.array(dataset("mtcars")[name]) for name in ("mpg", "hp", "wt", "qsec")}
R = reference("basics")


def pairs(data, **request):
    return call("correlations", data=data, **request)["pairs"]


def exact_r_squared(x, y):
    rows = [(Fraction(a), Fraction(b)) for a, b in zip(x, y, strict=True) if None not in (a, b)]
    x, y = (np.array(column) - sum(column) / len(rows) for column in zip(*rows, strict=True))
    return (x @ y) ** 2 / ((x @ x) * (y @ y))


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize("method", METHODS)
def test_pairwise_deletion_with_ties_matches_r(method, alternative):
    reply = call("correlations", **AIR, method=method, alternative=alternative)
    assert_close(reply["pairs"], R[method][alternative])
    assert warning_codes(reply) == {"rows_dropped"}
    matrix = np.array(reply["matrix"]["values"])
    assert matrix.T[np.triu_indices(4, 1)].tolist() == pluck(reply["pairs"], "estimate")
    assert matrix.diagonal().tolist() == [1] * 4


def test_listwise_deletion_matches_r():
    reply = call("correlations", **AIR, missing="listwise", adjust="fdr")
    assert_close(reply["pairs"], R["listwise"])
    assert reply["sample"]["n_used"] == 111


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize(
    ("size", "method", "tests"),
    [
        ("small", "spearman", ["t", "exact", "exact"]),
        ("small", "kendall", ["exact"] * 3),
        ("medium", "kendall", ["z", "exact", "exact"]),
    ],
)
def test_untied_ranks_are_exact_as_far_as_in_r(size, method, tests, alternative):
    found = pairs(R[size]["data"], method=method, alternative=alternative)
    # R takes an exact upper tail by subtraction.
    assert_close(found, R[size][method][alternative], atol=1e-14)
    assert pluck(found, "test") == tests


def test_an_exact_far_tail_keeps_its_digits():
    reply = call("correlations", data={"x": np.arange(49), "y": np.arange(49)}, method="kendall")
    assert_close(reply["pairs"][0], {"estimate": 1, "p_value": 2 / factorial(49), "ci_lower": None})
    assert warning_codes(reply) == {"perfect_fit"}


@pytest.mark.parametrize("n", [63, 64, 65, 129, 256, 700, 3000, 40_000])
@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_ranks_match_scipy_at_every_size(method, n):
    rng = np.random.default_rng(n)
    columns = rng.normal(size=(3, n)) + rng.normal(size=n) / 20
    columns[1:] = np.round(columns[1:] * 3)
    columns[::2][rng.random((2, n)) < 0.1] = np.nan
    data = dict(zip("abc", np.where(np.isnan(columns), None, columns), strict=True))
    test = stats.spearmanr if method == "spearman" else stats.kendalltau
    for pair, (x, y) in zip(pairs(data, method=method), combinations(columns, 2), strict=True):
        kept = ~np.isnan(x + y)
        expected = test(x[kept], y[kept])
        assert_close(pair, {"estimate": expected.statistic, "p_value": expected.pvalue})


@pytest.mark.parametrize(("method", "spare"), [("spearman", 29), ("kendall", 28)])
def test_rank_intervals_are_bonett_and_wrights_and_agree_with_the_test(method, spare):
    request = {"columns": ["mpg", "qsec"], "method": method}
    (pair,) = pairs(CARS, **request)
    r = pair["estimate"]
    error = sqrt((0.437 if method == "kendall" else 1 + r * r / 2) / spare)
    assert_close(pair["ci_upper"], tanh(atanh(r) + stats.norm.ppf(0.975) * error))
    assert_close(pairs(CARS, **request, null_value=pair["ci_lower"])[0]["p_value"], 0.05)


def test_a_pair_far_from_its_columns_means_does_not_cancel():
    rng = np.random.default_rng(2)
    x = [*(1.7e9 + rng.normal(size=20) * 1e-3), *rng.normal(size=60)]
    y = [*rng.normal(size=20), *[None] * 60]
    assert_close(pairs({"x": x, "y": y})[0]["r_squared"], float(exact_r_squared(x, y)), 1e-13)


def test_a_nearly_perfect_pair_keeps_its_statistic():
    x = np.arange(20.0)
    y = 3 * x + np.random.default_rng(3).normal(size=20) * 1e-7
    share = exact_r_squared(x, y)
    assert_close(pairs({"x": x, "y": y})[0]["statistic"], sqrt(18 * share / (1 - share)), 1e-7)


@pytest.mark.parametrize(
    ("alternative", "p_value", "upper"), [("two_sided", 0, -1), ("greater", 1, 1), ("less", 0, -1)]
)
def test_a_perfect_pair_has_no_statistic_made_of_noise(alternative, p_value, upper):
    x = np.array([0.1, 0.7, 1.3, 2.9, 3.3])
    reply = call("correlations", data={"x": x, "y": 32 - 1.8 * x}, alternative=alternative)
    expected = {"estimate": -1, "statistic": None, "p_value": p_value, "ci_upper": upper}
    assert_close(reply["pairs"][0], {**expected, "ci_lower": -1}, rtol=0)
    assert warning_codes(reply) == {"perfect_fit"}


@pytest.mark.parametrize("method", METHODS)
def test_undefined_pairs_leave_the_family(method):
    data = {
        "x": [1, 2, 3, 4, 5, 6, 7],
        "y": [2, 1, 4, 4, 4, 9, 8],
        "constant": [0.1] * 7,
        "empty": [None] * 7,
        "two": [1, 2, *[None] * 5],
    }
    reply = call("correlations", data=data, method=method, adjust="bonferroni")
    first, *rest = reply["pairs"]
    assert first["p_adjusted"] == first["p_value"]
    for field in ("estimate", "std_error", "df", "p_adjusted", "ci_lower", "strength", "direction"):
        assert pluck(rest, field) == [None] * 9
    assert pluck(reply["warnings"], "code").count("undefined") == 2


@pytest.mark.parametrize("method", METHODS)
def test_a_column_that_is_constant_only_within_a_pair(method):
    data = {"x": [0.1, 0.1, 0.1, 5, 6, 7, 8], "y": [1, 3, 2, None, None, None, None]}
    assert pairs(data, method=method)[0]["estimate"] is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("controls", [[], ["wt", "qsec"], "others"])
def test_row_order_and_units_change_nothing(method, controls):
    request = {"method": method, "controls": controls}
    order = np.random.default_rng(4).permutation(32)
    moved = {name: values[order] for name, values in CARS.items()}
    moved |= {"hp": moved["hp"] + 1.7e12, "wt": moved["wt"] * 1e-60, "mpg": moved["mpg"] * 1e60}
    assert_close(pairs(moved, **request), pairs(CARS, **request), 1e-10)


def test_partial_correlations_match_r():
    births = {"columns": ["bwt", "lwt"], "controls": ["age", "race"]}
    assert_close(pairs(dataset("birthwt"), **births)[0], R["partial"])
    assert_close(pairs(CARS, controls="others"), R["others"])
    held = {"controls": ["wt", "qsec"]}
    ranked = {key: value for key, value in R["partial_spearman"].items() if "ci_" not in key}
    assert_close(pairs(CARS, **held, method="spearman")[0], ranked)
    assert_close(pairs(CARS, **held, method="kendall")[0]["estimate"], R["partial_kendall"])


@pytest.mark.parametrize("method", METHODS)
def test_redundant_controls_change_nothing(method):
    data = {**CARS, "pounds": CARS["wt"] * 1000, "constant": [3] * 32}
    expected = pairs(CARS, controls=["wt", "qsec"], method=method)[0]
    assert_close(pairs(data, controls=list(data)[2:], method=method)[0], expected)
    found = pairs(data, controls="others", method=method)[0]
    assert_close(found, {**expected, "p_adjusted": found["p_adjusted"]})


def test_others_is_each_pair_with_the_rest_even_under_a_dependency():
    data = {**CARS, "total": CARS["hp"] + CARS["wt"], "constant": [0.3] * 32}
    found = pairs(data, controls="others", adjust="none")
    assert {None, -1, 1} < set(pluck(found, "estimate"))
    for pair in found:
        members = [pair["x"], pair["y"]]
        rest = [name for name in data if name not in members]
        assert_close(pair, pairs(data, columns=members, controls=rest)[0])


def test_by_default_only_numeric_columns_are_used():
    data = {**CARS, "sex": ["Male", "male"] * 16, "day": ["2020-01-02"] * 32}
    reply = call("correlations", data=data)
    assert (reply["matrix"]["columns"], reply["warnings"]) == (list(CARS), [])


@pytest.mark.parametrize(
    ("request_", "code", "pointer"),
    [
        ({"data": {"x": [1, 2, 3], "g": ["a", "b", "c"]}}, "invalid_request", "/data"),
        ({"data": {"x": [1, 2, None], "y": [1, 3, 2]}}, "too_few_rows", "/data"),
        ({"data": {"x": [], "y": []}}, "too_few_rows", "/data"),
        ({"controls": "others", "exclude_rows": list(range(28))}, "too_few_rows", "/data"),
        ({"columns": ["mpg", "hp"], "controls": ["hp"]}, "invalid_request", "/controls/0"),
        ({"controls": ["weight"]}, "unknown_column", "/controls/0"),
        ({"columns": ["mpg", "mpg"]}, "invalid_request", "/columns"),
        ({"data": {f"x{i}": [1, 2, 3] for i in range(1001)}}, "too_much_work", "/columns"),
    ],
)
def test_refusals(request_, code, pointer):
    problem = refusal("correlations", **{"data": CARS, **request_})
    assert (problem.code, problem.errors[0].pointer) == (code, pointer)


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize("null_value", [0, -0.6])
def test_a_summary_gives_what_its_data_would(alternative, null_value):
    request = {"alternative": alternative, "null_value": null_value}
    (pair,) = pairs(CARS, columns=["mpg", "hp"], **request)
    summary = call("correlations/summary", r=pair["estimate"], n=32, **request)
    assert_close(summary, {key: pair[key] for key in pair if key in summary})
    if null_value:
        z = (atanh(pair["estimate"]) - atanh(null_value)) * sqrt(29)
        assert_close(summary, {"statistic": z, "df": None, "test": "fisher_z"})


def test_two_samples():
    reply = call("correlations/summary", r=0.5, n=100, other={"r": 0.2, "n": 60})
    assert_close(reply, {**R["two_correlations"], "estimate": 0.3})
    first, second = (call("correlations/summary", r=r, n=n) for r, n in [(0.5, 100), (0.2, 60)])
    reach = np.hypot(0.5 - first["ci_lower"], second["ci_upper"] - 0.2)
    assert_close(reply["ci_lower"], 0.3 - reach)
    request = {"other": {"r": 0.5, "n": 100}, "alternative": "less", "confidence_level": 0.975}
    swapped = call("correlations/summary", r=0.2, n=60, **request)
    assert_close(
        swapped, {"ci_lower": -2, "ci_upper": reach - 0.3, "p_value": reply["p_value"] / 2}
    )


@pytest.mark.parametrize(
    ("r", "strength", "direction"),
    [(0, "very_weak", None), (-0.2, "weak", "negative"), (0.6, "strong", "positive")],
)
def test_words_start_at_their_thresholds(r, strength, direction):
    reply = call("correlations/summary", r=r, n=3)
    assert (reply["strength"], reply["direction"], reply["ci_lower"]) == (strength, direction, None)
    assert warning_codes(reply) == {"undefined"}
