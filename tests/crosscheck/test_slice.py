"""A few requests of the cross-check, and proof that it notices a wrong number."""

import pytest

from tests.crosscheck.__main__ import crosscheck
from tests.crosscheck.agreement import Ledger
from tests.crosscheck.comparison import compare
from tests.crosscheck.scripts import lacking, run_scripts
from tests.support import call, dataset

pytestmark = pytest.mark.skipif(lacking(), reason=f"needs {lacking()}")


def test_the_first_requests_agree_with_r():
    for *_, ledger in crosscheck(range(8)):
        assert (ledger.differences, ledger.agreed.total() > 0) == ([], True)


def test_an_error_of_a_hundred_thousandth_is_noticed():
    cars = dataset("mtcars")
    reply = call("regression/linear", data=cars, model="mpg ~ wt + hp", include=["r_code"])
    (result,) = run_scripts([(reply["r_code"] + "sqrt(2)", cars)])
    reply["coefficients"][1]["std_error"] *= 1 + 1e-5
    reply["terms"][0]["vif"] *= 1 + 1e-5
    compare(ledger := Ledger(), reply, result["printed"])
    found = [line.split(":")[0] for line in ledger.differences]
    assert found == ["coefficients[1] std_error", "terms[0] vif", "an unread result"]
