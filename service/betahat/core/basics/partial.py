"""Partial and semipartial correlations.

All work on a root: a small matrix whose columns have the inner products of the centred
variables. Forming the correlation matrix first would square the condition number.
"""

from dataclasses import replace
from math import nan

import numpy as np
from scipy import linalg

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Floats, Ints, chunks
from betahat.core.basics.pearson import Pairs, centred, cosines, pair_indices

#: A variable is determined by others if they leave less than this share of its norm.
_ALIASED = 1e-13


def root_of_data(values: Floats) -> Floats:
    """The root of complete variables in rows, each in units of its norm before centring."""
    count, length = values.shape
    budget.claim(seconds=count * length * (1e-8 + count * 5e-10), memory=3 * values.nbytes)
    deviations = centred(values)
    root = np.empty((0, count))
    for rows in chunks(length, max(BATCH_CELLS // count, 4 * count)):
        stacked = np.concatenate([root.T, deviations[:, rows]], axis=1).T
        root = np.triu(linalg.lapack.dgeqrf(stacked, overwrite_a=True)[0][:count])
    norms = np.sqrt(np.vecdot(values, values))
    return root / np.where(norms > 0, norms, 1.0)


def root_of_correlations(r: Floats, count: int) -> Floats:
    """The root of the matrix that these pairs form."""
    matrix = gram_matrix(r, count)
    sizes, axes = np.linalg.eigh(matrix)
    lengths = np.sqrt(np.where(sizes > _ALIASED, sizes, 0.0))
    root: Floats = lengths[:, None] * axes.T * matrix.diagonal()
    return root


def gram_matrix(r: Floats, count: int) -> Floats:
    """The matrix of the pairs along the last axis, with zeros for a variable that has none."""
    first, second = pair_indices(count)
    matrix = np.full((*r.shape[:-1], count, count), nan)
    matrix[..., first, second] = matrix[..., second, first] = r
    matrix[..., range(count), range(count)] = np.isfinite(matrix).any(axis=-1)
    matrix[np.isnan(matrix)] = 0.0
    return matrix


def given_controls(root: Floats, count: int, n: int) -> Pairs:
    """Among the first `count` variables, with the rest taken out: the residuals' correlations."""
    axes, triangle, _ = linalg.qr(root[:, count:], pivoting=True, check_finite=False)
    rank = int(np.count_nonzero(np.abs(triangle.diagonal()) > _ALIASED))
    residuals = root[:, :count].T @ axes[:, rank:]
    left = np.linalg.norm(residuals, axis=1)
    residuals[left <= _ALIASED] = nan
    first, second = pair_indices(count)
    r, unexplained = _cosines_of_pairs(residuals, first, second)
    semipartial = r * (left / np.linalg.norm(root[:, :count], axis=0))[first]
    return Pairs(np.full(len(r), n), r, unexplained, rank, semipartial)


def given_the_others(root: Floats, n: int) -> Pairs:
    """Each pair with all other variables taken out: -Pᵢⱼ / √(PᵢᵢPⱼⱼ), for the inverse P."""
    count = root.shape[1]
    triangle, order = linalg.qr(root, mode="r", pivoting=True, check_finite=False)
    rank = int(np.count_nonzero(np.abs(triangle.diagonal()) > _ALIASED))
    inverse = np.linalg.inv(triangle[:rank, :rank])
    # A variable that has a part in a linear dependency has no row in any inverse.
    parts = np.abs(inverse @ triangle[:rank, rank:]).max(axis=1, initial=0.0)
    is_free = parts <= _ALIASED * np.linalg.norm(inverse, axis=1)
    rows = np.full((count, rank), nan)
    rows[order[:rank][is_free]] = inverse[is_free]
    first, second = pair_indices(count)
    r, unexplained = _cosines_of_pairs(rows, first, second)
    norms, lengths = np.linalg.norm(root, axis=0), np.linalg.norm(rows, axis=1)
    semipartial = -r / (np.sqrt(unexplained) * (norms * lengths)[first])
    controls = np.full(len(r), max(rank - 2, 0))
    pairs = Pairs(np.full(len(r), n), -r, unexplained, controls)
    # Two members of one dependency may still have something left, once both are set aside.
    is_bound = np.isnan(rows).any(axis=1) & (norms > _ALIASED)
    again = np.flatnonzero((is_bound[first] & is_bound[second]) | (unexplained == 0))
    budget.claim(seconds=len(again) * (2e-4 + count**3 * 5e-10))
    for at in again:
        members = [first[at], second[at]]
        one = given_controls(np.hstack([root[:, members], np.delete(root, members, axis=1)]), 2, n)
        assert one.semipartial is not None
        pairs.r[at], unexplained[at] = one.r[0], one.unexplained[0]
        semipartial[at], controls[at] = one.semipartial[0], one.controls
    return replace(pairs, semipartial=semipartial)


def _cosines_of_pairs(rows: Floats, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    budget.claim(seconds=len(first) * rows.shape[1] * 4e-9)
    r, unexplained = np.empty((2, len(first)))
    for part in chunks(len(first), BATCH_CELLS // max(rows.shape[1], 1)):
        r[part], unexplained[part] = cosines(rows[first[part]], rows[second[part]])
    return r, unexplained
