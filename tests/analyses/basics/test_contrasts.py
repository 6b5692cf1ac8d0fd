import numpy as np
import pytest

from tests.support import assert_close, call, refusal, warning_codes

LEVELS = ["a", "b", "c"]


def check(coding):
    return call("contrasts", levels=LEVELS, coding=coding)


def test_codes_are_not_weights():
    row = {"first": [1, -0.5, -0.5]}
    as_codes, as_weights = check({"codes": row}), check({"contrasts": row})
    assert_close(as_codes["estimates"], {"first": [2 / 3, -1 / 3, -1 / 3]})
    assert_close(as_weights["codes"], {"first": [2 / 3, -1 / 3, -1 / 3]})
    assert as_weights["estimates"]["first"] == row["first"]
    assert as_weights["dot_products"]["first"] == {"first": 1.5, "orthogonal 1": 0}
    assert as_weights["orthogonal"]


@pytest.mark.parametrize(
    ("coding", "sum_to_zero", "orthogonal"),
    [
        ("treatment", False, False),
        ("effect", True, False),
        ("helmert", True, True),
        ("successive", True, False),
        ("polynomial", True, True),
    ],
)
def test_estimates_are_what_least_squares_on_the_codes_gives(coding, sum_to_zero, orthogonal):
    reply, means = check(coding), np.array([10.0, 5, 3])
    design = np.column_stack([np.ones(3), *reply["codes"].values()])
    weights = np.array(list(reply["estimates"].values()))
    assert_close((weights @ means).tolist(), np.linalg.solve(design, means)[1:])
    assert (reply["sum_to_zero"], reply["orthogonal"]) == (sum_to_zero, orthogonal)


@pytest.mark.parametrize(
    ("rows", "sum_to_zero"),
    [
        ({"p": [1, -0.5, 0.5], "q": [0, 1, -1]}, False),
        ({"p": [1, -1, 0], "q": [2, -2, 0]}, True),
        ({"p": [1, -1, 0], "q": [1, 0, -1], "r": [0, 1, -1]}, True),
    ],
)
def test_bad_weights_are_reported(rows, sum_to_zero):
    reply = check({"contrasts": rows})
    expected = {"codes": None, "estimates": rows, "sum_to_zero": sum_to_zero, "orthogonal": False}
    assert_close(reply, expected)
    assert reply["dot_products"]["p"]["q"] == np.dot(rows["p"], rows["q"])
    assert warning_codes(reply) == {"invalid_contrast"}


def test_a_malformed_request_is_refused():
    problem = refusal("contrasts", levels=LEVELS, coding={"codes": {"p": [1, -1]}})
    assert (problem.code, problem.errors[0].pointer) == ("invalid_contrast", "/coding/codes/p")
    assert refusal("contrasts", levels=[1, "1", 2]).code == "invalid_request"
