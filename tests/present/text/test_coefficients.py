"""What a paragraph says that a coefficient means, against data whose means are known."""

import numpy as np
import pytest

from tests.support import call, dataset

# Means of 10, 5 and 3, which are 2 higher where h is v. x adds 1 a unit, and 3 where g is b.
G, H = np.repeat(list("abc"), 16), np.tile(np.repeat(list("uv"), 8), 3)
X = np.tile(np.repeat([-3.0, -1, 1, 3], 2), 6)
NOISE = np.tile([0.5, -0.5], 24)
Y = np.repeat([10, 5, 3], 16) + 2 * (H == "v") + X * (1 + 2 * (G == "b")) + NOISE
DOSE = 2 ** np.tile(np.repeat([1.0, 2, 3, 4], 2), 6)
DATA = {"y": Y, "g": G, "h": H, "x": X, "dose": DOSE, "growth": np.exp(X / 10 + NOISE / 50)}


def summary(model, path="linear", data=DATA, **options):
    reply = call(f"regression/{path}", data=data, model=model, include=["text"], **options)
    return reply["text"]["summary"]


@pytest.mark.parametrize(
    ("coding", "meaning", "intercept"),
    [
        (
            "treatment",
            "Compared with g “a”, g “c” was associated with a predicted y 7.00 units lower",
            "11.00, was the predicted y where g was “a”.",
        ),
        (
            "effect",
            "average of all levels of g, g “c” was associated with a predicted y 3.00 units lower",
            "7.00, was the predicted y, averaged over the levels of g.",
        ),
        (
            "helmert",
            "the average of g “b” and “c”, g “a” was associated with a predicted y 6.00 units",
            "7.00",
        ),
        (
            "reverse_helmert",
            "the average of g “a” and “b”, g “c” was associated with a predicted y 4.50 units",
            "7.00",
        ),
        (
            "successive",
            "g “c” compared with g “b” (a predicted y 2.00 units lower) was not statistically",
            "7.00",
        ),
        (
            "polynomial",
            "The linear trend across the levels of g was negative and statistically significant",
            "7.00",
        ),
        (
            {"contrasts": {"first": [2, -1, -1]}},
            "(weights 2 on “a”, -1 on “b”, and -1 on “c”) was positive",
            "7.00",
        ),
        (
            {"codes": {"b": [0, 1, 0], "c": [0, 1, 1]}},
            "Compared with g “a”, g “c” was associated with a predicted y 7.00 units lower",
            "11.00, was the predicted y where g was “a”.",
        ),
    ],
)
def test_a_coded_coefficient_is_read_under_its_coding(coding, meaning, intercept):
    text = summary("y ~ g", variables={"g": {"coding": coding}})
    assert meaning in text
    assert f"The intercept, {intercept}" in text


@pytest.mark.parametrize(
    ("model", "meaning"),
    [
        ("y ~ x + g", "holding the others constant"),
        ("y ~ x * g", "in x was associated with a predicted y 1.00 units higher where g was “a”"),
        ("y ~ x * g", "the slope of x was 2.00 higher for g “b” compared with g “a”"),
        ("y ~ center(x) * g", "a predicted y 5.00 units lower where x was at its mean"),
        ("y ~ g + g:x", "a predicted y 3.00 units higher where g was “b”"),
        ("y ~ 0 + g + h", "The predicted y was 5.00 where g was “b” and h was “u”"),
        ("y ~ g + log(dose)", "Each doubling of dose was associated with a predicted y 3.33 units"),
        (
            "y ~ g + log2(dose)",
            "Each doubling of dose was associated with a predicted y 3.33 units",
        ),
        ("y ~ scale(x)", "Each increase of one standard deviation in x"),
        ("log(growth) ~ x", "in x was associated with a predicted growth 11% higher"),
        ("log10(growth) ~ x", "in x was associated with a predicted growth 11% higher"),
        ("dose ~ x + I(x^2)", "bends the curve upward"),
        ("y ~ ns(x, 2)", "modeled as a natural spline"),
        ("y ~ 0 + x", "had no intercept"),
        ("y ~ x + dose + I(x - dose)", "determine I(x - dose), which could not be estimated"),
        ("y ~ x + dose + I(x - dose)", "x, which also stands for what was not estimable"),
        ("I(2 * x) ~ x + dose", "The estimate for each one-unit increase in dose was zero"),
        ("I(y/1e4) ~ x * g", "b = 0.000100, 95% CI"),
    ],
)
def test_a_coefficient_is_read_under_its_functions_and_moderators(model, meaning):
    assert meaning in summary(model)


def test_a_slope_beside_a_coding_that_sums_to_zero_is_an_average():
    text = summary("y ~ x * g", variables={"g": {"coding": "effect"}})
    assert "a predicted y 1.67 units higher, averaged over the levels of g" in text


def test_odds_are_a_percent_change_of_the_event_that_was_modelled():
    data = {"y": ["ill"] * 10 + ["well"] * 60 + ["ill"] * 30, "x": [0] * 50 + [1] * 50}
    assert "x = 1 was associated with 500% higher odds, OR = 6.00" in summary(
        "y ~ x", "logistic", data, event="ill"
    )
    assert "83% lower odds" in summary("y ~ x", "logistic", data, event="well")


def test_the_assumptions_to_look_at_are_those_whose_verdict_says_so():
    text = summary("mpg ~ wt * hp", data=dataset("mtcars"), standard_errors="hc3")
    assert "closer look at equal variance (Breusch-Pagan test, p = .037). The robust" in text


def test_a_summary_of_hundreds_of_terms_stays_short_and_keeps_the_clearest():
    columns = np.random.default_rng(0).normal(size=(301, 400))
    data = {f"x{index}": column for index, column in enumerate(columns[1:])}
    text = summary("y ~ .", data={**data, "y": columns[0] + 3 * data["x250"]})
    assert "increase in x250 was associated" in text
    assert "292 more coefficients" in text
    assert len(text) < 2500
