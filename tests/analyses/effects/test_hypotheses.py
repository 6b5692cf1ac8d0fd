import pytest

from tests.fits import cars, fitted
from tests.support import assert_close, call, dataset, pluck, refusal, warning_codes


@pytest.mark.parametrize("errors", ["classical", "hc2", {"cluster": "carb"}])
@pytest.mark.parametrize(
    ("family", "formula"), [("linear", "mpg ~ poly(wt, 2) + factor(am)"), ("logistic", "am ~ wt")]
)
def test_each_coefficient_gets_the_fits_own_test(family, formula, errors):
    options = {"standard_errors": errors, "include": ["fitted_model"]}
    fit = call(f"regression/{family}", data=dataset("mtcars"), model=formula, **options)
    hypotheses = [f"{name} = 0" for name in pluck(fit["coefficients"], "term")]
    tests = call("hypotheses", fitted_model=fit["fitted_model"], hypotheses=hypotheses)["tests"]
    for field in ("estimate", "std_error", "df", "p_value"):
        assert_close(pluck(tests, field), pluck(fit["coefficients"], field))


def test_only_estimable_combinations_are_tested():
    data = dataset("mtcars")
    model = fitted("mpg ~ wt + copy + hp", data | {"copy": data["wt"]})
    hypotheses = ["wt = 0", "wt + copy = 0", "copy = 0 & hp = 0"]
    reply = call("hypotheses", fitted_model=model, hypotheses=hypotheses)
    assert [p is None for p in pluck(reply["tests"], "p_value")] == [True, False, True]
    assert "aliased" in reply["warnings"][0]["message"]


def test_too_few_clusters_leave_no_joint_test():
    model = fitted("mpg ~ wt + hp + qsec", "mtcars", standard_errors={"cluster": "cyl"})
    reply = call("hypotheses", fitted_model=model, hypotheses=["wt = hp = qsec = 0"])
    assert (reply["tests"][0]["p_value"], warning_codes(reply)) == (None, {"undefined"})


@pytest.mark.parametrize(
    ("hypothesis", "code", "words"),
    [
        ("scale(hp) = 0 & scale(hp) = 1", "invalid_request", "contradict"),
        ("scale(hp) > (Intercept) > 0", "invalid_request", "bayes"),
        ("factor(am) = 0", "unknown_column", "factor(am)[1]"),
        ("scale(hp)", "invalid_formula", "incomplete"),
    ],
)
def test_mistakes_are_explained(hypothesis, code, words):
    problem = refusal("hypotheses", fitted_model=cars(), hypotheses=["scale(hp) = 0", hypothesis])
    assert (problem.code, problem.errors[0].pointer) == (code, "/hypotheses/1")
    assert words in problem.detail
