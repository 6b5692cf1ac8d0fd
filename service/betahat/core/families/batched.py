"""Linear algebra on many small problems at once, all over the same rows of data."""

from functools import cache

import numpy as np
from scipy.linalg import lapack

from betahat.core.arrays import Flags, Floats, Ints, chunks
from betahat.core.regression.basis import blocks

_RIDGE = 1e-13


def weighted_products(vectors: Floats, weights: Floats) -> Floats:
    """`vectors @ diag(w) @ vectors.T` for each row w of `weights`, which are not negative."""
    rank, size = len(vectors), len(weights)
    if vectors.size * size < 2**15:
        return (vectors * weights[:, None]) @ vectors.T
    if rank > min(32, 2 * size):
        products = np.zeros((size, rank, rank))
        for rows in blocks(vectors):
            for product, roots in zip(products, np.sqrt(weights[:, rows]), strict=True):
                scaled = vectors[:, rows] * roots
                product += scaled @ scaled.T
        return products
    # One matrix product serves the whole batch once each row's own products are laid out.
    pairs = rank * (rank + 1) // 2
    sums = np.zeros((size, pairs))
    for rows in chunks(vectors.shape[1], max(2**17 // pairs, 512)):
        block = vectors[:, rows]
        packed = np.empty((pairs, block.shape[1]))
        for index in range(rank):
            start = index * (index + 1) // 2
            np.multiply(block[: index + 1], block[index], out=packed[start : start + index + 1])
        sums += weights[:, rows] @ packed.T
    return np.asarray(sums.take(_packed_places(rank), axis=1))


@cache
def _packed_places(rank: int) -> Ints:
    """Where each cell of a symmetric matrix stands when its lower rows are laid end to end."""
    low, high = np.sort(np.indices((rank, rank)), axis=0)
    places: Ints = high * (high + 1) // 2 + low
    return places


def inverse_roots(matrices: Floats) -> tuple[Floats, Flags]:
    """For each positive matrix, a lower triangle U with inverse `U.T @ U`, and if it is singular.

    The matrices are on the scale of the identity. A tiny ridge carries singular ones through.
    """
    size, rank, _ = matrices.shape
    roots = matrices.copy()
    diagonals = roots.reshape(size, rank * rank)[:, :: rank + 1]
    ridge = _RIDGE * diagonals.max(axis=1, initial=1)
    diagonals += ridge[:, None]
    if size < 4 * rank or rank > 32:
        for root in roots:
            factor, failed = lapack.dpotrf(root, lower=1)
            root[:] = np.nan if failed else lapack.dtrtri(factor, lower=1)[0]
    else:  # substitution for the whole batch, a row at a time
        factors, roots = np.linalg.cholesky(roots), np.zeros_like(roots)
        pivots = 1 / factors.diagonal(axis1=1, axis2=2)
        for row in range(rank):
            earlier = factors[:, row, None, :row] @ roots[:, :row, :row]
            roots[:, row, :row] = earlier[:, 0] * -pivots[:, row, None]
            roots[:, row, row] = pivots[:, row]
    flat = roots.reshape(size, rank * rank)
    return roots, ~(np.vecdot(flat, flat) * ridge < 0.05)


def solved(roots: Floats, sides: Floats) -> Floats:
    """Each inverse, given by its root, times its row of `sides`."""
    solutions: Floats = np.vecmat(np.matvec(roots, sides), roots)
    return solutions
