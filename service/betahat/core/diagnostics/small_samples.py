"""Warns where `make simulate` shows a method's intervals to cover too seldom."""

from collections.abc import Iterator

from betahat.core.arrays import Ints
from betahat.core.problems import Notice

FEW_ROWS, FEW_CLUSTERS = 50, 30


def small_sample(method: str, rows: int, clusters: Ints | None = None) -> Iterator[Notice]:
    """`method` names intervals that rest on many rows, or on many clusters."""
    count, unit, few = rows, "rows", FEW_ROWS
    if clusters is not None:
        count, unit, few = int(clusters.max()) + 1, "clusters", FEW_CLUSTERS
    if count < few:
        message = f"With {count} {unit}, under {few}, {method} intervals tend to be too narrow."
        yield Notice("small_sample", message)
