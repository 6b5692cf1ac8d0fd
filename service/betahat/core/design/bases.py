"""Orthogonal polynomials and natural splines: constants learnt once, then applied to any rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from betahat.core.arrays import Floats


def has_distinct(values: Floats, count: int) -> bool:
    """Whether there are at least `count` distinct values. The first rows usually settle it."""
    return any(len(np.unique(part)) >= count for part in (values[: 20 * count], values))


def learn_polynomial(values: Floats, degree: int) -> list[float]:
    """The mean, 1/√n, and each degree's two constants in the recurrence of R's `poly`."""
    constants = [float(values.mean()), len(values) ** -0.5]
    centred = values - constants[0]
    before, current, norm = 0.0 * centred, np.full(len(values), constants[1]), 0.0
    for _ in range(degree):
        shift = float((centred * current) @ current)
        following = (centred - shift) * current - norm * before
        norm = float(np.linalg.norm(following))
        before, current = current, following / norm
        constants += [shift, norm]
    return constants


def polynomial(values: Any, constants: Sequence[float]) -> Any:
    """A row for each degree, orthonormal over the values that the constants were learnt from."""
    centred = values - constants[0]
    rows, earlier_norm = [0.0, constants[1]], 0.0
    for shift, norm in zip(constants[2::2], constants[3::2], strict=True):
        rows.append(((centred - shift) * rows[-1] - earlier_norm * rows[-2]) / norm)
        earlier_norm = norm
    return np.array(rows[2:])


def learn_knots(values: Floats, df: int) -> list[float]:
    """The range, and the type 7 quantiles that cut it into `df` parts."""
    knots: list[float] = np.quantile(values, np.arange(df + 1) / df).tolist()
    return knots


def are_knots(knots: Sequence[float]) -> bool:
    """Whether a continuous cubic spline can have these knots."""
    gaps = np.diff(knots)
    no_jump = all(first < last for first, last in zip(knots, knots[3:], strict=False))
    return bool(gaps[0] > 0 and gaps[-1] > 0 and gaps.min() >= 0 and no_jump)


def natural_spline(values: Any, knots: Sequence[float]) -> Any:
    """The basis of R's `ns`: B-splines with no curvature at the end knots, linear beyond them."""
    from scipy.interpolate import BSpline  # slow to import, and seldom needed

    low, high = knots[0], knots[-1]
    padded = (np.array([low] * 3 + list(knots) + [high] * 3) - low) / (high - low)
    splines = np.eye(len(padded) - 4)[:, 1:]
    curvature = BSpline(padded, splines, 3)([0.0, 1.0], nu=2)
    basis = BSpline(padded, splines @ np.linalg.qr(curvature.T, mode="complete")[0][:, 2:], 3)
    scaled = (values - low) / (high - low)
    inside = np.clip(scaled.real, 0, 1)
    rows, beyond = basis(inside).T, scaled - inside
    return rows + basis(inside, nu=1).T * beyond if beyond.any() else rows
