"""Every request of tests/reference/regression.R gives R's numbers."""

import pytest

from tests.support import assert_close, call, dataset, reference

CASES = {name: case for name, case in reference("regression").items() if "path" in case}


@pytest.mark.parametrize("name", CASES)
def test_reply_matches_r(name):
    case = CASES[name]
    reply = call(case["path"], data=dataset(case["data"]), **case["request"])
    is_closed_form = "linear" in case["path"]
    assert_close(reply, case["reply"], rtol=1e-8 if is_closed_form else 1e-6, atol=1e-13)
