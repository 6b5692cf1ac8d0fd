import numpy as np
import pytest

from betahat.core.constraints import parse_constraints
from betahat.core.problems import RefusalError

NAMES = ["(Intercept)", "x", "z", "g[b]", "g[c]", "x:g[b]", "I(x^2)", "poly(x, 2)[1]", "e"]
AWKWARD = [
    "g[a vs later]",
    "age[>= 65]",
    "cut[(0,10]]",
    "firm[R&D]",
    "body mass",
    "x-z",
    "% fat",
    "2nd dose",
    "größe",
    ".hidden",
    "log(`body mass`)",
    "I((x - 1)/(z + 2))",
]


def read(text, names=NAMES):
    found = parse_constraints(text, names, "/hypotheses/0")
    weights = [{n: w for n, w in zip(names, row, strict=True) if w} for row in found.weights]
    return list(zip(weights, found.relations, found.constants, strict=True))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x = 1", [({"x": 1}, "=", 1)]),
        ("x==-1e-3", [({"x": 1}, "=", -0.001)]),
        ("0 <= x", [({"x": -1}, "<", 0)]),
        ("x - z = 0", [({"x": 1, "z": -1}, "=", 0)]),
        ("2*x = z", [({"x": 2, "z": -1}, "=", 0)]),
        ("(x + z)/2 + 1 > -e*3", [({"x": 0.5, "z": 0.5, "e": 3}, ">", -1)]),
        ("x = 0 & z = 0", [({"x": 1}, "=", 0), ({"z": 1}, "=", 0)]),
        ("x > z > 0", [({"x": 1, "z": -1}, ">", 0), ({"z": 1}, ">", 0)]),
        ("(Intercept)+x:g[b]=I(x^2)", [({"(Intercept)": 1, "x:g[b]": 1, "I(x^2)": -1}, "=", 0)]),
        ("poly(x,2)[1] > .5", [({"poly(x, 2)[1]": 1}, ">", 0.5)]),
        ("`g`[b] > `g[c]`", [({"g[b]": 1, "g[c]": -1}, ">", 0)]),
        ("(" * 3000 + "x" + ")" * 3000 + "> 0", [({"x": 1}, ">", 0)]),
        ("+".join(["x"] * 3000) + "> 0", [({"x": 3000}, ">", 0)]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_comparisons_become_rows(text, rows):
    assert read(text) == rows


@pytest.mark.parametrize("name", AWKWARD)
def test_any_name_reads_with_or_without_backticks(name):
    bare = name.replace("`", "")
    for spelt in (name, bare, f"`{bare}`"):
        assert read(f"2*{spelt}>x", NAMES + AWKWARD) == [({name: 2, "x": -1}, ">", 0)]


def test_backticks_settle_what_is_a_name():
    names = ["x", "z", "x-z", "2020"]
    assert read("`x`-`z` = 2020", names) == [({"x": 1, "z": -1}, "=", 2020)]
    assert read("`2020` = 0", names) == [({"2020": 1}, "=", 0)]


@pytest.mark.parametrize(
    ("text", "code", "position", "words"),
    [
        ("x > zz", "unknown_column", 4, "Did you mean 'z'?"),
        ("Intercept = 0", "unknown_column", 0, "Did you mean '(Intercept)'?"),
        ("x = I(x^3)", "unknown_column", 4, "Did you mean 'I(x^2)'?"),
        ("g = 0", "unknown_column", 0, "'g[b]', 'g[c]'"),
        ("", "invalid_formula", 0, "incomplete"),
        ("x", "invalid_formula", 1, "incomplete"),
        ("x > 0 &", "invalid_formula", 7, "incomplete"),
        ("x != 0", "invalid_formula", 2, "'!= 0'"),
        ("x > 0 and z > 0", "invalid_formula", 6, "join comparisons with &"),
        ("x*z = 0", "invalid_formula", 1, "not linear"),
        ("1/x = 2", "invalid_formula", 1, "not linear"),
        ("x/0 = 2", "invalid_formula", 1, "divides by zero"),
        ("x > 1 > 0", "invalid_formula", 6, "no coefficient"),
        ("0.1*x + 0.2*x = 0.3*x", "invalid_formula", 14, "no coefficient"),
        ("x*1e999 = 1", "invalid_formula", 8, "1e70"),
        pytest.param("x" * 30_000, "too_much_work", None, "max_formula_length", id="long"),
    ],
)
def test_a_mistake_is_placed_and_explained(text, code, position, words):
    with pytest.raises(RefusalError) as caught, np.errstate(all="ignore"):
        read(text)
    error = caught.value
    assert (error.code, error.position, error.pointer) == (code, position, "/hypotheses/0")
    assert words in error.detail
