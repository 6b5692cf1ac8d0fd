"""An orthonormal basis of a design's columns, and which columns are aliased.

Every estimate and test is then a well-conditioned problem in the basis's coordinates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from betahat.core import budget
from betahat.core.arrays import EPSILON, Floats, Ints, chunks

#: A column is aliased if its residual on the earlier ones is below this share of its norm.
ALIASED = 1e-13
#: Variance inflation up to which one Cholesky pass, and two, keep full accuracy.
_ONE_PASS, _TWO_PASSES = 1e2, 1e11
_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Basis:
    """√w · (columns - centres) = coordinates.T @ vectors, with orthonormal rows in `vectors`."""

    centres: Floats
    #: The columns that are not aliased. Each adds the next vector.
    kept: Ints
    vectors: Floats
    coordinates: Floats
    #: Turns coordinates into parameters; an aliased column's row is zero.
    inverse: Floats
    #: A column for each aliased parameter: a change that leaves every fitted value as it is.
    null_space: Floats

    @property
    def rank(self) -> int:
        return len(self.kept)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix; exactly 1 where a row decides its own fit."""
        leverage: Floats = np.einsum("ji,ji->i", self.vectors, self.vectors)
        leverage[leverage > 1 - 1e-12] = 1
        return leverage

    @cached_property
    def variances(self) -> Floats:
        """Each parameter's classical variance, over the dispersion."""
        variances: Floats = np.vecdot(self.inverse, self.inverse)
        return variances

    @cached_property
    def unit_rows(self) -> Floats:
        """The direction of each parameter among the coordinates."""
        return self.inverse / np.sqrt(self.variances)[:, None]

    @cached_property
    def to_coefficients(self) -> Floats:
        """Turns coordinates into the coefficients of the columns as they were given."""
        rows = self.inverse.copy()
        rows[0] -= self.centres @ self.inverse
        return rows

    def predictor(self, columns: Floats, parameters: Floats) -> Floats:
        """The linear predictor, summed in one order for all rows so that ties stay ties."""
        values = np.empty(columns.shape[1])
        for rows in blocks(columns):
            centred = columns[:, rows] - self.centres[:, None]
            np.einsum("j,ji->i", parameters, centred, out=values[rows])
        return values

    def rotate(self, columns: Floats) -> Floats:
        """Any rows in the basis, without their weights."""
        rotated = np.empty((self.rank, columns.shape[1]))
        for rows in blocks(columns):
            rotated[:, rows] = self.inverse.T @ (columns[:, rows] - self.centres[:, None])
        return rotated

    def remainders(self, rows: Floats, passes: int = 2) -> Floats:
        """What the basis leaves of each (weighted) row. A second pass removes rounding."""
        for _ in range(passes):
            rows = rows - (rows @ self.vectors.T) @ self.vectors
        return rows


