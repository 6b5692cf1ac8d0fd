"""Linear algebra on many small problems at once, all over the same rows of data."""

import numpy as np

from betahat.core.arrays import Flags, Floats, chunks
from betahat.core.regression.basis import blocks

_RIDGE = 1e-13


def weighted_products(vectors: Floats, weights: Floats) -> Floats:
    """`vectors @ diag(w) @ vectors.T` for each row w of `weights`, which are not negative."""
    rank, size = len(vectors), len(weights)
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
    high = np.maximum.outer(np.arange(rank), np.arange(rank))
    places = high * (high + 1) // 2 + np.minimum.outer(np.arange(rank), np.arange(rank))
    return np.asarray(sums.take(places, axis=1))


def inverse_roots(matrices: Floats) -> tuple[Floats, Flags]:
    """For each positive matrix, a lower triangle U with inverse `U.T @ U`, and if it is singular.

    The matrices are on the scale of the identity. A tiny ridge carries singular ones through.
    """
    size, rank, _ = matrices.shape
    ridge = _RIDGE * np.maximum(matrices.diagonal(axis1=1, axis2=2).max(axis=1), 1)
    factors = np.linalg.cholesky(matrices + ridge[:, None, None] * np.eye(rank))
    if size < 4 * rank or rank > 32:
        roots = np.linalg.inv(factors)
    else:
        roots, pivots = np.zeros_like(factors), 1 / factors.diagonal(axis1=1, axis2=2)
        for row in range(rank):
            earlier = factors[:, row, None, :row] @ roots[:, :row, :row]
            roots[:, row, :row] = earlier[:, 0] * -pivots[:, row, None]
            roots[:, row, row] = pivots[:, row]
    return roots, np.einsum("bij,bij->b", roots, roots) * ridge > 0.05


def solved(roots: Floats, sides: Floats) -> Floats:
    """Each inverse, given by its root, times its row of `sides`."""
    solutions: Floats = np.einsum("bij,bi->bj", roots, np.einsum("bij,bj->bi", roots, sides))
    return solutions
