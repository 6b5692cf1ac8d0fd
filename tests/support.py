"""Calls the service in process, on the same bytes that HTTP would carry."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from betahat.analyses.problems import problem_of
from betahat.analyses.requests import answer
from betahat.core.problems import RefusalError

ROOT = Path(__file__).parents[1]


def call(path, **request):
    """The reply to a request. Arrays may stand for lists."""
    body = json.dumps(request, default=lambda array: array.tolist(), allow_nan=False)
    return json.loads(answer(path, body.encode()).body)


def refusal(path, **request):
    """The problem that a request is refused with."""
    with pytest.raises(RefusalError) as caught:
        call(path, **request)
    return problem_of(caught.value)


@cache
def dataset(name):
    """A public data set of tests/data, as columns."""
    return json.loads((ROOT / "tests" / "data" / f"{name}.json").read_text())


@cache
def reference(name):
    """What tests/reference/NAME.R wrote."""
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())


def pluck(rows, field):
    return [row[field] for row in rows]


def warning_codes(reply):
    return set(pluck(reply["warnings"], "code"))


def assert_close(actual, expected, rtol=1e-9, atol=0.0, at=""):
    """Every value in `expected` is at the same place in `actual`, which may have more keys."""
    if isinstance(expected, np.ndarray):
        expected = expected.tolist()
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_close(actual[key], value, rtol, atol, f"{at}/{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), at
        for index, value in enumerate(expected):
            assert_close(actual[index], value, rtol, atol, f"{at}/{index}")
    elif isinstance(expected, int | float) and not isinstance(expected, bool):
        assert actual == pytest.approx(expected, rel=rtol, abs=atol or 1e-300), at
    else:
        assert actual == expected, at
