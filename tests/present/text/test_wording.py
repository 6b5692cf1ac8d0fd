"""The APA strings of each analysis, and what no paragraph may say."""

import re

import pytest

from betahat_schemas.effects.examples import CARS_MODEL
from tests.crosscheck.requests import KINDS, answered
from tests.support import call, dataset

CARS = dataset("mtcars")
BY_GEARBOX = {"data": CARS, "outcome": "mpg", "group": "am"}
FITTED = {"fitted_model": CARS_MODEL}


@pytest.mark.parametrize(
    ("path", "sent", "expected"),
    [
        (
            "regression/linear",
            {"data": CARS, "model": "mpg ~ wt"},
            "R² = .75, 90% CI [.58, .85], F(1, 30) = 91.38, p < .001",
        ),
        (
            "regression/linear",
            {"data": CARS, "model": "mpg ~ wt", "standard_errors": {"cluster": "carb"}},
            "F(1, 5) = ",
        ),
        (
            "regression/logistic",
            {"data": CARS, "model": "am ~ wt"},
            "χ²(1, N = 32) = 24.05, p < .001",
        ),
        (
            "regression/linear/compare",
            {"data": CARS, "models": ["mpg ~ wt", "~ . + hp"]},
            "Step 2: ΔR² = .07, F(1, 29) = 12.38, p = .001",
        ),
        (
            "regression/linear/compare",
            {"data": CARS, "models": ["mpg ~ wt", "~ hp"]},
            "Step 2: ΔR² = -.15, ΔAIC = 15.21",
        ),
        (
            "correlations",
            {"data": CARS, "columns": ["mpg", "wt"]},
            "r(30) = -.87, 95% CI [-.93, -.74], p < .001",
        ),
        ("t-test", BY_GEARBOX, "t(18.33) = -3.77, p = .001, d = -1.48"),
        ("t-test", {**BY_GEARBOX, "alternative": "less"}, "95% CI (-∞, "),
        ("describe", {"data": CARS, "columns": ["mpg"]}, "M = 20.09, SD = 6.03, n = 32"),
        (
            "power/t-test",
            {"effect_size": 0.5, "power": 0.8},
            "N = 128, d = 0.50, α = .05, power = .80",
        ),
        ("bayes/t-test", BY_GEARBOX, "BF₁₀ = 86.59"),
        ("bayes/correlation", {"r": 0.9, "n": 5000}, "BF₁₀ = 8.36 × 10¹⁷⁹⁹"),
        ("hypotheses", {**FITTED, "hypotheses": ["hp = 0 & wt:hp = 0"]}, "F(2, 27) = "),
    ],
)
def test_the_main_result_is_in_apa_style(path, sent, expected):
    assert expected in call(path, **sent, include=["text"])["text"]["apa"]


@pytest.mark.parametrize(
    ("path", "sent", "expected"),
    [
        ("correlations/summary", {"r": -0.65, "n": 30}, "There was a strong negative correlation"),
        (
            "correlations/summary",
            {"r": 0.5, "n": 30, "null_value": 0.4},
            "does not show that the true value is 0.4",
        ),
        (
            "correlations/summary",
            {"r": 0.5, "n": 30, "other": {"r": -0.5, "n": 30}},
            "first sample had a moderate positive",
        ),
        ("t-test", BY_GEARBOX, "“0” (M = 17.15, SD = 3.83, n = 19) was significantly lower than"),
        ("t-test", {**BY_GEARBOX, "alternative": "greater"}, "was not significantly higher than"),
        ("bayes/correlation", {"r": 0.01, "n": 400}, "strong evidence for independence"),
        ("power/anova", {"groups": 3, "effect_size": 0.1, "n": 10}, "below the conventional 80%"),
        (
            "regression/linear/compare",
            {"data": CARS, "models": ["mpg ~ wt + hp", "~ . - hp"]},
            "removed hp, which accounted for 7% less of the variance and significantly worsened",
        ),
        (
            "regression/linear/stepwise",
            {"data": CARS, "model": "mpg ~ wt + drat"},
            "p-values are too small",
        ),
        ("marginal-means", {**FITTED, "of": ["am"]}, "with wt at 3.22 and hp at 146.69"),
        ("slopes", {**FITTED, "of": ["hp"], "by": ["wt"]}, "significant where wt was below 3."),
    ],
)
def test_the_summary_draws_the_right_conclusion(path, sent, expected):
    assert expected in call(path, **sent, include=["text"])["text"]["summary"]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_no_paragraph_claims_a_cause_or_has_a_gap_in_it(kind):
    for number in range(6):
        text = answered(number, 0, [kind])[2]["text"]
        prose = "|".join([text["apa"], text["summary"], *text["terms"].values()])
        assert not re.search(r"caus|effect of|no effect|affect|led to|impact", prose)
        assert not re.search(r"None|\bnan\b|\binf\b|—|  | [,.;](?!\d)|[,.]{2}|\(\)|-0\.00\b", prose)
        assert re.fullmatch(r"[A-Z].{40,3500}\.", text["summary"], re.DOTALL)
