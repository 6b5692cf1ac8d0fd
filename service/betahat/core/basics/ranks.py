"""Spearman's rho and Kendall's tau-b, each pair ranked on the rows that both columns have.

Columns are sorted once, into codes that keep their order. A pair then needs only counting, and
many pairs, or many resamples of one, go through it together as the rows of two arrays.
"""

from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Floats, Ints, chunks
from betahat.core.basics.pearson import Pairs, cosines, pair_indices, pearson

_WORD = 64


class Ordered(NamedTuple):
    """Variables in rows, as positions among their distinct values."""

    codes: Ints
    #: The code of a missing value, which is above all others.
    top: int


def ordered(values: Floats) -> Ordered:
    """The codes of variables in rows, with NaN for missing."""
    budget.claim(seconds=values.size * 1e-7, memory=4 * values.nbytes)
    missing = np.isnan(values)
    codes = np.empty(values.shape, np.intp)
    for row, (column, gaps) in enumerate(zip(values, missing, strict=True)):
        # numpy's fastest sort does not take NaN.
        codes[row] = np.unique(np.where(gaps, np.inf, column), return_inverse=True)[1]
    top = int(codes.max(initial=0)) + 1
    codes[missing] = top
    return Ordered(codes, top)


def midranks(codes: Ints, top: int) -> tuple[Floats, Ints]:
    """Each row's ranks, with ties averaged, doubled and centred; and each code's tally."""
    slots, tallies = _tallied(codes, top)
    through = tallies.cumsum(axis=1)
    ranks = (2 * through - tallies - through[:, -2:-1]).astype(np.float64)
    ranks[:, top] = 0.0
    return ranks.take(slots), tallies[:, :top]


