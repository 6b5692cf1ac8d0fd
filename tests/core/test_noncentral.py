import mpmath as mp
import numpy as np
import pytest
from scipy import special

from betahat.core.noncentral import f_upper_tail, t_noncentrality, t_upper_tail
from tests.support import assert_close


def exact_t_tail(t, df, shift):
    """The average of Φ(shift - t · S) over the distribution of S, in 30 digits."""
    with mp.workdps(30):
        half, spread = mp.mpf(df) / 2, 1 / mp.sqrt(2 * df)
        constant = mp.log(2) + half * mp.log(half) - mp.loggamma(half)

        def integrand(s):
            return mp.ncdf(shift - t * s) * mp.exp(constant + (df - 1) * mp.log(s) - half * s * s)

        knots = [1 + k * spread for k in (-12, -4, 0, 4, 12)]
        knots += [(mp.mpf(shift) + k) / t for k in (-9, 0, 9)]
        knots = sorted({0, *(knot for knot in knots if 0 < knot <= 1 + 12 * spread)})
        return float(mp.quad(integrand, knots, method="gauss-legendre"))


@pytest.mark.parametrize(
    ("t", "df", "shift"),
    [
        (2.0, 10, 1.5),
        (1.97, 398, -10.0),
        (-1.97, 398, 10.0),
        (5.6, 2 * 10**9, 6.0),
        (6e7, 1, 5e7),
        (1e4, 2, 1.4e4),
        (70.0, 30, 60.0),
        (52.0, 1400, 51.0),
        (52.0, 1300, 51.0),
        (-501.0, 10**6, -500.0),
        (1e6, 10**6, 1.001e6),
        (2.0, 5, 1e9),
    ],
)
def test_t_tail_matches_exact_arithmetic(t, df, shift):
    assert_close(float(t_upper_tail(t, df, shift)), exact_t_tail(t, df, shift), 0, atol=1e-12)


@pytest.mark.parametrize("df1", [1, 3, 200])
@pytest.mark.parametrize("noncentrality", [5, 2499, 2501, 2.1e4, 1e9, 1e18])
def test_f_tail_on_two_degrees_of_freedom_has_a_closed_form(df1, noncentrality):
    # The denominator is exponential, so the tail is the numerator's moment generating function.
    f = 1 + noncentrality / df1
    rate = 2 / (df1 * f)
    exact = -np.expm1(-noncentrality * rate / 2 / (1 + rate) - df1 / 2 * np.log1p(rate))
    assert_close(float(f_upper_tail(f, df1, 2, noncentrality)), exact, 0, atol=1e-10)


def test_f_tail_is_right_where_the_series_gives_up():
    assert f_upper_tail(np.linspace(1, 1.1, 50), 6454, 4e7, 5660).tolist() == [1] * 50
    assert_close(float(f_upper_tail(0.5, 1, 9992, 1e-316)), special.fdtrc(1, 9992, 0.5))


def test_f_tail_agrees_with_the_series_where_both_work():
    assert_close(float(f_upper_tail(600, 5, 9, 3000)), 1 - special.ncfdtr(5, 9, 3000, 600))


@pytest.mark.parametrize("t", [0, -2.5, 49, 1e3, 1e15])
@pytest.mark.parametrize("df", [1, 12, 10**7])
@pytest.mark.parametrize("tail", [1e-6, 0.025, 0.9])
def test_noncentrality_inverts_the_tail(t, df, tail):
    assert_close(float(t_upper_tail(t, df, t_noncentrality(t, df, tail))), tail, rtol=1e-7)