def blocks(columns: Floats) -> list[slice]:
    """Runs of data rows that fit in cache."""
    if columns.size <= _BLOCK_CELLS:
        return [slice(None)]
    return list(chunks(columns.shape[1], max(_BLOCK_CELLS // len(columns), 1024)))


def decompose(columns: Floats, weights: Floats | None = None, centre: bool = False) -> Basis:
    """The basis of `columns`, one a row. With `centre`, the first is the constant."""
    width, count = columns.shape
    budget.claim(seconds=count * width * (4e-9 + width * 7e-11) + width**3 * 1e-10)
    total = count if weights is None else weights.sum()
    centres = np.zeros(width)
    if centre:
        centres[1:] = (columns[1:].sum(1) if weights is None else columns[1:] @ weights) / total
    centred = np.subtract(columns, centres[:, None], order="C")
    if weights is not None:
        centred *= np.sqrt(weights)
    gram = centred.dot(centred.T)
    spreads = np.sqrt(gram.diagonal())
    norms = np.hypot(spreads, centres * total**0.5)
    factor, inverse, inflation = _cholesky(gram)
    kept, null_space = np.arange(width), np.empty((width, 0))
    if not inflation < _TWO_PASSES or np.count_nonzero(factor.diagonal() <= 10 * ALIASED * norms):
        kept, factor, inverse, null_space = _with_aliasing(triangle(centred), spreads, norms)
        centred, inflation = centred[kept] if len(kept) < width else centred, np.inf
    vectors = _transformed(centred, inverse)
    if inflation > _ONE_PASS and len(kept):
        second, correction, _ = _cholesky(vectors @ vectors.T)
        vectors = _transformed(vectors, correction)
        factor, inverse = second @ factor, inverse @ correction
    if len(kept) < width:
        inverse = np.eye(width)[:, kept] @ inverse
    return Basis(centres, kept, vectors, factor, inverse, null_space)


def triangle(rows: Floats) -> Floats:
    """R of the Householder QR of `rows.T`, taken block by block."""
    width = len(rows)
    while True:
        parts: list[Floats] = [
            np.triu(lapack.dgeqrf(rows[:, part].T, lwork=64 * width)[0][:width])
            for part in chunks(rows.shape[1], max(_BLOCK_CELLS // width, 8 * width))
        ]
        if len(parts) == 1:
            return parts[0]
        rows = np.vstack(parts).T


def complement(rows: Floats, rank: int) -> Floats:
    """Orthonormal rows that are orthogonal to `rows`, whose rank is known."""
    return np.linalg.svd(rows)[2][rank:]


def _cholesky(gram: Floats) -> tuple[Floats, Floats, float]:
    """The upper factor, its inverse, and the largest variance inflation (infinite on failure)."""
    factor, failed = lapack.dpotrf(gram)
    if failed:
        return factor, factor, np.inf
    inverse = lapack.dtrtri(factor)[0]
    return factor, inverse, max((np.vecdot(inverse, inverse) * gram.diagonal()).tolist())


def _transformed(rows: Floats, upper: Floats) -> Floats:
    """`upper.T @ rows`, in the memory of `rows`."""
    for part in blocks(rows) if len(rows) else ():
        rows[:, part] = blas.dtrmm(1.0, upper, rows[:, part].T, side=1).T
    return rows


def _with_aliasing(
    reduced: Floats, spreads: Floats, norms: Floats
) -> tuple[Ints, Floats, Floats, Floats]:
    """Gram-Schmidt in the columns' order, skipping each one that the earlier ones determine."""
    size, width = reduced.shape
    budget.claim(seconds=width**3 * 1e-9)
    vectors, inverse = np.zeros((size, size)), np.zeros((size, size))
    factor = np.zeros((size, width))
    kept: list[int] = []
    null_space = []
    for index, column in enumerate(reduced.T):
        rank = len(kept)
        known, shares = vectors[:rank], factor[:rank, index]
        for _ in range(2):
            shares += (found := known @ column)
            column = column - found @ known
        slopes, rest = inverse[:rank, :rank] @ shares, float(np.linalg.norm(column))
        # The second bound is the rounding that a difference of large columns inherits from them.
        noise = max(ALIASED * norms[index], 8 * EPSILON * (np.abs(slopes) @ norms[kept]))
        if rest > noise and rank < size:
            vectors[rank], factor[rank, index] = column / rest, rest
            inverse[: rank + 1, rank] = np.append(-slopes, 1) / rest
            kept.append(index)
            continue
        slopes[np.abs(slopes) * spreads[kept] <= max(1e-9 * spreads[index], noise)] = 0
        shares[:] = factor[:rank, kept] @ slopes
        null_space.append(np.zeros(width))
        null_space[-1][[*kept, index]] = np.append(-slopes, 1)
    rank = len(kept)
    nulls = np.reshape(null_space, (-1, width)).T
    return np.array(kept, np.intp), factor[:rank], inverse[:rank, :rank], nulls
