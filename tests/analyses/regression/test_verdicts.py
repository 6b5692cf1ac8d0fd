"""Verdicts and red flags fire on the fault that they name, and stay quiet otherwise."""

import numpy as np
import pytest
from scipy import stats

from betahat.core.regression.effect_sizes import r_squared_interval
from tests.support import call, warning_codes


def fit(model="y ~ x", **data):
    return call("regression/linear", data=data, model=model)


def flagged(reply):
    return {name for name, check in reply["diagnostics"].items() if check["verdict"] == "check"}


def noise(count, rows=400):
    return np.random.default_rng(11).normal(size=(count, rows))


def test_clean_data_raises_nothing():
    x, z, e = noise(3)
    reply = fit("y ~ x + z", x=x, z=z, y=x + e)
    assert (flagged(reply), reply["warnings"]) == (set(), [])


def test_each_fault_raises_its_own_verdict_with_a_cure():
    x, z, e = noise(3)
    faults = {
        "linearity": (fit(x=x, y=x + 0.4 * x**2 + e), "poly("),
        "homoscedasticity": (fit(x=x, y=x + e * np.exp(0.4 * x)), "hc3"),
        "normality": (fit(x=x, y=x + np.exp(e / 2)), "bootstrap"),
        "independence": (fit(x=x, y=x + e + 0.5 * np.roll(e, 1)), "cluster"),
        "collinearity": (fit("y ~ x + z", x=x, z=x + 0.1 * z, y=x + e), "'z'"),
        "influence": (fit(x=x, y=x + e + 9 * (np.arange(400) == 17)), "exclude_rows"),
    }
    for name, (reply, cure) in faults.items():
        assert name in flagged(reply)
        assert cure in reply["diagnostics"][name]["advice"]
    assert faults["influence"][0]["diagnostics"]["influence"]["rows"][0] == 17


def test_unequal_variance_is_seldom_taken_for_curvature():
    checks = []
    for seed in range(60):
        x, e = np.random.default_rng(seed).normal(size=(2, 500))
        checks.append(fit(x=x, y=x + e * np.exp(x / 2))["diagnostics"]["linearity"])
    assert sum(check["p_value"] < 0.05 for check in checks) > 15
    assert sum(check["verdict"] == "check" for check in checks) < 7
    assert "linearity" in flagged(fit(x=x, y=x + 0.5 * x**2 + e * np.exp(x / 2)))


def test_at_large_n_a_slight_departure_is_significant_but_ok():
    x, e = noise(2, 200_000)
    y = x + 0.015 * x**2 + (e + 0.02 * e**2 + 0.03 * np.roll(e, 1)) * np.exp(0.015 * x)
    reply = fit(x=x, y=y)
    checks = reply["diagnostics"]
    assert max(checks[name]["p_value"] for name in list(checks)[:4]) < 1e-4
    assert flagged(reply) == set()
    assert len(checks["influence"]["rows"]) == 100
    residuals = y - np.polyval(np.polyfit(x, y, 1), x)
    assert checks["normality"]["statistic"] == pytest.approx(stats.jarque_bera(residuals)[0])


def test_a_variables_own_powers_and_products_are_no_collinearity():
    x, z, e = noise(3)
    reply = fit("y ~ x * z + I(x^2) + I(x * z^2)", x=x + 20, z=z + 20, y=x + e)
    assert reply["terms"][0]["vif"] > 100
    assert reply["diagnostics"]["collinearity"]["max_vif"] < 1.1
    assert not warning_codes(reply) & {"near_duplicate", "sign_flip"}


def test_methods_that_need_many_rows_or_clusters_warn_without_them():
    x, y = noise(2)
    request = {"data": {"x": x, "y": y, "few": np.arange(400) % 8}, "model": "y ~ x"}

    def warns(**options):
        return "small_sample" in warning_codes(call("regression/linear", **request, **options))

    small = {"exclude_rows": np.arange(370)}
    assert warns(standard_errors={"cluster": "few"})
    assert warns(bootstrap={"cluster": "few"})
    assert warns(bootstrap={}, **small)
    assert warns(standard_errors="hc0", **small)
    assert not warns(standard_errors="hc3", **small)
    assert not warns(standard_errors="hc0", bootstrap={})


@pytest.mark.parametrize(
    ("path", "spec"), [("correlations", {}), ("regression/robust", {"model": "y ~ x"})]
)
def test_intervals_that_assume_equal_variance_warn_without_it(path, spec):
    x, e = noise(2)

    def warns(y, unit=1, order=slice(None)):
        data = {"x": (x * unit + 7 * unit)[order], "y": y[order]}
        return "narrow_interval" in warning_codes(call(path, data=data, **spec))

    unequal = x / 2 + e * np.exp(x / 2)
    gappy = np.where(np.arange(400) % 7, unequal, None)
    assert [warns(unequal), warns(unequal, 1e-30, np.argsort(x)), warns(gappy)] == [True] * 3
    assert [warns(x / 2 + e), warns(5 * x + e, 1e30), warns(e)] == [False] * 3


def test_red_flags():
    x, z, e, *rest = noise(25)
    assert "near_duplicate" in warning_codes(fit("y ~ x + z", x=x, z=x + 0.3 * z, y=e))
    assert "high_r_squared" in warning_codes(fit(x=x, y=x + 0.2 * e))
    flipped = fit("y ~ x + z", x=x, z=x + z, y=2 * x - 0.5 * (x + z) + e)
    assert [w["terms"] for w in flipped["warnings"] if w["code"] == "sign_flip"] == [["z"]]
    many = fit(
        "y ~ .",
        x=x,
        y=0.13 * x + e - x * (x @ e) / (x @ x),
        **{f"v{i}": v for i, v in enumerate(rest)},
    )
    assert "overall_not_significant" in warning_codes(many)
    assert "few_rows_per_predictor" in warning_codes(fit("y ~ .", x=x[:15], z=z[:15], y=e[:15]))


@pytest.mark.parametrize(
    ("r_squared", "slopes", "rows"), [(0.3, 3, 40), (0.8, 10, 25), (0.02, 2, 5000), (0.999, 1, 300)]
)
def test_the_r_squared_limits_leave_their_tails_under_the_exact_distribution(
    r_squared, slopes, rows
):
    """Given ρ², R² is a negative binomial mixture of betas (Fisher 1928)."""
    df = rows - slopes - 1
    limits = r_squared_interval(r_squared / (1 - r_squared), slopes, df, 0.05)
    for limit, tail in zip(limits, (0.05, 0.95), strict=True):
        mixing = stats.nbinom((rows - 1) / 2, 1 - limit)
        j = np.arange(mixing.ppf(1 - 1e-9) + 1)
        exact = mixing.pmf(j) @ stats.beta.sf(r_squared, slopes / 2 + j, df / 2)
        assert exact == pytest.approx(tail, abs=0.001)


def test_the_r_squared_interval_starts_at_zero_exactly_when_the_f_test_fails():
    critical = stats.f.isf(0.05, 3, 50) * 3 / 50
    assert r_squared_interval(critical * 0.999, 3, 50, 0.05)[0] == 0
    assert r_squared_interval(critical * 1.001, 3, 50, 0.05)[0] > 0
    assert r_squared_interval(0, 3, 50, 0.05) == (0, 0)
    assert r_squared_interval(1e22, 3, 10**7, 0.05) == pytest.approx((1, 1))
