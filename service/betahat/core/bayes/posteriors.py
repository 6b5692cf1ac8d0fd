"""How a posterior is reported: as a summary, and as curves."""

from dataclasses import dataclass
from math import nan

import numpy as np

from betahat.core.arrays import Floats

_STEPS = np.linspace([1, 0], [0, 1], 101).T


@dataclass(frozen=True)
class Posterior:
    """A posterior's moments, and its credible interval with equal tails."""

    mean: float = nan
    sd: float = nan
    median: float = nan
    ci_lower: float = nan
    ci_upper: float = nan


@dataclass(frozen=True)
class Curves:
    """Densities at the ascending points `x`, which crowd where a curve is narrow."""

    x: Floats
    prior: Floats
    posterior: Floats


def points_over(*spans: tuple[float, float]) -> Floats:
    """Points to draw curves at: a hundred steps across each span."""
    return np.unique(np.array(spans) @ _STEPS)
