import pytest

from tests.support import refusal

GOOD = {"data": {"y": [1, 2, 3, 5], "g": ["a", "a", "b", "b"]}, "outcome": "y"}


def mistakes(**changes):
    problem = refusal("t-test", **GOOD | changes)
    assert problem.code == "invalid_request"
    return [(mistake.pointer, mistake.detail) for mistake in problem.errors]


@pytest.mark.parametrize(
    ("changes", "pointer", "words"),
    [
        ({"grup": "g"}, "/grup", "'grup' is not a known field. Did you mean 'group'?"),
        ({"file": {"header_row": 10**30}}, "/file/header_row", "should be less than"),
        ({"dta": {}}, "/dta", "Did you mean 'data'?"),
        ({"a/b~": 1}, "/a~1b~0", "Choose from 'data', 'outcome', "),
        (
            {"confidence_level": 95},
            "/confidence_level",
            "'confidence_level' should be less than 1.",
        ),
        ({"alternative": "two.sided"}, "/alternative", "'two_sided', 'greater' or 'less'."),
        ({"exclude_rows": [0, 1.5]}, "/exclude_rows/1", "should be a whole number."),
        ({"variables": {"g": {"levls": []}}}, "/variables/g/levls", "Did you mean 'levels'?"),
        ({"variables": {"g": {"levels": []}}}, "/variables/g/levels", "at least 1 item, not 0."),
        (
            {"variables": {"g": {"type": "date", "levels": ["a"]}}},
            "/variables/g",
            ": A date column",
        ),
    ],
)
def test_a_mistake_is_located_and_worded(changes, pointer, words):
    [(found, detail)] = mistakes(**changes)
    assert found == pointer
    assert words in detail


@pytest.mark.parametrize(
    ("coding", "place", "words"),
    [
        ("helmrt", "", "'polynomial', or an object."),
        ({"contrast": {"c": [1, -1]}}, "/contrast", "Did you mean 'contrasts'?"),
        ({"codes": {"c": [1, "x"]}}, "/codes/c/1", "should be a number."),
    ],
)
def test_a_value_that_fits_no_branch_of_a_union_is_one_mistake(coding, place, words):
    [(pointer, detail)] = mistakes(variables={"g": {"coding": coding}})
    assert pointer == "/variables/g/coding" + place
    assert detail.endswith(words)


def test_a_misspelt_required_field_is_one_mistake_and_an_absent_one_another():
    groups = [{"mean": 1, "s": 1, "n": 3}, {"mean": 1, "n": 3}]
    assert [pointer for pointer, _ in mistakes(groups=groups)] == ["/groups/0/s", "/groups/1/sd"]


def test_bulk_mistakes_are_cut_short_and_not_echoed():
    assert len(mistakes(exclude_rows=["x"] * 1000)) == 20
    assert len(str(mistakes(**{"k" * 100_000: "v" * 100_000}))) < 400
