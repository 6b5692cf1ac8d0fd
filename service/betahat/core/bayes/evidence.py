"""Bayes factors: how they are reported, and the probabilities that follow from them."""

from bisect import bisect
from collections.abc import Sequence
from math import exp, isnan, log, nan
from sys import float_info

import numpy as np

from betahat.core.arrays import Floats

#: The widths of a sensitivity analysis, as multiples of the chosen one: a quarter to four times.
SENSITIVITY = 2.0 ** (np.arange(-4, 5) / 2)
#: Where the chosen width stands among them.
CHOSEN = 4

_LARGEST_LOG = log(float_info.max)
_GRADES = ("anecdotal", "moderate", "strong", "very_strong", "extreme")
_THRESHOLDS = (log(3), log(10), log(30), log(100))


def antilog(log_factor: float) -> float:
    """The number with this logarithm, or NaN if it overflows."""
    return exp(log_factor) if log_factor < _LARGEST_LOG else nan


def evidence_label(log_factor: float) -> str | None:
    """Jeffreys' grade of a Bayes factor, in Lee and Wagenmakers' words, with its direction."""
    if isnan(log_factor):
        return None
    if abs(log_factor) < 1e-9:
        return "none"
    side = "alternative" if log_factor > 0 else "null"
    return f"{_GRADES[bisect(_THRESHOLDS, abs(log_factor))]}_for_{side}"


def log_sum(logs: Floats) -> Floats:
    """log Σ exp over the last axis, without the 50 µs that `scipy.special.logsumexp` adds."""
    peak = logs.max(axis=-1, initial=-float_info.max)
    total: Floats = peak + np.log(np.exp(logs - peak[..., None]).sum(axis=-1))
    return total


def updated(priors: Sequence[float] | None, log_factors: Floats) -> tuple[Floats, Floats]:
    """The prior probabilities of hypotheses, equal if none are given, and their posterior ones."""
    before = np.full(len(log_factors), 1 / len(log_factors)) if priors is None else np.array(priors)
    logs = np.log(before) + log_factors
    weights = np.exp(logs - logs.max())
    return before, weights / weights.sum()
