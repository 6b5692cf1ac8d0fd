"""Log Bayes factors in 30-digit arithmetic, where R overflows or approximates.

Each uses another formula than the service does, where there is one. It takes a few minutes:
python tests/reference/bayes_precise.py
"""

import json
from itertools import product
from pathlib import Path

from mpmath import mp, mpf

mp.dps = 30
HALF = mpf(1) / 2
SIZES = [3, 4, 10, 29, 30, 1000, 1_000_000]
NEAR_ONE = 1 - 1e-9


def log_integral(log_f, cuts):
    """log ∫ exp(log_f), leaving out the pieces that lie far below the highest cut."""
    heights = [log_f(cut) for cut in cuts]
    peak = max(heights)
    kept = [index for index, height in enumerate(heights) if height > peak - 45]
    cuts = cuts[max(kept[0] - 1, 0) : kept[-1] + 2]
    area = mp.quad(lambda x: mp.exp(log_f(x) - peak), cuts, method="gauss-legendre", maxdegree=5)
    return peak + mp.log(area)


def over_g(log_f, rate):
    """The log expectation of exp(log_f(g)), where g is inverse gamma with shape ½."""

    def log_integrand(u):
        return log_f(mp.exp(u)) + mp.log(rate / mp.pi) / 2 - u / 2 - rate / mp.exp(u)

    return log_integral(log_integrand, [mpf(u) for u in range(-20, 100)])


def hypergeometric(a, b, c, x):
    """₂F₁. For large c the series converges at once, while mpmath's transformations crawl."""
    if c < 100:
        return mp.hyp2f1(a, b, c, x)
    total = term = mpf(1)
    for k in range(60):
        term *= (a + k) * (b + k) / ((c + k) * (k + 1)) * x
        total += term
    return total


def log_t_cdf(x, df):
    if x > 0:
        return mp.log(-mp.expm1(log_t_cdf(-x, df)))
    if df < 2000:
        return mp.log(mp.betainc(df / 2, HALF, 0, df / (df + x * x), regularized=True) / 2)
    step = (df + x * x) / (df * (1 - x))
    cuts = [x - step * k for k in (60, 20, 6, 2, 0)]
    tail = log_integral(lambda u: -(df + 1) / 2 * mp.log1p(u * u / df), cuts)
    return tail - mp.log(mp.sqrt(df) * mp.beta(HALF, df / 2))


def t_test(d, n, scale, alternative):
    """Rouder et al. (2009), equation 1. Given g, the posterior odds of δ > 0 are those of a t."""
    t, df = d * mp.sqrt(n), mpf(n - 1)

    def log_factor(g):
        spread = 1 + n * g
        both = -mp.log(spread) / 2 - n * HALF * mp.log((df + t * t / spread) / (df + t * t))
        if alternative == "two_sided":
            return both
        x = t * mp.sqrt(n * g / spread * n / (df + t * t / spread))
        return both + mp.log(2) + log_t_cdf(x, mpf(n))

    return over_g(log_factor, mpf(scale) ** 2 / 2)


def correlation(r, n, width, alternative):
    """Ly et al. (2016): their closed form if two-sided, and otherwise the integral over ρ > 0."""
    r, shape = mpf(r), 1 / mpf(width)
    if alternative == "two_sided":
        a, c = HALF * (n - 1), HALF * n + shape
        series = (1 - r * r) ** (c - 2 * a) * hypergeometric(c - a, c - a, c, r * r)
        return mp.log(series * mp.beta(HALF, c - HALF) / mp.beta(HALF, shape))

    def log_integrand(z):
        rho = mp.tanh(z)
        series = hypergeometric(HALF, HALF, n - HALF, (1 + rho * r) / 2)
        powers = (n - 1 + 2 * shape) * mp.log(mp.sech(z)) - (n - 1.5) * mp.log1p(-rho * r)
        return powers + mp.log(series)

    near_zero = [mpf(2) ** power for power in range(-26, 0)]
    near_r = [mp.atanh(r) + k / mp.sqrt(n) for k in range(-12, 13, 2)]
    cuts = sorted({cut for cut in [*map(mpf, range(30)), *near_zero, *near_r] if cut >= 0})
    constant = hypergeometric(HALF, HALF, n - HALF, HALF) * mp.beta(HALF, shape) / 2
    return log_integral(log_integrand, cuts) - mp.log(constant)


def regression(odds, n, k, scale):
    """Liang et al. (2008), equation 6, under the Zellner-Siow prior; odds is R²/(1 - R²)."""

    def log_factor(g):
        return HALF * ((n - 1 - k) * mp.log1p(g) - (n - 1) * mp.log1p(g / (1 + mpf(odds))))

    return over_g(log_factor, n * mpf(scale) ** 2 / 2)


def table(function, *axes, keep=lambda *arguments: True):
    return [[*case, float(function(*case))] for case in product(*axes) if keep(*case)]


if __name__ == "__main__":
    effects = [0, 0.002, 0.4, 3, 31622.0]
    correlations = [0, 0.002, 0.4, 0.99, NEAR_ONE]
    tables = {
        "t_test": table(t_test, effects, [2, *SIZES], [0.05, 1.0], ["two_sided"])
        + table(t_test, [-31622.0, -3, -0.002, 0.4], [3, 30, 1_000_000], [0.7], ["greater"]),
        "correlation": table(correlation, correlations, SIZES, [0.3, 1.0, 1.9], ["two_sided"])
        + table(correlation, [-NEAR_ONE, -0.8, -0.002, 0.4, NEAR_ONE], SIZES, [1.0], ["greater"]),
        "regression": table(
            regression,
            [0, 1e-5, 0.5, 1e3, 1e9],
            [3, 4, 10, 22, 1000, 1_000_000],
            [1, 2, 8, 20, 200],
            [0.05, 0.5],
            keep=lambda odds, n, k, scale: n > k + 1,
        ),
    }
    lines = ",\n".join(f'"{name}": {json.dumps(rows)}' for name, rows in tables.items())
    Path(__file__).with_suffix(".json").write_text(f"{{\n{lines}\n}}\n")
