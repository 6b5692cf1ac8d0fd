"""Converts between measures of effect size, and puts Cohen's words to them."""

from bisect import bisect_right
from math import pi, sqrt

import numpy as np

_MAGNITUDES = ("negligible", "small", "medium", "large")
_BENCHMARKS = {"d": (0.2, 0.5, 0.8), "r": (0.1, 0.3, 0.5), "eta_squared": (0.01, 0.06, 0.14)}
_JUDGED_AS = {"r": "r", "r_squared": "r", "f2": "r", "eta_squared": "eta_squared"}

#: The standard deviation of the logistic distribution.
_LOGISTIC_SD = pi / sqrt(3)


def magnitude(value: float, measure: str = "d") -> str:
    """Cohen's (1988) word for a `d`, `r` or `eta_squared`."""
    # Rounded, so that (0.7 - 0.2) / 1 reaches 0.5.
    return _MAGNITUDES[bisect_right(_BENCHMARKS[measure], round(abs(value), 12))]


def converted(measure: str, value: float) -> dict[str, float]:
    """Every measure, from one of them. What grows without bound is infinite.

    d = 2r / √(1 - r²) = 2f holds for two equal groups, and log odds = d · π / √3 for a logistic
    outcome (Borenstein et al. 2009, chapter 7).
    """
    d = _as_d(measure, np.float64(value))
    r = np.sign(d) if np.isinf(d) else d / np.hypot(d, 2)
    log_odds = d * _LOGISTIC_SD
    measures = {
        "d": d,
        "r": r,
        "eta_squared": r * r,
        "f": abs(d) / 2,
        "r_squared": r * r,
        "f2": d * d / 4,
        "odds_ratio": np.exp(log_odds),
        "log_odds": log_odds,
        "percent_change": 100 * (value - 1 if measure == "odds_ratio" else np.expm1(log_odds)),
    }
    same = ("eta_squared", "r_squared") if measure.endswith("_squared") else (measure,)
    return {name: value if name in same else float(size) for name, size in measures.items()}


def magnitude_of(measure: str, measures: dict[str, float]) -> str:
    """The word for an effect, by the benchmarks nearest to the measure it was given in."""
    judged = _JUDGED_AS.get(measure, "d")
    return magnitude(measures[judged], judged)


def _as_d(measure: str, value: np.float64) -> np.float64:
    match measure:
        case "r":
            value = 2 * value / np.sqrt((1 - value) * (1 + value))
        case "eta_squared" | "r_squared":
            value = 2 * np.sqrt(value / (1 - value))
        case "f":
            value = 2 * value
        case "f2":
            value = 2 * np.sqrt(value)
        case "odds_ratio":
            value = np.log(value) / _LOGISTIC_SD
        case "log_odds":
            value = value / _LOGISTIC_SD
    return value
