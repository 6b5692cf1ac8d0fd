import numpy as np
import pytest

from tests.fits import cars, fitted
from tests.support import assert_close, call, dataset, pluck, refusal, warning_codes
from tests.uploads import upload

VARIABLES = [
    *("x", "z", "g", "h", "day", "factor(k)", "log(z)", "I(x * z)", "scale(x)", "center(sqrt(z))"),
    *("poly(x, 2)", "poly(z, 2, raw = TRUE)", "ns(z, 3)", "winsorize(x, 1)", "abs(x)", "`a b`"),
]
CODINGS = [
    *("treatment", "effect", "helmert", "reverse_helmert", "successive", "polynomial"),
    {"contrasts": {"z first": [1, 1, -2], "a second": [1, -1, 0]}},
    {"codes": {"only": [0.5, 0, 2]}},
]


def reshuffled(value):
    """As a store may give it back: keys in another order, and 1.0 as 1."""
    if isinstance(value, dict):
        return {key: reshuffled(value[key]) for key in sorted(value, reverse=True)}
    if isinstance(value, list):
        return list(map(reshuffled, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def predict(model, data, **options):
    return call("predict", fitted_model=model, data=data, **options)


def estimates(model, data, **options):
    return predict(model, data, **options)["predictions"]["estimate"]


@pytest.mark.parametrize("seed", range(60))
def test_the_training_rows_get_their_fitted_values(seed):
    generator, count = np.random.default_rng(seed), 400
    family = ("linear", "logistic", "robust")[seed % 3]
    y = generator.normal(size=count)
    data = {
        "y": y > 0 if family == "logistic" else y,
        "x": generator.normal(size=count),
        "z": generator.uniform(1, 4, count),
        "a b": generator.normal(size=count),
        "g": generator.choice(["b", "c", "a"], count),
        "h": generator.random(count) < 0.5,
        "k": generator.choice([-0.0, 1.0, 2.5], count),
        "day": (np.datetime64("2024-01-01") + generator.integers(0, 300, count)).astype(str),
    }
    terms = [
        generator.choice([":", "*"]).join(generator.choice(VARIABLES, size, replace=False))
        for size in generator.integers(1, 3, generator.integers(1, 4))
    ]
    fit = call(
        f"regression/{family}",
        data=data,
        model="y ~ " + " + ".join(terms) + (" - 1" if seed % 5 == 0 else ""),
        variables={"g": {"coding": CODINGS[seed % len(CODINGS)]}},
        include=["cases", "fitted_model"],
        **({"estimator": "firth", "ci_method": "wald"} if family == "logistic" else {}),
    )
    reply = predict(reshuffled(fit["fitted_model"]), data)
    assert_close(reply["predictions"]["estimate"], fit["cases"]["fitted"], atol=1e-9)
    assert not reply["warnings"]


@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_an_offset_of_epoch_seconds_changes_nothing(errors):
    generator = np.random.default_rng(1)
    t, y = np.arange(20.0), generator.normal(size=20)
    plain, shifted = (
        predict(
            fitted("y ~ t", {"y": y, "t": t + offset}, standard_errors=errors), {"t": t + offset}
        )
        for offset in (0, 1.7e9)
    )
    assert_close(shifted["predictions"], plain["predictions"], rtol=1e-11)


def test_nested_fits_carry_their_own_models():
    data = dataset("mtcars")
    models = ["mpg ~ wt", "mpg ~ hp:wt + wt + hp"]
    include = ["cases", "fitted_model"]
    fits = call("regression/linear/compare", data=data, models=models, include=include)["models"]
    scope = "mpg ~ qsec + factor(cyl) * wt + drat"
    fits.append(
        call("regression/linear/stepwise", data=data, model=scope, include=include)["final"]
    )
    for fit in fits:
        assert_close(estimates(fit["fitted_model"], data), fit["cases"]["fitted"])


def test_every_row_sent_keeps_its_place():
    data = {"wt": [3, None, 9, 3], "am": [1, 1, 0, 7], "hp": [100] * 4, "unused": ["a", 1, 2, 3]}
    reply = predict(cars(), data, exclude_rows=[3])
    rows = reply["predictions"]
    assert rows["row"] == [0, 1, 2, 3]
    assert [value is None for value in rows["pi_upper"]] == [False, True, False, True]
    assert rows["extrapolated"] == [False, None, True, None]
    assert reply["sample"] == {"n_total": 4, "n_used": 2, "n_dropped": 2, "dropped_rows": [1, 3]}
    assert warning_codes(reply) == {"rows_dropped", "extrapolation"}


def test_no_rows_and_no_predictors():
    assert estimates(cars(), {"wt": [], "am": [], "hp": []}) == []
    assert_close(estimates(fitted("y ~ 1", {"y": [1, 2, 6]}), {"id": [1, 2]}), [3, 3])


def test_blocks_of_many_rows_agree_with_one_row():
    data = {"wt": np.tile([2.0, 3.0, 4.0], 10_000), "am": [1, 0, None] * 10_000}
    many = estimates(cars(), data | {"hp": [100] * 30_000})
    first = estimates(cars(), {"wt": [2, 3, 4], "am": [1, 0, None], "hp": [100] * 3})
    assert_close(many[-3:], first)
    assert many.count(None) == 10_000


def declared_model():
    data = {
        "y": [1, 2, 4, 3, 7, 5, 9, 8],
        "x": [1, 2, 3, -99, 5, 6, 7, 9],
        "sex": [1, 2, 1, 2, 2, 1, 2, 1],
        "town": ["Ayr", "ayr", "Ely", "ely", "AYR", "Ely", "Ayr", "Ely"],
        "day": [f"0{day}/02/2024" for day in (1, 3, 2, 5, 4, 9, 6, 6)],
    }
    variables = {
        "x": {"missing": [-99]},
        "sex": {"levels": [1, 2, 3], "labels": ["Male", "Female", "Other"], "missing": [9]},
        "town": {"ignore_case": True},
        "day": {"date_format": "%d/%m/%Y"},
    }
    return reshuffled(fitted("y ~ x + sex + town + day", data, variables=variables))


ROW = {"x": 2, "sex": 2, "town": "Ely", "day": "03/02/2024"}


@pytest.mark.parametrize(
    "change",
    [{"sex": "Female"}, {"sex": "2.0"}, {"town": " ELY "}, {"day": "2024-02-03"}, {"x": "2"}],
)
def test_new_rows_are_read_as_the_fitted_ones_were(change):
    model = declared_model()
    assert estimates(model, [ROW | change]) == estimates(model, [ROW]) != [None]


@pytest.mark.parametrize(
    "change", [{"x": -99}, {"sex": 9}, {"sex": "NA"}, {"x": "NA"}, {"day": ""}]
)
def test_missing_codes_are_remembered(change):
    assert estimates(declared_model(), [ROW | change]) == [None]


def test_a_request_can_describe_its_own_data():
    model = declared_model()
    variables = {
        "day": {"date_format": "%m-%d-%Y"},
        "sex": {"levels": [1, 2], "labels": ["Female", "Male"]},
        "x": {"missing": [0]},
    }
    row = ROW | {"day": "02-03-2024", "sex": 1}
    expected = [*estimates(model, [ROW]), None]
    assert estimates(model, [row, row | {"x": 0}], variables=variables) == expected


def test_an_uploaded_file():
    model = declared_model()
    reply = upload("predict", b"x;sex;town;day\n2;Female;ely;03/02/2024\n", fitted_model=model)
    assert reply["predictions"]["estimate"] == estimates(model, [ROW])


def test_a_level_that_the_fit_never_saw():
    model, data = declared_model(), [ROW, ROW, ROW | {"sex": "Other"}]
    problem = refusal("predict", fitted_model=model, data=data, exclude_rows=[0])
    error = problem.errors[0]
    assert (error.code, error.pointer, error.row) == ("unknown_level", "/data/2/sex", 2)
    reply = predict(model, data, on_unknown_level="missing")
    assert reply["predictions"]["estimate"][2] is None
    assert "unknown_level" in warning_codes(reply)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"wt": [3], "am": [1]}, "unknown_column"),
        ({"wt": ["heavy"], "am": [1], "hp": [1]}, "mixed_column"),
        ({"wt": [3, 4], "am": [1], "hp": [1]}, "ragged_data"),
    ],
)
def test_bad_rows_are_refused(data, code):
    assert refusal("predict", fitted_model=cars(), data=data).code == code


