"""Scripts keep a caller's text as data, and read data as betahat does."""

import re

import numpy as np
import pytest

from betahat.present.r_code.syntax import Names, literal, positions, script
from tests.crosscheck.agreement import Ledger
from tests.crosscheck.comparison import compare
from tests.crosscheck.scripts import lacking, run_scripts
from tests.support import call, dataset
from tests.uploads import upload

CARS = dataset("mtcars")
HOSTILE = ['"); stop("x', "`); stop(`x", "a\nstop()", "\\", "#\rstop()", "\u202estop()", "...", ""]
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
needs_r = pytest.mark.skipif(lacking(), reason=f"needs {lacking()}")


def hostile_request():
    data = dict(zip(HOSTILE, CARS.values(), strict=False))
    data["g"] = [HOSTILE[row % 5] + "!" for row in range(32)]
    variables = {"g": {"coding": {"contrasts": {HOSTILE[0]: [1, -1, 0, 0, 0]}}}}
    model = {"outcome": HOSTILE[0], "terms": [*HOSTILE[2:], "g"]}
    return {"data": data, "variables": variables, "model": model, "weights": HOSTILE[1]}


def test_a_callers_text_appears_only_inside_strings():
    code = call("regression/linear", **hostile_request(), include=["r_code"])["r_code"]
    assert not re.search(r"stop\(|[`\\\r\u202e]", STRING.sub("", code))


def test_literals_are_exact_and_on_one_line():
    assert literal('a"\\\n\u2028é') == r'"a\"\\\n\U{2028}é"'
    assert [literal(v) for v in (True, 3, -0.0, 0.1, 1e-9, -np.inf)] == [
        "TRUE",
        "3",
        "0",
        "0.1",
        "1e-09",
        "-Inf",
    ]
    assert positions([0, 1, 2, 5, 7, 8]) == "c(1:3, 6, 8, 9)"


def test_identifiers_are_plain_and_distinct():
    columns = ["a b", "a-b", "a_b_2", "if", "1st", "größe"]
    names = Names(columns, ["a b"])
    assert [names[name] for name in columns] == ["a_b", "a_b_2", "a_b_2_2", "if_2", "x1st", "größe"]
    assert names.factor("a b") == "a_b_factor"


def test_long_lines_are_broken_between_arguments_and_never_inside_a_string():
    line = f"c({', '.join([literal('one, two + three')] * 30)})"
    lines = script([line]).splitlines()
    assert max(map(len, lines)) <= 90
    assert " ".join(map(str.strip, lines)) == line


def test_a_plain_request_gets_a_plain_script():
    code = call("regression/linear", data=CARS, model="mpg ~ wt * hp", include=["r_code"])["r_code"]
    assert "fit <- lm(mpg ~ wt + hp + wt:hp, data = d)\nsummary(fit)\n" in code
    assert len(code.splitlines()) < 25


@needs_r
def test_scripts_reproduce_results_from_awkward_data():
    csv = "y,code,flag,day\n" + "".join(
        f"{y},{['01', '02', '10'][row % 3]},{row % 2 == 0},{1 + row % 28} Mar 2021 {row % 12}:30\n"
        for row, y in enumerate(["NA", *CARS["mpg"]])
    )
    read = f"data <- read.csv(text = {literal(csv)})\n"
    filed = upload("regression/linear", csv.encode(), model="y ~ .", include=["r_code"])
    item = {"analysis": "regression/linear", "model": "mpg ~ center(wt)", "include": ["r_code"]}
    part = call("batch", data=CARS, by=["am"], exclude_rows=[2], analyses=[item])["results"][1]
    hostile = hostile_request()
    cases = [
        (filed, read, {}),
        (part["result"], "", CARS),
        (call("regression/linear", **hostile, include=["r_code"]), "", hostile["data"]),
    ]
    results = run_scripts([(before + reply["r_code"], data) for reply, before, data in cases])
    for (reply, _, _), result in zip(cases, results, strict=True):
        assert "error" not in result
        compare(ledger := Ledger(), reply, result["printed"])
        assert (ledger.differences, ledger.agreed.total() > 20) == ([], True)
