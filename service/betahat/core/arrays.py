"""Array types, and the chunking that keeps temporaries in cache."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

EPSILON = 2.0**-52
#: How many values a batch may hold and still stay in cache.
BATCH_CELLS = 2**15


def chunks(count: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` items that cover `count` items."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