def spearman(values: Floats) -> Pairs:
    """As R's `cor(method = "spearman", use = "pairwise")`."""
    codes, top = ordered(values)
    ranks, tallies = midranks(codes, top)
    ranks[codes == top] = np.nan
    pairs = pearson(ranks)
    first, second = pair_indices(len(values))
    present, distinct = tallies.sum(axis=1), tallies.max(axis=1) <= 1
    untied = distinct[first] & distinct[second]
    # A column's own ranks hold for a pair only if its partner takes none of its rows away.
    again = np.flatnonzero(pairs.n < np.maximum(present[first], present[second]))
    budget.claim(seconds=len(again) * values.shape[1] * 3e-8)
    for part in chunks(len(again), BATCH_CELLS // values.shape[1]):
        at = again[part]
        done = spearman_rows(codes[first[at]], codes[second[at]], top)
        pairs.r[at], pairs.unexplained[at], untied[at] = done.r, done.unexplained, done.untied
    return replace(pairs, untied=untied)


def kendall(values: Floats) -> Pairs:
    """As R's `cor(method = "kendall", use = "pairwise")`, in n log n steps a pair."""
    first, second = pair_indices(len(values))
    budget.claim(seconds=len(first) * kendall_seconds(values.shape[1]))
    codes, top = ordered(values)
    parts = [
        kendall_rows(codes[first[part]], codes[second[part]], top)
        for part in chunks(len(first), BATCH_CELLS // values.shape[1])
    ]
    names = ("n", "r", "unexplained", "untied", "null_error")
    return Pairs(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


def kendall_seconds(length: int) -> float:
    """About how long one tau takes."""
    return max(length, _WORD) * (3e-8 + 6e-9 * length.bit_length())


def spearman_rows(x: Ints, y: Ints, top: int) -> Pairs:
    """Rho between matching rows of codes."""
    (x_ranks, x_tallies), (y_ranks, y_tallies) = (midranks(c, top) for c in _shared(x, y, top))
    untied = (x_tallies.max(axis=1) <= 1) & (y_tallies.max(axis=1) <= 1)
    return Pairs(x_tallies.sum(axis=1), *cosines(x_ranks, y_ranks), untied=untied)


def kendall_rows(x: Ints, y: Ints, top: int) -> Pairs:
    """Tau-b between matching rows of codes, and its null variance under ties (Kendall 1970).

    With the rows in order of x and then y, the discordant pairs are the inversions of y (Knight
    1966). Missing rows come last in both, so they add none.
    """
    x, y = _shared(x, y, top)
    length = x.shape[1]
    bits = max(top, length).bit_length()
    low = (1 << bits) - 1
    narrow = np.int32 if bits < 16 else np.int64  # half the width sorts twice as fast
    keys = np.sort((x << bits | y).astype(narrow), axis=1)
    positions = np.arange(length, dtype=np.int32)
    discordant = _inversions(np.sort((keys & low) << bits | positions, axis=1) & low)
    x_tallies, y_tallies = (_tallied(codes, top)[1][:, :top] for codes in (x, y))
    n = x_tallies.sum(axis=1)
    twos, threes = _tuples(n[:, None])
    (x_twos, x_threes), (y_twos, y_threes) = _tuples(x_tallies), _tuples(y_tallies)
    both_twos = np.zeros(len(n))
    if (x_twos * y_twos).any():
        starts = positions[1:] * (keys[:, 1:] != keys[:, :-1])
        earlier = positions[1:] - np.maximum.accumulate(starts, axis=1)
        both_twos = 2 * earlier.sum(axis=1) - (length - n) * (length - n - 1)
    score = (twos - x_twos - y_twos + both_twos) / 2 - 2 * discordant
    scale = np.sqrt((twos - x_twos) * (twos - y_twos)) / 2
    variance = 2 * scale**2 / twos + (threes - x_threes) * (threes - y_threes) / (9 * threes)
    tau = score / scale
    untied = x_twos + y_twos == 0
    return Pairs(n, tau, (1 - tau) * (1 + tau), untied=untied, null_error=np.sqrt(variance) / scale)


def _shared(x: Ints, y: Ints, top: int) -> tuple[Ints, Ints]:
    """The codes, missing in both wherever they are in one."""
    gone = np.maximum(x, y) == top
    if not gone.any():
        return x, y
    floor = gone * top
    return np.maximum(x, floor), np.maximum(y, floor)


def _tallied(codes: Ints, top: int) -> tuple[Ints, Ints]:
    """Each code's place in the flattened table of tallies, and that table."""
    slots = codes + np.arange(len(codes))[:, None] * (top + 1)
    tallies = np.bincount(slots.ravel(), minlength=len(codes) * (top + 1))
    return slots, tallies.reshape(len(codes), top + 1)


def _tuples(tallies: Ints) -> tuple[Floats, Floats]:
    """How many ordered pairs, and triples, can be drawn from within one tally of a row."""
    sizes = tallies.astype(np.float64)
    twos = sizes * (sizes - 1)
    return twos.sum(axis=1), np.vecdot(twos, sizes - 2)


def _inversions(permutations: NDArray[np.integer]) -> Ints:
    """For each row, a permutation of 0 to n - 1, how many pairs stand in the wrong order.

    Each pass counts the pairs that one bit decides, then splits the row on that bit as a radix
    sort would. The last six bits take one pass: the values seen so far fit in a machine word.
    """
    count, length = permutations.shape
    width = 1 << (length - 1).bit_length()
    size = min(width, length + -length % _WORD)
    values = np.empty((count, size), np.int32)
    values[:, :length], values[:, length:] = permutations, np.arange(length, size)
    starts = np.arange(count)[:, None] * size
    total = np.zeros(count, np.intp)
    # A row is made of runs of `width` values that share their higher bits. Only the last is short.
    while width > _WORD:
        half, (whole_runs, rest) = width // 2, divmod(size, width)
        is_high = (values & half) != 0
        lows = np.flatnonzero(~is_high).reshape(count, -1)
        highs = np.flatnonzero(is_high).reshape(count, -1)
        halves = (lows, highs) if rest > half else (highs, lows)
        values = np.concatenate([values.take(members) for members in halves], axis=1)
        # Within its run, a low value stands one place later for each high one before it.
        total += ((lows - starts) & (width - 1)).sum(axis=1)
        total -= whole_runs * comb(half, 2) + comb(min(rest, half), 2)
        width = half
    places = (values & (width - 1)).astype(np.uint64).reshape(-1, width)
    seen = np.cumsum(np.uint64(1) << places, axis=1)
    larger = np.bitwise_count(seen >> places).reshape(count, size)
    total += larger.sum(axis=1, dtype=np.intp) - size
    return total
