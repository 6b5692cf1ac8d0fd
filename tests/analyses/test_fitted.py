"""The stored format. Every later release must open tests/data/format_1.json: never rewrite it."""

import json
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pytest
from pydantic import ValidationError

from betahat.core.problems import RefusalError
from tests.fits import fitted, signed
from tests.support import assert_close, call, dataset, refusal

STORED = dataset("format_1")
MODEL = STORED["functions"]["fitted_model"]
ROWS = STORED["functions"]["data"]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_predicts_as_it_did(name):
    case = STORED[name]
    reply = call("predict", fitted_model=case["fitted_model"], data=case["data"])
    assert_close(reply["predictions"], case["predictions"])


def test_its_size_does_not_grow_with_the_rows():
    generator = np.random.default_rng(0)
    data = dict(zip("yxzw", generator.uniform(1, 2, (4, 5000)), strict=True))
    data["c"] = np.arange(5000) // 2
    model = fitted("y ~ x + z", data, weights="w", standard_errors={"cluster": "c"})
    assert len(json.dumps(model)) < 1500


def places(value, path=()):
    """The path to every value within a value."""
    inner = value.items() if isinstance(value, dict) else ()
    for step, item in enumerate(value[:3]) if isinstance(value, list) else inner:
        yield (*path, step), item
        yield from places(item, (*path, step))


def changed(path, value):
    """A copy of the model with another value at `path`, or with none if the value is `...`."""
    model = parent = deepcopy(MODEL)
    for step in path[:-1]:
        parent = parent[step]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return model


def nudged(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        return float(np.nextafter(value, np.inf))
    return value - 1 if isinstance(value, int) else f"{value}x"


def test_any_cut_or_edit_is_one_mistake():
    for path, value in places(MODEL):
        for other in (..., nudged(value)):
            problem = refusal("predict", fitted_model=changed(path, other), data=ROWS)
            assert [error.pointer for error in problem.errors] == ["/fitted_model"], path
            assert "cut off or edited" in problem.detail, path


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"format": 2, "other": 1}, "newer"),
        (MODEL | {"format": 2}, "newer"),
        (MODEL | {"note": "mine"}, "edited"),
        ({}, "cut off"),
        (json.dumps(MODEL), "JSON object"),
    ],
)
def test_other_values_are_named(model, words):
    assert words in refusal("hypotheses", fitted_model=model, hypotheses=["x = 0"]).detail


ODD = {
    float: [0.0, -1.0, 1e308, 1e-320],
    int: [0, 7, 10**15, 10**30, -(10**30)],
    bool: [True, False],
    str: ["", "y", "g", "factor(x)", "log(g)", "poly(x, 999999999, raw = TRUE)", "x + g", "date"],
    list: [[], [[]], [[1.0]], ["g", "g"]],
    dict: [None, {}],
    type(None): [1.0, "%", MODEL["variables"]["g"]["factor"], MODEL["variables"]["x"]["summary"]],
}
REQUESTS = [
    ("predict", {"data": ROWS}),
    ("marginal-means", {"of": ["g"], "pairwise": True}),
    ("slopes", {"of": ["x"], "by": ["z"]}),
]


def test_a_forged_checksum_gains_only_an_answer_or_a_refusal():
    answered = 0
    for path, value in places(MODEL):
        for other in (..., *ODD[type(value)]):
            try:
                model = signed(changed(path, other))
            except ValidationError:
                continue
            with suppress(RefusalError):
                for operation, request in REQUESTS:
                    call(operation, fitted_model=model, **request)
                answered += 1
    assert answered > 100
