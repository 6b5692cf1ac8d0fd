import numpy as np
import pytest

from betahat.core.bayes.correlation import Correlation
from betahat.core.bayes.parameters import weigh_parameter
from tests.support import assert_close, call, dataset, reference, refusal, warning_codes

CARS = dataset("mtcars")


def correlate(x, y, **options):
    return call("bayes/correlation", data={"x": x, "y": y}, x="x", y="y", **options)


@pytest.mark.parametrize(
    ("name", "x", "y", "options"),
    [
        ("flat", CARS["mpg"], CARS["qsec"], {}),
        ("narrow", CARS["mpg"][:8], CARS["wt"][:8], {"prior_width": 1 / 3}),
        ("greater", CARS["wt"], CARS["qsec"], {"alternative": "greater"}),
    ],
)
def test_matches_r(name, x, y, options):
    reply, expected = correlate(x, y, **options), reference("bayes")["correlation"][name]
    # For one side, correlationBF uses Jeffreys' approximation to the likelihood.
    tolerance = 0.02 if name == "greater" else 1e-8
    assert reply["log_bf10"] == pytest.approx(expected["log_bf10"], abs=tolerance)
    assert_close(reply["posterior"], expected["posterior"], rtol=1e-7)
    summary = call("bayes/correlation", r=np.corrcoef(x, y)[0, 1], n=len(x), **options)
    assert_close(summary, {key: reply[key] for key in ("r", "log_bf10", "posterior")})


def test_units_order_and_missing_rows_change_nothing():
    x, y = np.array(CARS["mpg"]), np.array(CARS["qsec"])
    changed = correlate([*(y[::-1] * 1e-40), None], [*(x[::-1] + 1e5), 3])
    assert changed["log_bf10"] == pytest.approx(correlate(x, y)["log_bf10"])
    assert changed["n"] == 32


def test_sensitivity_is_the_factor_at_other_widths():
    for row in call("bayes/correlation", r=0.3, n=50)["sensitivity"]:
        assert_close(call("bayes/correlation", r=0.3, n=50, prior_width=row["prior_width"]), row)


def test_a_correlation_that_rounds_to_one_keeps_its_evidence():
    x, noise = np.array([-1, -1, 1, 1] * 3), np.array([-1, 1, -1, 1] * 3)
    near, nearer = (correlate(x, x + noise * 2.0**-power)["log_bf10"] for power in (28, 29))
    # The factor grows as (1 - r²)^(2 - n/2).
    assert nearer - near == pytest.approx(4 * np.log(4), abs=1e-5)


@pytest.mark.parametrize(
    ("y", "r", "code"), [([0.1, 0.4, 0.7, 1.0], 1, "perfect_fit"), ([0.1] * 4, None, "undefined")]
)
def test_degenerate_data_gives_nulls(y, r, code):
    reply = correlate([1, 2, 3, 4], y)
    assert (reply["r"], reply["log_bf10"], reply["evidence"]) == (r, None, None)
    assert set(reply["posterior"].values()) == {None}
    assert warning_codes(reply) == {code}


def test_curves_are_densities_of_rho():
    curves = weigh_parameter(Correlation(0.5, 0.75, 25), 1.0, "two_sided").curves()
    assert curves.prior == pytest.approx(0.5)
    assert np.trapezoid(curves.posterior, curves.x) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"r": 0.3}, "invalid_request"),
        ({"r": 0.3, "n": 2}, "invalid_request"),
        ({"r": 0.3, "n": 9, "data": CARS}, "invalid_request"),
        ({"x": "mpg", "y": "wt"}, "invalid_request"),
        ({"x": "mpg", "y": "mpg", "data": CARS}, "invalid_request"),
        ({"x": "mpg", "y": "weight", "data": CARS}, "unknown_column"),
        ({"x": "a", "y": "b", "data": {"a": [1, 2], "b": [2, 1]}}, "too_few_rows"),
    ],
)
def test_refusals(options, code):
    assert refusal("bayes/correlation", **options).code == code
