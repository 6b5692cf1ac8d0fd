"""Which blocks a reply gets."""

import pytest

from betahat_schemas.analyses import ANALYSES
from betahat_schemas.explained import Explained
from tests.support import call, dataset

EXPLAINED = [path for path, kind in ANALYSES.items() if issubclass(kind.reply_type(), Explained)]


@pytest.mark.parametrize("path", EXPLAINED)
def test_a_reply_has_the_blocks_that_were_asked_for_and_no_others(path):
    for asked, other in (("text", "r_code"), ("r_code", "text")):
        reply = call(path, **{**ANALYSES[path].example, "include": [asked]})
        assert reply[asked]
        assert (reply[other], reply["plots"]) == (None, None)


def test_each_whole_fit_inside_a_reply_explains_itself():
    request = {"data": dataset("mtcars"), "model": "mpg ~ wt + hp", "include": ["text", "r_code"]}
    screened = call("regression/linear/outliers", **request)
    rest = call("regression/linear", **request, exclude_rows=screened["flagged_rows"])
    for name, alone in (
        ("with_outliers", call("regression/linear", **request)),
        ("without_outliers", rest),
    ):
        assert (screened[name]["text"], screened[name]["r_code"]) == (
            alone["text"],
            alone["r_code"],
        )
