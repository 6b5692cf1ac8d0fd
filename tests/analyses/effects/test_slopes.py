import numpy as np
import pytest

from tests.fits import cars, fitted
from tests.support import assert_close, call, dataset, pluck, refusal, warning_codes


def slopes(model, of, by=(), **options):
    return call("slopes", fitted_model=model, of=of, by=by, **options)


@pytest.mark.parametrize(
    "terms",
    ["ns(wt, 3) * hp", "poly(wt, 3) + log(wt):hp", "I(exp(-wt) / hp)", "scale(wt) * sqrt(hp)"],
)
def test_a_slope_is_the_derivative_of_the_predictions(terms):
    model, step = fitted(f"mpg ~ {terms}", "mtcars"), 1e-5
    reply = slopes(model, ["wt"], ["wt"], at={"wt": [2, 7], "hp": [120]})
    rows = {"wt": [2 - step, 2 + step, 7 - step, 7 + step], "hp": [120] * 4}
    ends = call("predict", fitted_model=model, data=rows)["predictions"]["estimate"]
    assert_close(pluck(reply["slopes"], "estimate"), np.diff(ends)[::2] / (2 * step), rtol=1e-7)


def test_rows_come_term_by_term():
    reply = slopes(cars(), ["wt", "hp"], ["am"])
    assert [(row["term"], row["at"]["am"]) for row in reply["slopes"]] == [
        *(("wt", "0"), ("wt", "1"), ("hp", "0"), ("hp", "1"))
    ]
    assert reply["johnson_neyman"] is None


@pytest.mark.parametrize(
    "formula",
    [
        *("mpg ~ wt * hp", "mpg ~ wt * center(hp)", "mpg ~ wt + hp + I(wt * hp / 2)"),
        *("mpg ~ wt * poly(hp, 2)", "mpg ~ wt * ns(hp, 2)", "drat ~ wt * I(1 / hp)"),
        *("drat ~ wt * hp", "qsec ~ wt * hp"),
    ],
)
def test_the_bounds_are_where_p_is_alpha(formula):
    model = fitted(formula, "mtcars")
    region = slopes(model, ["wt"], ["hp"], confidence_level=0.9)["johnson_neyman"]
    bounds = region["bounds"]
    assert bounds == sorted(bounds) != []
    near = [bounds[0] - 0.01, *(bound + 0.01 for bound in bounds)]
    rows = slopes(model, ["wt"], ["hp"], at={"hp": bounds + near})["slopes"]
    p_values = pluck(rows, "p_value")
    assert_close(p_values[: len(bounds)], [0.1] * len(bounds), rtol=1e-7)
    assert [p < 0.1 for p in p_values[len(bounds) :]] == region["significant"]


@pytest.mark.parametrize("moderator", ["w", "exp(w)"])
def test_a_precise_fit_keeps_its_narrow_stretch(moderator):
    generator = np.random.default_rng(2)
    x, w, noise = generator.normal(size=(3, 50))
    y = x * (np.expm1(w) if moderator != "w" else w) + 1e-9 * noise
    model = fitted(f"y ~ x * {moderator}", {"x": x, "w": w, "y": y})
    region = slopes(model, ["x"], ["w"])["johnson_neyman"]
    assert region["significant"] == [True, False, True]
    assert 1e-10 < np.diff(region["bounds"])[0] < 1e-8


def test_the_bounds_move_with_the_moderators_units():
    data = dataset("mtcars")
    plain = slopes(fitted("mpg ~ wt * hp", data), ["wt"], ["hp"])["johnson_neyman"]
    moved = data | {"hp": np.multiply(data["hp"], 1e4) + 1.7e9}
    region = slopes(fitted("mpg ~ wt * hp", moved), ["wt"], ["hp"])["johnson_neyman"]
    assert_close((np.array(region["bounds"]) - 1.7e9) / 1e4, plain["bounds"])


@pytest.mark.parametrize("formula", ["mpg ~ wt + log(hp)", "mpg ~ wt:hp"])
def test_a_test_that_is_the_same_everywhere_has_no_bounds(formula):
    region = slopes(fitted(formula, "mtcars"), ["wt"], ["hp"])["johnson_neyman"]
    assert (region["bounds"], region["significant"]) == ([], [True])


def test_an_aliased_slope_is_null():
    data = dataset("mtcars")
    model = fitted("mpg ~ wt * hp + copy", data | {"copy": data["wt"]})
    reply = slopes(model, ["wt"], ["hp"])
    assert pluck(reply["slopes"], "estimate") == [None] * 3
    assert (reply["johnson_neyman"], warning_codes(reply)) == (None, {"undefined"})


def test_a_factor_has_no_slope():
    assert "marginal-means" in refusal("slopes", fitted_model=cars(), of=["am"]).detail
