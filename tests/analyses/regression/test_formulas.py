"""How a model is spelt: terms, names, and errors that point at the mistake."""

import numpy as np
import pytest

from betahat.core.columns import Frame, Numeric
from betahat.core.design.design import learn
from betahat.core.design.formula import read_formula
from tests.support import call, dataset, pluck, refusal

CARS = dataset("mtcars")


def linear(model, data=CARS, **request):
    return call("regression/linear", data=data, model=model, **request)


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("y~b:a+a", "y ~ a + b:a"),
        ("y ~ (a + b + c)^2 - b:a", "y ~ a + b + c + a:c + b:c"),
        ("log(a) ~ . ^ 2", "log(a) ~ b + y + b:y"),
        ("y ~ -1 + a", "y ~ 0 + a"),
        ("y ~ a - 1 + 1", "y ~ a"),
        ("y ~ a - (b + 1)", "y ~ 0 + a"),
        ("y ~ a:a - a", "y ~ 1"),
        ("y ~ I(a^2.0/-b)+poly(a,2,raw=TRUE)", "y ~ I(a^2/-b) + poly(a, 2, raw = TRUE)"),
        ("`y` ~ `a b` + `2` + `x\\`y` + वज़न\n + .x", "y ~ `a b` + `2` + `x\\`y` + वज़न + .x"),
    ],
)
def test_a_formula_expands_as_in_r(text, expanded):
    assert read_formula(text, ["a", "b", "y"]).text == expanded


@pytest.mark.parametrize(
    ("model", "position", "words"),
    [
        ("mpg ~ wt + wt^2", 11, "I(wt^2)"),
        ("mpg ~ log(wt)^2", 6, "I(log(wt)^2)"),
        ("mpg ~ wt**2", 9, "I(x^2)"),
        ("mpg ~ wt / hp", 6, "I(wt/hp)"),
        ("mpg ~ 2 * wt", 6, "I(2 * wt)"),
        ("mpg ~ lgo(wt)", 6, "Did you mean 'log'"),
        ("mpg ~ __import__(os)", 6, "not a function"),
        ("mpg ~ wt hp", 9, "backticks"),
        ("mpg ~ wt + (1 | cyl)", 14, "cluster"),
        ("mpg ~ (wt", 9, "ends too soon"),
        ("mpg = wt", 4, "a ~"),
        ("~ wt", 0, "needs an outcome"),
        ("mpg ~ wt + mpg", 11, "cannot predict itself"),
        ("mpg ~ poly(wt, 2.5)", 6, "poly(x, 2)"),
        ("mpg ~ poly(wt, hp)", 6, "poly(x, 2)"),
        ("mpg ~ log(wt, 2)", 6, "log(x)"),
        ("mpg ~ log(poly(wt, 2))", 10, "by itself"),
        ("mpg ~ factor(cyl + 1)", 6, "one column"),
        ("mpg ~ I(2)", 6, "no column"),
        ("mpg ~ 0", 0, "nothing to estimate"),
    ],
)
def test_a_bad_formula_says_where_and_what_to_write(model, position, words):
    (error,) = refusal("regression/linear", data=CARS, model=model).errors
    assert (error.code, error.pointer, error.position) == ("invalid_formula", "/model", position)
    assert words in error.detail


@pytest.mark.parametrize(
    "right",
    ["(" * 5000 + "wt" + ")" * 5000, "-" * 9000 + "wt", "wt+" * 9000 + "hp", "*".join(["."] * 12)],
    ids=["brackets", "signs", "length", "terms"],
)
def test_a_huge_formula_is_refused_before_the_data_is_read(right):
    data = {f"v{i}": "no list" for i in range(30)}
    assert refusal("regression/linear", data=data, model=f"v0 ~ {right}").code == "too_much_work"


