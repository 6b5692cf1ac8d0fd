"""Simple and stratified random samples."""

import numpy as np

from betahat.core.arrays import Ints


def draw(strata: Ints, n: int, generator: np.random.Generator) -> Ints:
    """The ascending positions of `n` rows, given each row's stratum.

    Each stratum gets the whole part of its share. The rows left over go to the largest
    remainders, with ties broken at random.
    """
    sizes = np.bincount(strata)
    quotas, remainders = np.divmod(sizes * n, len(strata))
    claims = np.lexsort((generator.random(len(sizes)), -remainders))
    quotas[claims[: n - quotas.sum()]] += 1
    shuffled = generator.permutation(len(strata))
    # A narrow type lets numpy sort by radix.
    keys = strata.astype(np.min_scalar_type(len(sizes)))[shuffled]
    by_stratum = shuffled[np.argsort(keys, kind="stable")]
    ends = np.repeat(sizes.cumsum() - sizes + quotas, sizes)
    return np.sort(by_stratum[np.arange(len(strata)) < ends])
