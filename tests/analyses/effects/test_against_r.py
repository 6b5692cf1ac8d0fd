import pytest

from tests.fits import fitted
from tests.support import assert_close, call, reference


def part(expected, fields, keep):
    """The expected reply with only these fields of its contrasts, or with all the others."""
    rows = expected.get("contrasts", [])
    chosen = [{key: row[key] for key in row if (key in fields) == keep} for row in rows]
    return {"contrasts": chosen} if rows else {}


@pytest.mark.parametrize("name", reference("effects"))
def test_matches_r(name):
    case = reference("effects")[name]
    reply = call(case["path"], fitted_model=fitted(**case["fit"]), **case["request"])
    expected = case["expected"]
    # R's qtukey stops at four decimals, and its ptukey is good to about eight.
    rough = ("p_adjusted", "ci_lower", "ci_upper") if reply.get("adjust") == "tukey" else ()
    assert_close(reply, expected | part(expected, rough, keep=False), rtol=1e-7)
    assert_close(reply, part(expected, rough, keep=True), rtol=1e-5, atol=1e-8)
