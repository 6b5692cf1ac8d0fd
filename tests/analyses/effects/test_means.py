import numpy as np
import pytest

from tests.fits import cars, fitted
from tests.support import assert_close, call, dataset, pluck, refusal, warning_codes

LOOMS = "breaks ~ wool * tension"


def means(model, of, **options):
    return call("marginal-means", fitted_model=model, of=of, **options)


def test_rows_say_where_they_are():
    model = fitted(LOOMS, "warpbreaks", variables={"wool": {"labels": ["fine", "5 - 9"]}})
    contrasts = {"sum": [1, 1]}
    reply = means(model, ["wool"], by=["tension"], pairwise=True, contrasts=contrasts)
    assert pluck(reply["means"], "at")[1:3] == [
        {"wool": "5 - 9", "tension": "H"},
        {"wool": "fine", "tension": "L"},
    ]
    assert [(row["contrast"], row["at"], row["adjust"]) for row in reply["contrasts"][:3]] == [
        ("fine - (5 - 9)", {"tension": "H"}, "tukey"),
        ("sum", {"tension": "H"}, "none"),
        ("fine - (5 - 9)", {"tension": "L"}, "tukey"),
    ]
    assert reply["at"] == {"wool": ["fine", "5 - 9"], "tension": ["H", "L", "M"]}
    assert warning_codes(reply) == {"not_a_contrast"}


@pytest.mark.parametrize("coding", ["effect", "helmert", "polynomial", {"codes": {"c": [3, 1, 0]}}])
@pytest.mark.parametrize("formula", [LOOMS, "breaks ~ 0 + wool:tension", "breaks ~ tension:wool"])
def test_coding_and_spelling_change_nothing(coding, formula):
    plain = means(fitted(LOOMS, "warpbreaks"), ["wool"], pairwise=True)
    model = fitted(formula, "warpbreaks", variables={"tension": {"coding": coding}})
    reply = means(model, ["wool"], pairwise=True)
    assert_close(reply, {"means": plain["means"], "contrasts": plain["contrasts"]})


def test_a_huge_grid_of_other_factors_is_never_built():
    generator = np.random.default_rng(0)
    data = {f"f{i}": generator.choice(list("abcde"), 400) for i in range(30)}
    data["y"] = generator.normal(size=400)
    variables = {name: {"coding": "effect"} for name in data if name != "y"}
    fit = call(
        "regression/linear", data=data, model="y ~ .", variables=variables, include=["fitted_model"]
    )
    first, second = pluck(fit["coefficients"][:2], "estimate")
    assert_close(means(fit["fitted_model"], ["f0"])["means"][1]["estimate"], first + second)
    everything = list(variables)
    problem = refusal("marginal-means", fitted_model=fit["fitted_model"], of=everything)
    assert problem.code == "too_much_work"
    request = {"of": everything[:5], "pairwise": True}
    problem = refusal("marginal-means", fitted_model=fit["fitted_model"], **request)
    assert "contrasts" in problem.detail


def test_a_column_that_is_both_a_number_and_a_factor_moves_as_one():
    model = fitted("mpg ~ factor(am) + cyl:wt + factor(cyl)", "mtcars")
    rows = {"am": [1] * 3, "cyl": [4, 6, 8], "wt": [3] * 3}
    cells = call("predict", fitted_model=model, data=rows)["predictions"]["estimate"]
    assert_close(means(model, ["am"], at={"wt": [3]})["means"][1]["estimate"], np.mean(cells))


def test_a_difference_can_be_estimable_where_its_means_are_not():
    data = dataset("mtcars")
    model = fitted("mpg ~ factor(cyl) * factor(gear) + factor(vs)", data)
    reply = means(model, ["factor(vs)"], pairwise=True, contrasts={"third": [-1 / 3, 1 / 3]})
    assert pluck(reply["means"], "estimate") == [None, None]
    pair, third = pluck(reply["contrasts"], "estimate")
    assert_close(third, -pair / 3)
    assert warning_codes(reply) == {"undefined"}


def test_contrasts_are_exact_beside_an_offset_of_epoch_seconds():
    data = dataset("warpbreaks")
    request = {"pairwise": True, "contrasts": {"c": [0.1, 0.2, -0.3]}}
    plain, shifted = (
        means(
            fitted("breaks ~ tension + t", data | {"t": np.arange(54) + t}), ["tension"], **request
        )
        for t in (0, 1.7e9)
    )
    assert_close(shifted, {"means": plain["means"], "contrasts": plain["contrasts"]}, rtol=1e-11)


