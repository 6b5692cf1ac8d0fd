import json

import pytest
from typer.testing import CliRunner

from betahat.cli import app
from tests.support import ROOT

CARS = str(ROOT / "examples" / "mtcars.csv")


def report(*words):
    return CliRunner().invoke(app, ["report", *map(str, words)])


def test_one_analysis_by_group_goes_to_a_file(tmp_path):
    page = tmp_path / "page.html"
    result = report("t-test", CARS, "--outcome", "mpg", "--by", "am", "--title", "A, b", "-o", page)
    assert (result.exit_code, result.output) == (0, "")
    html = page.read_text("utf-8")
    assert "<h1>A, b</h1>" in html
    assert "<h2>t-test · am = 1</h2>" in html


def test_a_batch_goes_to_the_output_and_a_failed_item_is_an_error():
    analyses = [{"analysis": "effect-sizes", "d": 1}, {"analysis": "t-test", "outcome": "mgp"}]
    result = report(CARS, "--analyses", json.dumps(analyses))
    assert result.exit_code == 1
    assert "<h2>Effect sizes</h2>" in result.stdout
    assert "[unknown_column]" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["t-tset", CARS], "Did you mean 't-test'?"),
        ([CARS], "--analyses"),
        (["t-test", CARS, "--outcome"], "needs a value"),
        (["effect-sizes", "--d", 1, "-o", ROOT], "Cannot write"),
    ],
)
def test_mistakes(words, message):
    result = report(*words)
    assert result.exit_code == 2
    assert message in result.stderr
