from math import lgamma, log

import numpy as np
import pytest
from scipy import special, stats

from betahat.core.bayes.regions import log_inside_and_outside, log_probability

GRID = np.linspace(-50, 130, 9001)


@pytest.fixture(autouse=True)
def _as_in_an_analysis():
    with np.errstate(all="ignore"):
        yield


def log_area(logs):
    return special.logsumexp(logs) + log(GRID[1] - GRID[0])


@pytest.mark.parametrize(("count", "error"), [(2, 1e-14), (4, 1e-12), (6, 1e-4), (15, 1e-3)])
def test_every_order_of_exchangeable_values_is_equally_likely(count, error):
    rows = np.diff(np.eye(count), axis=0) / 2**0.5
    found = log_probability(rows, np.zeros(count - 1))
    assert found == pytest.approx(-lgamma(count + 1), abs=error)


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize("correlation", [0.1, 0.99])
@pytest.mark.parametrize("shift", [-30, -3, 0, 40])
def test_both_tails_keep_their_relative_accuracy(count, correlation, shift):
    """Equally correlated values are independent given their common part."""
    bounds = shift + np.linspace(-0.4, 0.4, count)
    common, own = correlation**0.5, (1 - correlation) ** 0.5
    rows = np.column_stack([np.full(count, common), own * np.eye(count)])
    given = special.log_ndtr((common * GRID[:, None] - bounds) / own).sum(axis=1)
    expected = [log_area(p + stats.norm.logpdf(GRID)) for p in (given, np.log(-np.expm1(given)))]
    error = 1e-9 if count <= 3 else 1e-4
    assert log_inside_and_outside(rows, bounds) == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("correlation", [-0.9, -0.999, -0.999999])
def test_nearly_opposite_inequalities(correlation):
    rows = np.array([[1, 0], [correlation, (1 - correlation**2) ** 0.5]])
    exact = stats.multivariate_normal.cdf([0.6, -0.1], cov=rows @ rows.T)
    assert log_probability(rows, np.array([-0.6, 0.1])) == pytest.approx(log(exact), abs=1e-5)


@pytest.mark.parametrize("means", [(0, 0, 0, 0), (1, 2, 0, 3), (0, 5, 30, 10), (5, 5, 0, 1)])
def test_more_inequalities_than_dimensions(means):
    """Each of a and b is above each of c and d: integrate over the smaller of a and b."""
    rows = np.array([[1, 0, -1, 0], [1, 0, 0, -1], [0, 1, -1, 0], [0, 1, 0, -1]]) / 2**0.5
    a, b, c, d = (stats.norm(mean) for mean in means)
    smaller = np.logaddexp(a.logpdf(GRID) + b.logsf(GRID), b.logpdf(GRID) + a.logsf(GRID))
    inside = log_area(smaller + c.logcdf(GRID) + d.logcdf(GRID))
    found = log_inside_and_outside(rows, -rows @ means)
    assert found == pytest.approx((inside, np.log(-np.expm1(inside))), abs=2e-4)


@pytest.mark.parametrize(("lower", "upper"), [(-1, 2), (50, 50.01), (-60, -50), (-9, 9)])
def test_a_range(lower, upper):
    inside, outside = log_inside_and_outside(
        np.array([[1.0], [-1.0]]), np.array([lower, -upper], float)
    )
    middle = (lower + upper) / 2
    assert inside == pytest.approx(
        stats.norm.logpdf(middle) - stats.truncnorm.logpdf(middle, lower, upper), abs=1e-9
    )
    tails = np.logaddexp(stats.norm.logcdf(lower), stats.norm.logsf(upper))
    assert outside == pytest.approx(tails, abs=1e-9)
