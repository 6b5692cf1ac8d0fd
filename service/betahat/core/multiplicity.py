"""P-values adjusted for the number of tests."""

import numpy as np

from betahat.core.arrays import Floats


def adjusted(p_values: Floats, method: str) -> Floats:
    """`holm`, `bonferroni`, `fdr` (Benjamini-Hochberg) or `none`, as R's `p.adjust`.

    A family lies along the last axis. NaN stays NaN, and does not count towards its size.
    """
    if method == "none":
        return p_values
    size = np.count_nonzero(p_values >= 0, axis=-1, keepdims=True)
    if method == "bonferroni":
        return np.minimum(p_values * size, 1.0)
    order = np.argsort(p_values, axis=-1)
    ascending = np.take_along_axis(p_values, order, axis=-1)  # NaN comes last
    rank = np.arange(1, p_values.shape[-1] + 1)
    if method == "holm":
        stepped = np.maximum.accumulate(ascending * (size - rank + 1), axis=-1)
    else:
        stepped = np.fmin.accumulate((ascending * size / rank)[..., ::-1], axis=-1)[..., ::-1]
    result = np.empty_like(stepped)
    np.put_along_axis(result, order, np.minimum(stepped, 1.0), axis=-1)
    return result
