"""Least squares for every subset of a model's terms, in one sweep.

Models that agree on the first j terms share the work of fitting them. Each step is one pass of
modified Gram-Schmidt over a batch of such models, in an orthonormal basis of the data, so that
1 - R² keeps its digits however small it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from betahat.core.arrays import Floats, Ints

#: The numbers in one batch. More would leave the cache; fewer would be all overhead.
_BATCH = 2**18


@dataclass(frozen=True)
class Choice:
    """A term, as the next `width` columns."""

    width: int
    #: The term's bit in a model's mask; zero if every model has the term.
    bit: int
    #: The bits of the earlier terms without which it cannot enter.
    needs: int = 0


@dataclass(frozen=True)
class Subsets:
    """A batch of fitted models. The last axis of every array runs over them."""

    masks: Ints
    ranks: Ints
    explained: Floats
    #: The columns yet to be decided, then the outcome. Each holds its residual on the model so
    #: far, followed by the readings of the combination of columns that makes that residual.
    columns: Floats
    #: The variance of each reading, for unit error variance. Zero where the model fixes it at 0.
    variances: Floats

    @property
    def residual(self) -> Floats:
        left = self.columns[-1, : -len(self.variances)]
        residual: Floats = np.einsum("im,im->m", left, left)
        return residual

    @property
    def estimates(self) -> Floats:
        return -self.columns[-1, -len(self.variances) :]

    def take(self, index: Ints | slice) -> "Subsets":
        return Subsets(*(array[..., index] for array in vars(self).values()))


def all_subsets(
    centred: Floats, readings: Floats, negligible: Floats, terms: Sequence[Choice]
) -> Iterator[Subsets]:
    """Fit every admissible model, and yield them in batches.

    `centred` holds the centred predictors, and then the outcome, as columns in any orthonormal
    basis. Each row of `readings` is a combination of the slopes to estimate. A column adds nothing
    to a model if the norm of its residual is at most its entry in `negligible`.
    """
    columns = np.vstack([centred, np.pad(readings, ((0, 0), (0, 1)))]).T[:, :, None]
    nothing = np.zeros(1, np.intp)
    pending = [(0, Subsets(nothing, nothing, np.zeros(1), columns, np.zeros((len(readings), 1))))]
    while pending:
        decided, models = pending.pop()
        if decided == len(terms):
            yield models
        elif models.columns.size > _BATCH and (half := len(models.masks) // 2):
            pending += [(decided, models.take(part)) for part in (np.s_[half:], np.s_[:half])]
        else:
            remaining = negligible[len(centred.T) - len(models.columns) :]
            pending.append((decided + 1, _decide(models, terms[decided], remaining)))


def sweep_operations(terms: Sequence[Choice]) -> float:
    """How many multiplications `all_subsets` needs, at most."""
    left = size = 1 + sum(term.width for term in terms)
    models, total = 1, 0.0
    for term in terms:
        total += models * term.width * (left - term.width / 2) * 3 * size
        left -= term.width
        models *= 2 if term.bit else 1
    return total


def _decide(models: Subsets, term: Choice, negligible: Floats) -> Subsets:
    """The models with the term where it may enter, and without it where it may be left out."""
    allowed = models.masks & term.needs == term.needs
    grown = models if allowed.all() else models.take(np.flatnonzero(allowed))
    for tolerance in negligible[: term.width]:
        grown = _enter(grown, term.bit, tolerance)
    if not term.bit:
        return grown
    without = vars(models) | {"columns": models.columns[term.width :]}
    pairs = zip(without.values(), vars(grown).values(), strict=True)
    joined: list[Any] = [np.concatenate(pair, axis=-1) for pair in pairs]
    return Subsets(*joined)


def _enter(models: Subsets, bit: int, tolerance: float) -> Subsets:
    """The models with their next column added."""
    rows = models.columns.shape[1] - len(models.variances)
    column, others = models.columns[0], models.columns[1:]
    norm = np.sqrt(np.einsum("im,im->m", column[:rows], column[:rows]))
    adds = norm > tolerance
    unit = column * np.where(adds, 1 / norm, 0.0)
    overlaps = np.einsum("im,cim->cm", unit[:rows], others[:, :rows])
    projections = overlaps[:, None] * unit
    return Subsets(
        models.masks | bit,
        models.ranks + adds,
        models.explained + overlaps[-1] ** 2,
        np.subtract(others, projections, out=projections),
        models.variances + unit[rows:] ** 2,
    )
