"""Ill-conditioned and degenerate fits, against exact rational arithmetic."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from tests.support import assert_close, call, pluck, refusal, warning_codes

X = list(range(1, 13))
Y = [3.1, 2.2, 5.9, 4.4, 7.5, 6.1, 9.8, 7.7, 11.3, 12.9, 11.2, 14.6]
GROUPS = list("abcabcabcabc")


def linear(model, **request):
    data = {"x": X, "y": Y, "g": GROUPS} | request.pop("data", {})
    return call("regression/linear", data=data, model=model, **request)


def exact(columns, outcome):
    """Estimates and standard errors from the normal equations, to 120 digits."""
    with mpmath.workdps(120):
        A = mpmath.matrix(
            [
                [mpmath.mpf(Fraction(v).numerator) / Fraction(v).denominator for v in c]
                for c in columns
            ]
        ).T
        y = mpmath.matrix(list(outcome))
        inverse = (A.T * A) ** -1
        b = inverse * (A.T * y)
        variance = mpmath.norm(y - A * b) ** 2 / (A.rows - A.cols)
        return [
            {"estimate": float(b[j]), "std_error": float(mpmath.sqrt(variance * inverse[j, j]))}
            for j in range(A.cols)
        ]


@pytest.mark.parametrize(
    ("degree", "offset", "rtol"), [(3, 100, 1e-9), (6, 10, 1e-8), (10, 3, 1e-5)]
)
def test_raw_polynomials_keep_their_digits(degree, offset, rtol):
    generator = np.random.default_rng(degree)
    x = (offset + generator.uniform(0, 6, 80)).tolist()
    y = (np.sin(x) + generator.normal(0, 0.01, 80)).tolist()
    reply = call(
        "regression/linear", data={"x": x, "y": y}, model=f"y ~ poly(x, {degree}, raw = T)"
    )
    powers = [[Fraction(value) ** power for value in x] for power in range(degree + 1)]
    assert_close(reply["coefficients"], exact(powers, y), rtol=rtol)


def test_timestamps_are_not_dropped_even_in_an_interaction():
    time, flag = [1_700_000_000 + x for x in X], [int(g == "b") for g in GROUPS]
    data = {"t": time, "f": flag}
    assert_close(linear("y ~ t", data=data)["coefficients"], exact([[1] * 12, time], Y), rtol=1e-12)
    product = [t * f for t, f in zip(time, flag, strict=True)]
    expected = exact([[1] * 12, time, flag, product], Y)
    assert_close(linear("y ~ t * f", data=data)["coefficients"], expected, rtol=1e-5)


def test_an_outcome_with_a_huge_offset_keeps_its_fit():
    whole = [round(10 * y) for y in Y]
    near, far = (linear("y ~ x + g", data={"y": [y + k for y in whole]}) for k in (0, 10**12))
    assert_close(far["coefficients"][1:], near["coefficients"][1:], rtol=1e-11)
    assert_close(far["fit"], near["fit"], rtol=1e-11)


def test_aliasing_from_an_offset_points_to_center():
    data = {"t": [1_700_000_000 + x for x in X]}
    (warning,) = (
        w for w in linear("y ~ t + I(t^2)", data=data)["warnings"] if w["code"] == "aliased"
    )
    assert warning["terms"] == ["I(t^2)"]
    assert "center()" in warning["message"]
    assert "aliased" not in warning_codes(linear("y ~ center(t) + I(center(t)^2)", data=data))


@pytest.mark.parametrize("rows", [30, 200_000])
def test_exact_dependence_is_aliased_at_any_size(rows):
    generator = np.random.default_rng(0)
    a, b = generator.normal(size=(2, rows)).round(3)
    kind = generator.integers(3, size=rows)
    dummies = {f"d{k}": (kind == k).astype(int) for k in range(3)}
    data = {"y": generator.normal(size=rows), "a": a, "b": b, "c": 0.1 * a + b, **dummies}
    reply = call("regression/linear", data=data | {"k": [0.1] * rows}, model="y ~ .")
    lost = [row["term"] for row in reply["coefficients"] if row["estimate"] is None]
    assert lost == ["c", "d2", "k"]
    assert pluck(reply["terms"], "df") == [0] * 7
    assert reply["diagnostics"]["collinearity"]["verdict"] == "check"


def test_identical_rows_get_identical_fitted_values():
    generator = np.random.default_rng(1)
    patterns = generator.normal(size=(9, 7))
    which = generator.integers(7, size=20_003)
    data = {f"x{j}": row[which] for j, row in enumerate(patterns[:5])}
    data["y"] = generator.integers(2, size=len(which))
    for family in ("linear", "logistic"):
        reply = call(f"regression/{family}", data=data, model="y ~ .", include=["cases"])
        assert len(set(reply["cases"]["fitted"])) == 7


def test_a_perfect_fit_has_nulls_and_no_rounding_noise():
    reply = linear("y ~ x + g", data={"y": [0.1 * x + 0.7 for x in X]}, include=["cases"])
    assert "perfect_fit" in warning_codes(reply)
    assert_close(reply["fit"], {"r_squared": 1, "ss_residual": 0, "p_value": None, "aic": None})
    assert set(pluck(reply["coefficients"], "p_value")) == {None}
    assert pluck(reply["terms"], "sum_sq")[1] == 0
    assert set(reply["cases"]["residual"]) == {0}
    assert reply["diagnostics"]["normality"]["verdict"] == "not_assessed"


@pytest.mark.parametrize("errors", ["classical", "hc2", "hc3"])
def test_a_row_of_leverage_one_spoils_only_its_own_measures(errors):
    data = {"alone": [0] * 11 + [1]}
    reply = linear("y ~ x + alone", data=data, standard_errors=errors, include=["cases"])
    without = linear("y ~ x", exclude_rows=[11], standard_errors=errors)
    assert reply["cases"]["leverage"][11] == 1
    assert reply["cases"]["cooks_distance"][11] is None
    assert reply["fit"]["predicted_r_squared"] is None
    assert "undefined" in warning_codes(reply)
    assert pluck(reply["coefficients"], "std_error")[:2] == pytest.approx(
        pluck(without["coefficients"], "std_error")
    )
    assert reply["coefficients"][2]["std_error"] >= reply["fit"]["residual_se"]


def test_zero_weights_drop_rows_and_the_levels_that_only_they_have():
    weights = [0 if g == "a" else x for x, g in zip(X, GROUPS, strict=True)]
    reply = linear("y ~ x + g", data={"w": weights}, weights="w")
    kept = linear("y ~ x + g", data={"w": X}, weights="w", exclude_rows=[0, 3, 6, 9])
    assert pluck(reply["coefficients"], "term") == ["(Intercept)", "x", "g[c]"]
    assert {"unused_level", "rows_dropped"} <= warning_codes(reply)
    assert_close(reply, {block: kept[block] for block in ("sample", "fit", "coefficients")})


def test_a_level_of_factor_that_only_dropped_rows_have_is_named():
    reply = linear("y ~ factor(k)", data={"k": [0] + [1, 2] * 5 + [1], "y": [None, *Y[1:]]})
    assert pluck(reply["coefficients"], "term") == ["(Intercept)", "factor(k)[2]"]
    assert "unused_level" in warning_codes(reply)


def test_a_design_that_spans_a_constant_is_centred():
    cells, usual = linear("y ~ 0 + g + x"), linear("y ~ g + x")
    assert_close(cells["fit"], usual["fit"])
    assert_close(cells["diagnostics"], usual["diagnostics"])
    assert linear("y ~ 0 + x")["fit"]["centered"] is False


def test_a_factor_with_one_level_is_aliased():
    reply = linear("y ~ x * one", data={"one": ["only"] * 12})
    assert pluck(reply["coefficients"], "estimate")[2:] == [None, None]


def test_too_few_clusters_give_null_tests_not_noise():
    reply = linear("y ~ poly(x, 3)", standard_errors={"cluster": "g"})
    assert reply["fit"]["f_statistic"] is None
    assert reply["coefficients"][1]["df"] == 2
    ordered = linear("y ~ x + I(x^2) + I(x^3)", standard_errors={"cluster": "g"}, sum_of_squares=1)
    assert [p is None for p in pluck(ordered["terms"], "p_value")] == [True, False, False]
    fixed = linear("y ~ g", standard_errors={"cluster": "g"})
    assert set(pluck(fixed["coefficients"], "p_value")) == {None}
    assert "undefined" in warning_codes(reply) & warning_codes(fixed)


@pytest.mark.parametrize(
    ("model", "changes", "code"),
    [
        ("y ~ x", {"data": {"y": [0.1 + 0.2, 0.3] * 6}}, "constant_outcome"),
        ("y ~ x", {"data": {"x": [None] * 12}}, "too_few_rows"),
        ("y ~ factor(x)", {}, "too_few_rows"),
        ("y ~ 0 + x", {"data": {"x": [0] * 12}}, "invalid_value"),
        ("y ~ x", {"data": {"w": [-1] + [1] * 11}, "weights": "w"}, "invalid_value"),
        ("y ~ x", {"weights": "g"}, "invalid_value"),
        ("y ~ x", {"weights": "w"}, "unknown_column"),
        ("y ~ x", {"data": {"c": [1] * 12}, "standard_errors": {"cluster": "c"}}, "too_few_rows"),
        ("y ~ x", {"exclude_rows": [False] * 11 + [True]}, "invalid_request"),
        ("log(g) ~ x", {}, "outcome_not_numeric"),
        ("y ~ exp(100 * x)", {}, "invalid_value"),
        ("y ~ x:I(x + x)", {"data": {"x": [1e60 * x for x in X]}}, "invalid_value"),
        ("y ~ poly(x, 4, raw = T)", {"data": {"x": [1e-50 * x for x in X]}}, "invalid_value"),
        ("y ~ poly(x, 12)", {}, "invalid_value"),
        ("y ~ ns(x, 4)", {"data": {"x": [0] * 7 + [1, 2, 3, 4, 5]}}, "invalid_value"),
        ("y ~ poly(x, 99999999)", {}, "too_much_work"),
    ],
)
def test_what_cannot_be_fitted_is_refused(model, changes, code):
    data = {"x": X, "y": Y, "g": GROUPS} | changes.get("data", {})
    assert refusal("regression/linear", **changes | {"data": data}, model=model).code == code


def test_a_function_that_is_undefined_names_the_row_as_sent():
    data = {"x": [None, 3, 0, 2, 5], "y": [1, 2, 3, 4, 6]}
    (error,) = refusal("regression/linear", data=data, model="y ~ scale(log(x))").errors
    assert (error.code, error.column, error.row, error.position) == ("invalid_value", "x", 2, 4)
