import math

import pytest

from betahat.core import budget
from betahat.core.problems import RefusalError


def test_a_count_may_reach_its_limit_and_a_refusal_names_the_limit():
    with budget.account(budget.Limits(max_cells=10)):
        budget.require("max_cells", 10, "cells")
        with pytest.raises(RefusalError, match="11 cells, and the limit max_cells is 10") as caught:
            budget.require("max_cells", 11, "cells", "/data")
    assert (caught.value.code, caught.value.pointer) == ("too_much_work", "/data")
    assert budget.limits() == budget.Limits()


def test_times_add_up_over_a_request_and_memory_does_not():
    with budget.account(budget.Limits(max_work_seconds=0.5, max_memory_bytes=100)):
        budget.claim(seconds=0.2, memory=100)
        budget.claim(seconds=0.2, memory=100)
        with pytest.raises(RefusalError, match=r"0\.6 seconds .* max_work_seconds is 0\.5\."):
            budget.claim(seconds=0.2)


def test_a_job_is_handed_back_once_its_claims_pass_the_workers_patience():
    with budget.account(budget.Limits(), patience=1):
        budget.claim(seconds=1)
        with pytest.raises(budget.LongJobError):
            budget.claim(seconds=0.1)


@pytest.mark.parametrize("seconds", [1e6, math.inf, math.nan])
def test_a_hopeless_job_is_refused_at_once_and_not_handed_back(seconds):
    with budget.account(budget.Limits(), patience=1), pytest.raises(RefusalError):
        budget.claim(seconds=seconds)
