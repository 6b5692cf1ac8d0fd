"""Summarises bootstrap draws (Efron and Tibshirani 1993, chapters 13 and 14)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.bootstrap.plan import Plan, Statistic
from betahat.core.diagnostics.narrow_intervals import small_sample
from betahat.core.problems import Notice, listed

_BINS = 30
_CONCERNS = {
    "undefined": "Too few resamples could be used to summarise {}.",
    "bca_undefined": "The BCa interval is undefined for {}, so the percentile interval is given.",
    "bootstrap_bias": "The bootstrap bias is over a quarter of the standard error for {}. "
    "Prefer the BCa interval, and look for influential rows.",
    "bootstrap_asymmetry": "The bootstrap distribution is far from symmetric for {}. Prefer the "
    "BCa interval to the normal and basic ones.",
    "few_replicates": "Fewer than 10 resamples lie beyond a limit for {}, so it would move with "
    "the seed. Raise bootstrap.replicates.",
}


@dataclass(frozen=True)
class Summary:
    """An entry for each statistic, under the wire's names."""

    entries: list[dict[str, Any]]
    failed: int
    notices: list[Notice]


def summarise(
    plan: Plan,
    names: Sequence[str],
    estimates: Floats,
    statistic: Statistic,
    level: float,
    draws: Floats | None = None,
) -> Summary:
    """Bootstrap a statistic by cases, unless its `draws`, one a row, are given.

    A draw that is NaN is left out and counted.
    """
    draws = plan.resample(statistic) if draws is None else draws
    acceleration = plan.acceleration(statistic)
    failed = int(np.isnan(draws[:, np.isfinite(estimates)]).any(axis=1).sum())
    concerns: dict[str, list[str]] = {code: [] for code in _CONCERNS}
    entries = []
    for index, name in enumerate(names):
        values = np.sort(draws[:, index])
        values = values[np.isfinite(values) & np.isfinite(estimates[index])]
        entry, codes = _entry(float(estimates[index]), values, float(acceleration[index]), level)
        entries.append({"term": name, **entry})
        for code in codes:
            concerns[code].append(name)
    notices = [
        Notice(code, _CONCERNS[code].format(listed(terms)), terms)
        for code, terms in concerns.items()
        if terms
    ]
    notices += small_sample("bootstrap", plan.count, plan.clusters)
    if failed:
        message = (
            f"{failed:,} of {len(draws):,} resamples could not be used (a level or all variation "
            "was lost, or the outcome was separated) and were left out. If that is many, the "
            "intervals are too narrow: use bootstrap.strata, or merge rare levels."
        )
        notices.append(Notice("bootstrap_failures", message))
    return Summary(entries, failed, notices)


def _entry(
    estimate: float, ordered: Floats, acceleration: float, level: float
) -> tuple[dict[str, Any], list[str]]:
    count = len(ordered)
    entry: dict[str, Any]
    if count < 2:
        unknown = dict.fromkeys(("mean", "bias", "std_error", "ci_lower", "ci_upper"), nan)
        intervals = dict.fromkeys(("percentile", "bca", "normal", "basic"), _interval(nan, nan))
        entry = {"estimate": estimate, **unknown, **intervals, "histogram": None}
        return entry, [] if isnan(estimate) else ["undefined"]
    # Draws that differ from the estimate by rounding alone are ties with it.
    noise = 1e-12 * max(abs(estimate), ordered[-1] - ordered[0])
    ordered = np.where(np.abs(ordered - estimate) <= noise, estimate, ordered)
    changes = ordered - estimate
    bias, error = float(changes.mean()), float(changes.std(ddof=1))
    tails = np.array([1 - level, 1 + level]) / 2
    normal = special.ndtri(tails[0]) * np.array([1, -1])
    below = changes.searchsorted(0, "left") + changes.searchsorted(0, "right")
    centre = special.ndtri(below / (2 * count))
    stretch = 1 - acceleration * (centre + normal)
    has_bca = error > 0 and np.isfinite(centre) and (stretch > 0).all()
    shares = special.ndtr(centre + (centre + normal) / stretch) if has_bca else tails
    low, high, lower, upper, median = np.interp(
        np.concatenate([tails, shares, [0.5]]) * (count + 1), np.arange(1, count + 1), ordered
    ).tolist()
    edges = np.linspace(ordered[0], ordered[-1], _BINS + 1 if error > 0 else 2)
    counts = np.diff(np.append(ordered.searchsorted(edges[:-1]), count))
    concerns = {
        "bca_undefined": not has_bca,
        "bootstrap_bias": abs(bias) > error * (0.25 + 2 / count**0.5),
        "bootstrap_asymmetry": max(high - median, median - low) > 2 / 3 * (high - low),
        "few_replicates": min(shares[0], 1 - shares[1]) * count < 10,
    }
    entry = {
        "estimate": estimate,
        "mean": estimate + bias,
        "bias": bias,
        "std_error": error,
        "ci_lower": lower,
        "ci_upper": upper,
        "percentile": _interval(low, high),
        "bca": _interval(lower, upper) if has_bca else _interval(nan, nan),
        "normal": _interval(*(estimate + normal * error).tolist()),
        "basic": _interval(2 * estimate - high, 2 * estimate - low),
        "histogram": {"edges": edges, "counts": counts},
    }
    return entry, [code for code, applies in concerns.items() if applies]


def _interval(lower: float, upper: float) -> dict[str, float]:
    return {"lower": lower, "upper": upper}