@pytest.mark.parametrize(("family", "outcome"), [("linear", "mpg"), ("logistic", "am")])
def test_an_undefined_function_gives_null(family, outcome):
    reply = predict(fitted(f"{outcome} ~ log(wt)", "mtcars", family), {"wt": [3, 0, -1]})
    assert [value is None for value in reply["predictions"]["estimate"]] == [False, True, True]
    assert "undefined" in warning_codes(reply)


def test_only_rows_that_keep_an_alias_are_estimable():
    data = {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4], "twice": [2, 4, 6, 8]}
    reply = predict(fitted("y ~ x + twice", data), {"x": [2.5, 2.5], "twice": [5, 6]})
    assert_close(reply["predictions"]["estimate"], [2.75, None])
    assert warning_codes(reply) == {"undefined"}


def test_a_transformed_outcome_is_announced():
    reply = predict(fitted("log(mpg) ~ wt", "mtcars"), {"wt": [3]})
    assert (reply["scale"], warning_codes(reply)) == ("log(mpg)", {"transformed_outcome"})


def test_prediction_intervals_follow_the_weights_in_any_units():
    data = dataset("mtcars")
    replies = [
        predict(
            fitted("mpg ~ wt", data | {"w": np.multiply(data["qsec"], unit)}, weights="w"),
            {"wt": [3, 3], "w": [18 * unit, 0]},
        )
        for unit in (1, 1e6)
    ]
    assert_close(replies[1]["predictions"], replies[0]["predictions"])
    assert replies[0]["predictions"]["pi_lower"][1] is None
    unweighted = predict(fitted("mpg ~ wt", data, weights="qsec"), {"wt": [3]})
    assert warning_codes(unweighted) == {"weights_assumed"}


