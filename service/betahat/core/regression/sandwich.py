"""Covariances that allow for unequal variances or clusters (Zeileis, Köll and Graham 2020)."""

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.regression.basis import Basis, blocks


def sandwich_root(
    basis: Basis,
    residuals: Floats,
    dispersion: float,
    kind: str,
    clusters: Ints | None,
    cluster_correction: float,
) -> Floats:
    """A factor of the coordinates' covariance, as `sandwich::vcovHC` and `vcovCL`.

    In an orthonormal basis the bread is the identity, so the covariance is the meat.
    """
    vectors = basis.vectors
    if clusters is not None:
        count = int(clusters.max()) + 1
        scores = np.array([np.bincount(clusters, vector * residuals) for vector in vectors])
        meat = scores @ scores.T * (cluster_correction * count / (count - 1))
    else:
        sizes = _inflated(basis, residuals, dispersion, kind)
        meat = np.zeros((basis.rank, basis.rank))
        for rows in blocks(vectors):
            scores = vectors[:, rows] * sizes[rows]
            meat += scores @ scores.T
    variances, axes = np.linalg.eigh(meat)
    variances[variances < max(1e-14 * variances[-1], 1e-24 * dispersion)] = 0
    root: Floats = axes * np.sqrt(variances)
    return root


def _inflated(basis: Basis, residuals: Floats, dispersion: float, kind: str) -> Floats:
    """Each row's estimated standard deviation, up to its sign."""
    count = len(residuals)
    if kind in ("hc0", "hc1"):
        return residuals * float(np.sqrt(count / (count - basis.rank)) if kind == "hc1" else 1)
    # At leverage 1 the estimate is 0 / 0: the row says nothing of its variance, so it is pooled.
    free = 1 - basis.leverage
    inflated = residuals / (np.sqrt(free) if kind == "hc2" else free)
    return np.where(free > 0, inflated, np.sqrt(dispersion))
