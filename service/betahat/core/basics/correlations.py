"""Correlations by any method, with or without controls."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.basics import partial, ranks
from betahat.core.basics.pearson import Pairs, pair_indices, pearson

_METHODS = {"pearson": pearson, "spearman": ranks.spearman, "kendall": ranks.kendall}
_STRENGTHS = np.array(["very_weak", "weak", "moderate", "strong", "very_strong", None])


@dataclass(frozen=True)
class Variables:
    """What is to be correlated."""

    names: list[str]
    #: One variable a row, with NaN for missing: those named, then the controls.
    values: Floats
    method: str
    #: Whether the named variables are each other's controls.
    given_others: bool = False
    #: Each value's row in the request, for plots.
    rows: Ints | None = None

    @property
    def is_partial(self) -> bool:
        return self.given_others or len(self.values) > len(self.names)


def correlate(variables: Variables) -> Pairs:
    """Every pair's correlation. It is undefined on under three rows, where it can only be ±1."""
    pairs = _partial(variables) if variables.is_partial else _plain(variables)
    # What is left of an exact zero would otherwise be given a direction.
    r = np.where(pairs.n < 3, nan, np.where(np.abs(pairs.r) < 1e-15, 0.0, pairs.r))
    return replace(pairs, r=r, unexplained=pairs.unexplained + 0 * r)


def as_matrix(variables: Variables, r: Floats) -> Floats:
    """The symmetric matrix of the pairs. A constant has no correlation even with itself."""
    values = variables.values[: len(variables.names)]
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    matrix = np.diag(np.where(varies, 1.0, nan))
    first, second = pair_indices(len(values))
    matrix[first, second] = matrix[second, first] = r
    return matrix


def pair_name(x: str, y: str) -> str:
    """What a pair is called wherever a term is named."""
    return f"{x} with {y}"


def in_words(r: Floats) -> dict[str, list[str | None]]:
    """`strength`, in the steps of Evans (1996), and `direction`."""
    steps = np.searchsorted([0.2, 0.4, 0.6, 0.8, 2], np.abs(r).round(12), side="right")
    return {
        "strength": _STRENGTHS[steps].tolist(),
        "direction": ["positive" if x > 0 else "negative" if x < 0 else None for x in r.tolist()],
    }


def _plain(variables: Variables) -> Pairs:
    return _METHODS[variables.method](variables.values)


def _partial(variables: Variables) -> Pairs:
    """Pearson's formula on the method's own matrix, as `ppcor::pcor`."""
    values = variables.values
    if variables.method == "kendall":
        root = partial.root_of_correlations(ranks.kendall(values).r, len(values))
    else:
        is_ranked = variables.method == "spearman"
        root = partial.root_of_data(
            ranks.midranks(*ranks.ordered(values))[0] if is_ranked else values
        )
    if variables.given_others:
        return partial.given_the_others(root, values.shape[1])
    return partial.given_controls(root, len(variables.names), values.shape[1])
