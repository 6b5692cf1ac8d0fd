"""Batches, which must equal their requests made one by one."""

import json

import pytest

from betahat.analyses import batch
from betahat.core import budget
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.batch import BatchReply
from tests.support import call, dataset, pluck, refusal, warning_codes
from tests.uploads import upload

DATA = {
    "y": [1, 2, 4, 3, 5, 9, 7, 6, None, 8],
    "site": ["b", "b", "b", "a", "a", "a", "a", None, "a", "b"],
}
MEAN = {"analysis": "t-test", "outcome": "y"}


def errors(reply):
    return [r["error"] and r["error"]["errors"][0]["pointer"] for r in reply["results"]]


@pytest.mark.parametrize("path", ANALYSES)
def test_every_analysis_answers_as_it_does_alone(path):
    example = dict(ANALYSES[path].example)
    if "seed" in ANALYSES[path].model_fields:
        example["seed"] = 1
    alone = call(path, **example)
    reply = call("batch", data=example.pop("data", None), analyses=[{"analysis": path, **example}])
    assert reply["results"][0]["result"] == alone
    typed = BatchReply.model_validate(reply).results[0].result
    assert type(typed) is ANALYSES[path].reply_type()


def test_groups_come_in_level_order_and_keep_their_row_numbers():
    reply = call("batch", data=DATA, by=["site"], analyses=[MEAN | {"id": "m"}, MEAN | {"id": 2}])
    results = reply["results"]
    assert [(r["group"]["site"], r["id"]) for r in results] == [
        ("a", "m"),
        ("a", 2),
        ("b", "m"),
        ("b", 2),
    ]
    assert [r["result"]["estimate"] for r in results] == [6, 6, 3.75, 3.75]
    assert results[0]["result"]["sample"]["dropped_rows"] == [8]
    assert (reply["sample"]["dropped_rows"], warning_codes(reply)) == ([7], {"rows_dropped"})


def test_several_by_columns_give_the_combinations_that_occur():
    cars = dataset("mtcars")
    variables = {"am": {"levels": [1, 0], "labels": ["manual", "automatic"]}}
    item = {"analysis": "t-test", "outcome": "mpg"}
    reply = call("batch", data=cars, variables=variables, by=["am", "gear"], analyses=[item])
    groups = [tuple(result["group"].values()) for result in reply["results"]]
    assert groups == [("manual", "4"), ("manual", "5"), ("automatic", "3"), ("automatic", "4")]


def test_one_failure_spoils_nothing_else_and_points_into_the_request():
    data = DATA | {"bad": [1] * 9 + ["oops"]}
    analyses = [
        MEAN | {"outcome": "z"},
        MEAN | {"nul_value": 1},
        MEAN | {"outcome": "bad"},
        MEAN | {"variables": {"z": {}}},
        MEAN | {"exclude_rows": [99]},
        MEAN | {"data": {}},
        MEAN,
    ]
    reply = call("batch", data=data, analyses=analyses)
    assert pluck(reply["results"], "status") == [422] * 6 + [200]
    assert reply["sample"]["n_used"] == 10
    assert errors(reply) == [
        "/analyses/0/outcome",
        "/analyses/1/nul_value",
        "/data/bad/9",
        "/analyses/3/variables/z",
        "/analyses/4/exclude_rows/0",
        "/analyses/5/data",
        None,
    ]


def test_an_items_declarations_add_to_the_batchs_and_reach_no_other_item():
    analyses = [
        MEAN | {"exclude_rows": [0, 9]},
        MEAN | {"variables": {"y": {"missing": [2]}}},
        MEAN,
    ]
    reply = call("batch", data=DATA, by=["site"], exclude_rows=[3], analyses=analyses)
    estimates = [result["result"]["estimate"] for result in reply["results"]]
    assert estimates == pytest.approx([7, 7, 7, 3, 13 / 3, 3.75])


def test_items_without_data_run_beside_those_with_it():
    summaries = {"analysis": "t-test", "groups": [{"mean": 1, "sd": 1, "n": 9}]}
    power = {"analysis": "power/t-test", "effect_size": 0.5, "power": 0.8}
    reply = upload("batch", "y\n1\n2\n6\n", analyses=[summaries, power, MEAN])
    assert pluck(reply["results"], "status") == [200] * 3


def test_a_coefficient_means_the_same_in_every_group_or_is_null():
    data = {
        "y": [1, 2, 4, 5, 8, 9, 3, 4, 6, 8],
        "g": list("aabbcc" + "bbcc"),
        "site": [1] * 6 + [2] * 4,
    }
    item = {"analysis": "regression/linear", "model": "y ~ g"}
    whole, part = pluck(call("batch", data=data, by=["site"], analyses=[item])["results"], "result")
    assert pluck(part["coefficients"], "term") == ["(Intercept)", "g[b]", "g[c]"]
    assert pluck(whole["coefficients"], "estimate") == pytest.approx([1.5, 3, 7])
    assert pluck(part["coefficients"], "estimate") == [None] * 3


def test_a_fault_in_one_item_is_its_own_but_a_long_job_stops_the_batch(monkeypatch):
    def fail(spec, table):
        raise error

    monkeypatch.setattr(batch, "analyse", fail)
    error = ZeroDivisionError("secret")
    reply = call("batch", data=DATA, analyses=[MEAN])
    assert reply["results"][0]["status"] == 500
    assert "secret" not in json.dumps(reply)
    error = budget.LongJobError()
    with pytest.raises(budget.LongJobError):
        call("batch", data=DATA, analyses=[MEAN])


def test_mistakes_in_the_batch_itself():
    assert "'t-test'" in refusal("batch", data=DATA, analyses=[{"analysis": "ttest"}]).detail
    assert refusal("batch", data=DATA, by=["z"], analyses=[MEAN]).errors[0].pointer == "/by/0"
    assert refusal("batch", data={"g": [None]}, by=["g"], analyses=[MEAN]).code == "too_few_rows"
    with budget.account(budget.Limits(max_batch_items=3)):
        problem = refusal("batch", data=DATA, by=["site"], analyses=[MEAN, MEAN])
    assert "max_batch_items" in problem.detail