def test_in_a_batch_a_group_knows_only_its_own_levels():
    data = {"y": [1, 2, 4, 6, 3, 5, 4], "g": list("aabbaaa"), "site": list("ppppqqq")}
    item = {"analysis": "regression/linear", "model": "y ~ g", "include": ["fitted_model"]}
    results = call("batch", data=data, by=["site"], analyses=[item])["results"]
    model = results[1]["result"]["fitted_model"]
    assert_close(estimates(model, {"g": ["a", "b"]}), [4, None])
    item = {"analysis": "predict", "fitted_model": model}
    results = pluck(call("batch", data=data, by=["site"], analyses=[item])["results"], "result")
    assert_close(results[1]["predictions"], {"row": [4, 5, 6], "estimate": [4, 4, 4]})


def test_an_equation():
    data = {"x": [1, None], "flag": [True, False], "day": ["1970-01-03"] * 2}
    slopes = {"x": 3, "flag": -1, "day": 0.5}
    rows = call("predict", equation={"slopes": slopes}, data=data)["predictions"]
    assert (rows["estimate"], rows["ci_lower"]) == ([3, None], [None, None])
    equation = {"family": "logistic", "intercept": -3, "slopes": slopes}
    assert call("predict", equation=equation, data=data)["predictions"]["estimate"] == [0.5, None]
    problem = refusal("predict", equation={"slopes": {"xx": 1}}, data=data)
    assert (problem.code, problem.errors[0].pointer) == ("unknown_column", "/equation/slopes/xx")


@pytest.mark.parametrize("models", [{}, {"equation": {}, "fitted_model": cars()}])
def test_exactly_one_model_is_needed(models):
    assert "exactly one" in refusal("predict", data={"x": [1]}, **models).detail