def test_each_unknown_column_is_reported_once_with_a_near_name():
    problem = refusal("regression/linear", data=CARS, model="mpg ~ Wt + log(Wt) - qsce")
    assert [(error.column, error.position) for error in problem.errors] == [("Wt", 6), ("qsce", 21)]
    assert "Did you mean 'wt'" in problem.detail
    model = {"outcome": "mpg", "terms": ["wt", ["wt", "log(hp)"]]}
    assert (
        refusal("regression/linear", data=CARS, model=model).errors[0].pointer == "/model/terms/1/1"
    )


def test_a_structured_model_takes_names_exactly():
    data = {
        "y ~": CARS["mpg"],
        "a": CARS["wt"],
        "b": CARS["hp"],
        "a:b": CARS["qsec"],
        "c d": CARS["am"],
    }
    reply = linear({"outcome": "y ~", "terms": [["a", "b"], "a:b", "c d"]}, data)
    assert pluck(reply["coefficients"], "term") == ["(Intercept)", "`a:b`", "c d", "a:b"]
    assert linear(reply["model"], data)["coefficients"] == reply["coefficients"]


def test_coefficients_say_what_they_are_made_of():
    reply = linear("mpg ~ poly(wt, 2) + log(hp / wt):factor(am)")
    last = reply["coefficients"][-1]
    assert reply["coefficients"][2]["term"] == "poly(wt, 2)[2]"
    assert (last["term"], last["model_term"]) == ("log(hp/wt):factor(am)[1]", 1)
    assert [tuple(part.values()) for part in last["parts"]] == [
        ("hp", None),
        ("wt", None),
        ("am", "1"),
    ]
    assert [(i["column"], i["levels"], i["max"]) for i in reply["inputs"]] == [
        ("wt", None, 5.424),
        ("hp", None, 335),
        ("am", ["0", "1"], None),
    ]


def test_a_dot_leaves_out_special_columns_and_a_removed_column_drops_no_rows():
    data = {name: CARS[name] for name in ("mpg", "wt", "carb", "cyl")} | {"gaps": [None] * 32}
    reply = linear("mpg ~ . - gaps", data, weights="carb", standard_errors={"cluster": "cyl"})
    assert (reply["model"], reply["sample"]["n_used"]) == ("mpg ~ wt", 32)


def test_functions_learn_after_rows_are_dropped():
    reply = linear("mpg ~ center(wt)", CARS | {"mpg": [None] * 5 + CARS["mpg"][5:]})
    assert reply["coefficients"][0]["estimate"] == pytest.approx(np.mean(CARS["mpg"][5:]))


@pytest.mark.parametrize(
    "right",
    [
        "ns(x, 4)",
        "poly(x, 3):z",
        "log(x) + I(z/x^2)",
        "abs(x - 3) + winsorize(x, 1)",
        "scale(sqrt(x))",
    ],
)
def test_derivatives_match_differences_within_and_beyond_the_data(right):
    def frame(x):
        columns = {"x": x, "z": np.linspace(1, 2, len(x)), "y": x}
        return Frame({name: Numeric(name, v) for name, v in columns.items()}, np.arange(len(x)))

    design = learn(read_formula(f"y ~ {right}"), frame(np.linspace(1, 6, 30)))[0]
    x = np.array([0.5, 2.2, 3.3, 5.9, 8])
    differences = (design.matrix(frame(x + 1e-6)) - design.matrix(frame(x - 1e-6))) / 2e-6
    assert design.derivative(frame(x), "x") == pytest.approx(differences, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(
    "coding",
    [
        {"contrasts": {"a": [1, -1]}},
        {"contrasts": {"a": [1, -1, 0], "b": [2, -2, 0]}},
        {"contrasts": {"a": [0, 0, 0]}},
        {"codes": {"a": [1, 1, 1]}},
        {"codes": {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]}},
    ],
)
def test_a_bad_coding_is_refused(coding):
    request = {"data": CARS, "model": "mpg ~ cyl", "variables": {"cyl": {"coding": coding}}}
    (error,) = refusal("regression/linear", **request).errors
    assert (error.code, error.pointer) == ("invalid_contrast", "/variables/cyl/coding")