def test_a_robust_variance_of_zero_is_no_test():
    data = {"y": [1.1, 2.3, 4.7, 3.2, 5.9, 8.3], "g": list("aabbbb"), "c": [1, 1, 2, 3, 4, 4]}
    reply = means(fitted("y ~ g", data, standard_errors={"cluster": "c"}), ["g"])
    assert (reply["means"][0]["std_error"], reply["means"][0]["p_value"]) == (0, None)
    assert warning_codes(reply) == {"undefined"}


@pytest.mark.parametrize("adjust", ["tukey", "bonferroni", "holm"])
def test_a_perfect_fit_has_means_and_no_tests(adjust):
    model = fitted("y ~ g", {"y": [1, 1, 2, 2, 4, 4], "g": list("aabbcc")})
    reply = means(model, ["g"], pairwise=True, adjust=adjust)
    assert_close(pluck(reply["contrasts"], "estimate"), [-1, -3, -2])
    assert {row[key] for row in reply["contrasts"] for key in ("p_adjusted", "ci_lower")} == {None}
    assert warning_codes(reply) == {"undefined"}


def test_odds_ratios():
    model = fitted("low ~ factor(smoke)", "birthwt", "logistic")
    reply = means(model, ["smoke"], pairwise=True)
    assert_close(pluck(reply["means"], "estimate"), [29 / 115, 30 / 74])
    assert_close(reply["contrasts"][0]["odds_ratio"], (29 / 86) / (30 / 44))
    assert (reply["family"], reply["event"]) == ("logistic", "1")


def test_numbers_and_dates_in_at():
    days = [f"2024-01-0{day}" for day in range(1, 6)]
    model = fitted("y ~ day", {"y": [1, 3, 2, 5, 4], "day": days})
    reply = means(model, ["day"], at={"day": ["2024-01-03", "2024-01-13"]}, pairwise=True)
    assert_close(pluck(reply["means"], "estimate"), [3, 11])
    assert reply["contrasts"][0]["contrast"] == "day=2024-01-03 - day=2024-01-13"
    assert warning_codes(reply) == {"extrapolation"}
    alone = means(model, ["day"], pairwise=True)
    assert (alone["contrasts"], warning_codes(alone)) == ([], {"undefined"})


def test_a_weight_of_zero_spares_a_contrast_an_undefined_mean():
    model = fitted("mpg ~ log(wt)", "mtcars")
    contrasts = {"spared": [0, 1, -1], "not": [1, -1, 0]}
    reply = means(model, ["wt"], at={"wt": [0, 2, 3]}, contrasts=contrasts)
    assert [row["estimate"] is None for row in reply["contrasts"]] == [False, True]


@pytest.mark.parametrize(
    ("request_", "code", "pointer"),
    [
        ({"of": ["AM"]}, "unknown_column", "/of/0"),
        ({"of": ["mpg"]}, "unknown_column", "/of/0"),
        ({"of": ["scale(hp)"]}, "unknown_column", "/of/0"),
        ({"of": ["am", "factor(am)"]}, "invalid_request", "/of/1"),
        ({"by": ["hp", "am"]}, "invalid_request", "/by/1"),
        ({"at": {"x": [1]}}, "unknown_column", "/at/x"),
        ({"at": {"am": [0, 2]}}, "unknown_level", "/at/am/1"),
        ({"at": {"am": [0, "0"]}}, "invalid_request", "/at/am"),
        ({"at": {"hp": [1, "many"]}}, "invalid_value", "/at/hp/1"),
        ({"at": {"hp": [1e300]}}, "invalid_value", "/at/hp/0"),
        ({"contrasts": {"c": [1, -1, 0]}}, "invalid_contrast", "/contrasts/c"),
        ({"contrasts": {"c": [0, 0]}}, "invalid_contrast", "/contrasts/c"),
        ({"contrasts": {"c": [1, -1]}, "adjust": "tukey"}, "invalid_request", ""),
    ],
)
def test_mistakes_are_located(request_, code, pointer):
    problem = refusal("marginal-means", fitted_model=cars(), **{"of": ["am"]} | request_)
    assert (problem.code, problem.errors[0].pointer) == (code, pointer)
