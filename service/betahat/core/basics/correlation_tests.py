"""Tests and intervals for correlations."""

from functools import cache
from itertools import combinations
from math import atanh, inf, nan
from typing import Any

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.basics.pearson import Pairs
from betahat.core.estimates import t_interval, t_p_value

#: The most untied rows for which the p-value is exact, as in R's `cor.test`.
_EXACT_UP_TO = {"spearman": 9, "kendall": 49}


def infer(
    pairs: Pairs, method: str, null_value: float, alternative: str, level: float
) -> dict[str, Any]:
    """The wire's vocabulary and `test`, a column each. P-values are those of R's `cor.test`."""
    r, n = pairs.r, pairs.n - pairs.controls
    z, z_error = _fisher(pairs, method)
    df = np.where(np.isnan(r) | (n < 3), nan, n - 2.0)
    if method != "kendall":
        test, std_error = "t", np.sqrt(pairs.unexplained / df)
    else:
        untied_error = np.sqrt((4 * n + 10) / (9.0 * n * (n - 1)))
        null_error = untied_error if pairs.null_error is None else pairs.null_error
        test, std_error = "z", null_error + 0 * df
    statistic = r / std_error
    if null_value:
        test, statistic = "fisher_z", (z - atanh(null_value)) / z_error
    p_value = t_p_value(statistic, df if test == "t" else inf, alternative)
    tests = np.full(len(r), test, dtype=object)
    if pairs.untied is not None and not null_value:
        is_exact = pairs.untied & (n <= _EXACT_UP_TO[method]) & ~np.isnan(r)
        tests[is_exact] = "exact"
        for size in set(n[is_exact].tolist()):
            at = is_exact & (n == size)
            p_value[at] = _exact_p_value(r[at], _null_distribution(method, size), alternative)
    # A perfect r is infinite on Fisher's scale, where it would cancel with an open end.
    centre = np.clip(z, -1e3, 1e3) + 0 * z_error
    lower, upper = np.tanh(t_interval(centre, z_error, inf, level, alternative))
    return {
        "estimate": r,
        "std_error": std_error,
        "statistic": statistic,
        "df": df if test == "t" else df * nan,
        "p_value": p_value,
        "ci_lower": lower,
        "ci_upper": upper,
        "test": tests,
    }


def compare(pairs: Pairs, alternative: str, level: float) -> dict[str, Any]:
    """The first of two independent Pearson correlations minus the second.

    The test is Fisher's z, and the interval is Zou's (2007).
    """
    z, z_error = _fisher(pairs, "pearson")
    statistic = (z[0] - z[1]) / np.hypot(*z_error)
    sided = level if alternative == "two_sided" else 2 * level - 1
    below, above = np.abs(np.tanh(t_interval(z, z_error, inf, sided)) - pairs.r)
    estimate = pairs.r[0] - pairs.r[1]
    reach = np.copysign(np.hypot([below[0], above[0]], [above[1], below[1]]), sided)
    return {
        "estimate": estimate,
        "std_error": np.sqrt(np.sum(pairs.unexplained / (pairs.n - 2))),
        "statistic": statistic,
        "df": nan,
        "p_value": t_p_value(statistic, inf, alternative),
        "ci_lower": -2.0 if alternative == "less" else estimate - reach[0],
        "ci_upper": 2.0 if alternative == "greater" else estimate + reach[1],
        "test": "fisher_z",
    }


def _fisher(pairs: Pairs, method: str) -> tuple[Floats, Floats]:
    """atanh r and its standard error: by Bonett and Wright (2000) for ranks."""
    r, n = pairs.r, pairs.n - pairs.controls
    spare = n - (4.0 if method == "kendall" else 3.0)
    variance = {"pearson": 1.0, "spearman": 1 + r * r / 2, "kendall": 0.437}[method]
    # A sample in perfect order says little of the population's, so it has no interval of width 0.
    is_known = (spare > 0) & ((pairs.unexplained > 0) | (method == "pearson"))
    z = np.arcsinh(r / np.sqrt(pairs.unexplained))
    return z, np.sqrt(variance / np.where(is_known, spare, nan))


def _exact_p_value(r: Floats, cumulative: Floats, alternative: str) -> Floats:
    """`cumulative` is P(R ≤ r) on an even grid from -1 to 1. Symmetry gives the upper tail."""
    toward = -np.abs(r) if alternative == "two_sided" else r if alternative == "less" else -r
    tail = cumulative[np.rint((toward + 1) / 2 * (len(cumulative) - 1)).astype(np.intp)]
    return np.minimum(2 * tail if alternative == "two_sided" else tail, 1.0)


@cache
def _null_distribution(method: str, n: int) -> Floats:
    """The distribution function of tau or rho over all n! orders."""
    ways = _orders_by_inversions(n) if method == "kendall" else _orders_by_squared_gaps(n)
    running = ways.cumsum()
    cumulative: Floats = running / running[-1]
    return cumulative


def _orders_by_inversions(n: int) -> Floats:
    """The k-th item adds from 0 to k - 1 inversions, wherever the earlier ones stand."""
    ways = np.ones(1)
    for k in range(2, n + 1):
        ways = np.convolve(ways, np.ones(k))
    return ways


def _orders_by_squared_gaps(n: int) -> Floats:
    """Counts by Σ(rank gap)², which is even, built up over the sets of ranks used so far."""
    size = (n**3 - n) // 3 + 1
    ways: dict[frozenset[int], Floats] = {frozenset(): np.eye(1, size)[0]}
    for place in range(n):
        for used in map(frozenset, combinations(range(n), place + 1)):
            ways[used] = total = np.zeros(size)
            for rank in used:
                gap = (rank - place) ** 2
                total[gap:] += ways[used - {rank}][: size - gap]
    return ways[frozenset(range(n))][::2]
