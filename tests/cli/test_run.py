"""`betahat run`."""

import json

import pytest
from typer.testing import CliRunner

from betahat.cli import app
from betahat.cli.options import fields_of, split_words
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.operations import OPERATIONS
from tests.support import ROOT
from tests.uploads import upload

CARS = ROOT / "examples" / "mtcars.csv"


def run(*words, **options):
    return CliRunner().invoke(app, ["run", *map(str, words)], catch_exceptions=False, **options)


def test_json_is_the_services_reply():
    result = run("regression/linear", CARS, "--model", "mpg ~ wt", "--json")
    assert json.loads(result.stdout) == upload(
        "regression/linear", CARS.read_bytes(), model="mpg ~ wt"
    )


def test_tables_are_rounded_and_fit_the_terminal():
    result = run("regression/linear", CARS, "--model", "mpg ~ wt", env={"COLUMNS": "70"})
    lines = result.stdout.splitlines()
    assert ["wt", "-5.3445", "0.5591"] in [line.split()[:3] for line in lines]
    assert max(map(len, lines)) <= 70


@pytest.mark.parametrize("path", OPERATIONS)
def test_every_operation_runs_and_has_help(path):
    fields = dict(OPERATIONS[path].example)
    data = fields.pop("data", None)
    options = [
        word
        for name, value in fields.items()
        for word in (f"--{name}", value if isinstance(value, str) else json.dumps(value))
    ]
    result = run(path, *(["-"] if data else []), *options, input=json.dumps(data))
    assert (result.exit_code, "Error" in result.stderr) == (0, False)
    assert result.stdout.strip()
    manual = run(path, "--help").stdout
    assert all(f"--{name.replace('_', '-')}" in manual for name in OPERATIONS[path].model_fields)
    assert path in run().stdout


@pytest.mark.parametrize(
    ("path", "words", "fields"),
    [
        ("describe", "--columns a 2020 --by=g", {"columns": ["a", "2020"], "by": ["g"]}),
        ("describe", "--columns a,b --columns c", {"columns": ["a", "b", "c"]}),
        (
            "describe",
            '--columns ["a,b"] --exclude-rows 1,2',
            {"columns": ["a,b"], "exclude_rows": [1, 2]},
        ),
        ("describe", "--file.sheet 2 --file.decimal ,", {"file": {"sheet": 2, "decimal": ","}}),
        (
            "describe",
            "--variables.Sepal.Length.missing -99 NaN --variables.my-g.ignore-case",
            {
                "variables": {
                    "Sepal.Length": {"missing": [-99, "NaN"]},
                    "my-g": {"ignore_case": True},
                }
            },
        ),
        ("correlations", "--bootstrap --controls others", {"bootstrap": {}, "controls": "others"}),
        (
            "correlations",
            "--bootstrap.seed 1 --controls a",
            {"bootstrap": {"seed": 1}, "controls": ["a"]},
        ),
        (
            "t-test",
            "--outcome 1 --null-value -1 --equal-variances false",
            {"outcome": "1", "null_value": -1, "equal_variances": False},
        ),
        (
            "t-test",
            '--spec {"outcome":"a","group":"g"} --outcome b',
            {"outcome": "b", "group": "g"},
        ),
        ("t-test", '--groups {"n":2}', {"groups": [{"n": 2}]}),
    ],
)
def test_options_follow_the_types_of_the_spec(path, words, fields):
    assert fields_of(ANALYSES[path], split_words(words.split())[1]) == fields


def test_a_saved_reply_stands_for_its_field(tmp_path):
    saved = tmp_path / "reply.json"
    saved.write_text(
        json.dumps({"warnings": [], "variables": {"am": {"labels": ["auto", "stick"]}}})
    )
    result = run("t-test", CARS, "--outcome", "mpg", "--group", "am", "--variables", f"@{saved}")
    assert "auto - stick" in result.stdout


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["ttest"], 2, "Did you mean 't-test'?"),
        (["describe"], 2, "Give the file"),
        (["describe", "absent.csv"], 2, "Cannot read absent.csv"),
        (["power/t-test", CARS], 2, "takes no file"),
        (["t-test", CARS, "--outcome"], 2, "needs a value"),
        (["t-test", "--outcome", "mpg", CARS], 2, "file before the options"),
        (["t-test", CARS, "--variables", "{"], 2, "not valid JSON"),
        (["t-test", CARS, "--outcom", "mpg"], 1, "Did you mean 'outcome'?"),
        (["t-test", CARS, "--outcome", "mgp"], 1, "[unknown_column]"),
    ],
)
def test_mistakes(words, code, message):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


def test_a_refusal_is_json_too_and_fails_a_batch():
    result = run("t-test", CARS, "--outcome", "z", "--json")
    assert (result.exit_code, json.loads(result.stdout)["code"]) == (1, "unknown_column")
    result = run("batch", CARS, "--analyses", '{"analysis": "t-test", "outcome": "z"}')
    assert (result.exit_code, "unknown_column" in result.stdout) == (1, True)


def test_a_batch_shows_each_group_with_its_warnings():
    item = '{"analysis": "t-test", "outcome": "y"}'
    result = run(
        "batch", "-", "--by", "g", "--analyses", item, input="g,y\n" + "a,1\na,2\nb,1\nb,3\nb,\n"
    )
    assert "g = b" in result.stdout
    assert "Warning on 'results[1].result': Dropped 1" in result.stderr


def test_limits_are_those_of_the_service():
    result = run("describe", CARS, env={"BETAHAT_MAX_CELLS": "10"})
    assert "max_cells" in result.stderr


def test_data_cannot_drive_the_terminal_and_warnings_stay_off_the_output():
    result = run("describe", "-", input="g;y\n\x1b[2Ja;1\nb;2\n", color=True)
    assert "\\x1b[2Ja" in result.stdout
    assert "[file_guess]" in result.stderr
    assert "\x1b" not in result.stdout
