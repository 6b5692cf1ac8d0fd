from math import inf, sqrt

import numpy as np
import pytest
from scipy import integrate, special, stats

from betahat.core.studentized_range import quantile, upper_tail


@pytest.mark.parametrize("count", [2, 3, 10, 400])
@pytest.mark.parametrize("df", [1, 4, 45, inf])
def test_matches_scipys_quadrature(count, df):
    q = np.array([0.2, 3.0, 6.0])
    expected = stats.studentized_range.sf(q, count, df)
    np.testing.assert_allclose(upper_tail(q, count, df), expected, atol=2e-11, rtol=0)


@pytest.mark.parametrize(("q", "df"), [(12, inf), (20, inf), (15, 200), (40, 30), (1e6, 3)])
def test_the_far_tail_keeps_its_digits(q, df):
    """The range of three normals has a closed form in Owen's T, with nothing to cancel."""

    def range_tail(w):
        return 12 * special.owens_t(w / sqrt(2), 1 / sqrt(3))

    def integrand(s):
        return range_tail(q * s) * stats.chi.pdf(s, df, scale=df**-0.5)

    expected = range_tail(q)
    if df < inf:
        peak = (1 + q**2 / (2 * df)) ** -0.5
        expected = integrate.quad(integrand, 0, 8 * peak, points=[peak], epsabs=0, epsrel=1e-12)[0]
    assert upper_tail(np.array([q]), 3, df)[0] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("count", [2, 3, 25])
@pytest.mark.parametrize("df", [1, 12, 1e9, inf])
@pytest.mark.parametrize("level", [1e-20, 0.01, 0.95, 1 - 1e-15])
def test_the_quantile_inverts_the_tail(count, df, level):
    q = np.array([quantile(level, count, df)])
    assert upper_tail(q, count, df)[0] == pytest.approx(1 - level, rel=1e-9, abs=0)


@pytest.mark.parametrize("df", [5, inf])
def test_the_ends_and_undefined_values(df):
    tails = upper_tail(np.array([0, inf, np.nan]), 4, df)
    np.testing.assert_allclose(tails, [1, 0, np.nan], atol=1e-13)
