"""Correlations in each of a batch of resamples, which come as counts of the rows."""

from collections.abc import Iterator
from math import nan

import numpy as np

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Floats, Ints, chunks
from betahat.core.basics import ranks
from betahat.core.basics.correlations import Variables
from betahat.core.basics.partial import gram_matrix
from betahat.core.basics.pearson import Pairs, middles, pair_indices
from betahat.core.bootstrap.plan import JACKKNIFE_GROUPS, Plan, Statistic

#: A variable has no variation of its own in a resample, if under this share of it is left.
_LOST = 1e-12


def statistic_for(variables: Variables, observed: Pairs, plan: Plan) -> Statistic:
    """Every pair's correlation. Ranks are taken afresh in each resample."""
    _claim(variables, plan)
    values = variables.values
    if variables.method != "pearson":
        plain = _of_ranks(values, variables.method)
    else:
        plain = _of_incomplete(values) if np.isnan(values).any() else _of_complete(values)
    if not variables.is_partial:
        return plain
    return lambda counts: _partial(plain(counts), variables, observed)


def _claim(variables: Variables, plan: Plan) -> None:
    count, length = variables.values.shape
    pairs, runs = count * (count - 1) // 2, plan.replicates + min(plan.units, JACKKNIFE_GROUPS)
    has_gaps = bool(np.isnan(variables.values).any())
    terms = 6 * pairs if has_gaps else pairs + 2 * count
    each = {
        "pearson": length * terms * 1e-10,
        "spearman": length * (pairs * 3e-8 if has_gaps else count * 1e-8 + pairs * 2e-10),
        "kendall": pairs * ranks.kendall_seconds(length),
    }[variables.method]
    each += length * 1e-8 + pairs * 2e-7 + variables.is_partial * count**3 * 4e-9
    memory = runs * pairs * 80 + (variables.method == "pearson") * length * terms * 24
    budget.claim(seconds=runs * each + pairs * 3e-4, memory=memory, pointer="/bootstrap")


def _of_complete(values: Floats) -> Statistic:
    """One matrix product gives every resample's sums of the values, their squares and products."""
    count = len(values)
    first, second = pair_indices(count)
    z = values - middles(values)[:, None]
    terms = np.vstack([np.ones(z.shape[1]), z, z * z, z[first] * z[second]]).T

    def statistic(counts: Floats) -> Floats:
        n, sums, squares, products = np.hsplit(counts @ terms, [1, 1 + count, 1 + 2 * count])
        x, y, xx, yy = sums[:, first], sums[:, second], squares[:, first], squares[:, second]
        return _from_sums(n, x, y, xx, yy, products)

    return statistic


def _of_incomplete(values: Floats) -> Statistic:
    """The same, but each pair has its own rows, and so its own sums."""
    x, y = (values[members] for members in pair_indices(len(values)))
    gaps = 0 * (x + y)
    x, y = (np.nan_to_num(v - middles(v)[:, None]) for v in (x + gaps, y + gaps))
    terms = np.vstack([gaps == 0, x, y, x * x, y * y, x * y]).T
    return lambda counts: _from_sums(*np.hsplit(counts @ terms, 6))


def _from_sums(n: Floats, x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    x_spread, y_spread = xx - x * x / n, yy - y * y / n
    r = (xy - x * y / n) / (np.sqrt(x_spread) * np.sqrt(y_spread))
    return np.where((x_spread > _LOST * xx) & (y_spread > _LOST * yy), r.clip(-1, 1), nan)


def _of_ranks(values: Floats, method: str) -> Statistic:
    codes, top = ranks.ordered(values)
    first, second = pair_indices(len(codes))
    shares_ranks = method == "spearman" and not (codes == top).any()
    of_rows = ranks.spearman_rows if method == "spearman" else ranks.kendall_rows
    padded = np.column_stack([codes, np.full(len(codes), top)])

    def correlate(rows: Ints) -> Floats:
        drawn = padded.take(rows, axis=1)
        if not shares_ranks:
            members = zip(first, second, strict=True)
            return np.column_stack([of_rows(drawn[i], drawn[j], top).r for i, j in members])
        ranked = np.stack([ranks.midranks(column, top)[0] for column in drawn], axis=1)
        return _standardized(ranked @ ranked.mT)

    return lambda counts: np.concatenate([correlate(rows) for rows in _as_rows(counts)])


def _as_rows(counts: Floats) -> Iterator[Ints]:
    """Resamples as lists of rows, a few at a time. Short ones are filled with one past the last."""
    for part in chunks(len(counts), BATCH_CELLS // counts.shape[1]):
        sizes = counts[part].sum(axis=1)
        repeats = np.column_stack([counts[part], sizes.max() - sizes]).astype(np.intp)
        rows = np.tile(np.arange(repeats.shape[1]), len(repeats))
        yield rows.repeat(repeats.ravel()).reshape(len(repeats), -1)


def _partial(r: Floats, variables: Variables, observed: Pairs) -> Floats:
    """Sweeps the controls out of each matrix (Goodnight 1979). A resample that loses one fails."""
    count, named = len(variables.values), len(variables.names)
    matrices = gram_matrix(r, count)
    rank = np.zeros((len(r), 1), np.intp)
    for k in range(0 if variables.given_others else named, count):
        pivot = matrices[:, k, k, None]
        is_new = pivot > _LOST
        reciprocal = np.where(is_new, 1 / pivot, 0.0)
        scaled = matrices[:, k] * reciprocal
        matrices -= scaled[:, :, None] * matrices[:, None, k]
        matrices[:, k], matrices[:, :, k], matrices[:, k, k] = scaled, scaled, -reciprocal[:, 0]
        rank += is_new
    if variables.given_others:  # all were swept, which leaves minus the inverse
        partial, rank = -_standardized(-matrices), rank - 2
    else:
        partial = _standardized(matrices[:, :named, :named])
    partial = np.where(rank >= observed.controls, partial, nan)
    return np.where(observed.unexplained == 0, observed.r, partial)


def _standardized(products: Floats) -> Floats:
    """The pairs' correlations, from a stack of matrices of inner products."""
    first, second = pair_indices(products.shape[1])
    squares = products.diagonal(axis1=1, axis2=2)
    squares = np.where(squares > _LOST, squares, nan)
    r: Floats = products[:, first, second] / np.sqrt(squares[:, first] * squares[:, second])
    return r.clip(-1, 1)
