"""Maximises many logistic likelihoods at once, each with its own safeguards and verdict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Flags, Floats, chunks
from betahat.core.families.batched import inverse_roots, solved, weighted_products

#: From each problem's point, gradient and next step to whether that step is the last.
Settled = Callable[[Floats, Floats, Floats], Flags]

#: Up to this rank a Hessian costs little more than a gradient, so every step takes a new one.
_CHEAP_RANK = 12
_FROZEN_STEPS = 10


def by_step(tolerance: float) -> Settled:
    """For estimates. Under separation steps stay long, so it is never met."""
    return lambda points, gradients, steps: np.abs(steps).max(axis=1) < tolerance


def by_gain(tolerance: float) -> Settled:
    """For the likelihood's value alone."""
    return lambda points, gradients, steps: np.einsum("bi,bi->b", gradients, steps) < tolerance


@dataclass(frozen=True)
class Summit:
    """Where each problem ended. Only what has converged is an answer."""

    points: Floats
    values: Floats
    gradients: Floats
    converged: Flags
    iterations: int


@dataclass(frozen=True)
class Surface:
    """A logistic log likelihood, in coordinates where its Hessian is about the identity."""

    #: Each row of data in the basis, negated where the outcome is 0.
    signed: Floats
    #: Whether Firth's (1993) penalty, half the log determinant of the information, is added.
    penalised: bool = False

    @property
    def seconds(self) -> float:
        """Roughly how long one problem of many takes."""
        rank, count = self.signed.shape
        gradient, hessian = count * (6e-9 + rank * 2e-10), rank**2 * (count * 5e-11 + rank * 3e-10)
        work: float = 8 * gradient + 30 * hessian if self.penalised else 5 * gradient + hessian
        return 1e-5 + work

    def climb(
        self,
        start: Floats,
        settled: Settled,
        *,
        free: Floats | None = None,
        counts: Floats | None = None,
        flips: Floats | None = None,
        most_steps: int = 200,
    ) -> Summit:
        """Newton's method from each row of `start`, shortening any step that goes downhill.

        A problem moves only within its projector in `free`, takes each row `counts` times, and
        has the opposite outcome where `flips` is -1. One with no constraint fails when its Hessian
        becomes singular, which is how lost rank and separation show.
        """
        size, rank = start.shape
        points, steps, gradients = start.copy(), np.zeros_like(start), np.zeros_like(start)
        values, stretch = np.full(size, -np.inf), np.ones(size)
        roots = np.tile(np.eye(rank), (size, 1, 1))
        converged, active = np.zeros(size, bool), np.arange(size)
        always = self.penalised or rank <= _CHEAP_RANK or (size == 1 and free is None)
        iteration = 0
        while len(active) and iteration < most_steps:
            fresh = always or iteration >= _FROZEN_STEPS or (iteration == 0 and counts is not None)
            iteration += 1
            own = slice(None) if len(active) == size else active
            value, gradient, hessian = self.evaluate(
                points[own] + steps[own],
                None if counts is None else counts[own],
                None if flips is None else flips[own],
                fresh,
            )
            uphill = value >= values[own] - 1e-12 * (1 + np.abs(values[own]))
            moved, stuck, gradient = active[uphill], active[~uphill], gradient[uphill]
            steps[stuck] *= 0.3
            stretch[stuck] *= 0.3
            failed = np.zeros(len(moved), bool)
            if hessian is None:
                stretch[moved] *= _secant(steps[moved], gradients[moved], gradient)
                stretch.clip(0.05, 3, out=stretch)
            elif free is None:
                (roots[moved], failed), stretch[moved] = inverse_roots(hessian[uphill]), 1
            else:
                within, hessian = free[moved], hessian[uphill]
                # The fixed directions keep their scale, which the rest's rounding is relative to.
                scale = hessian.max(axis=(1, 2), initial=1, keepdims=True)
                confined = within @ hessian @ within + (np.eye(rank) - within) * scale
                roots[moved], stretch[moved] = inverse_roots(confined)[0], 1
            points[moved] += steps[moved]
            values[moved], gradients[moved] = value[uphill], gradient
            projectors = None if free is None else free[moved]
            gradient = _projected(projectors, gradient)
            step = _projected(projectors, solved(roots[moved], gradient)) * stretch[moved, None]
            steps[moved] = self._bounded(step, points[moved])
            done = settled(points[moved], gradient, step) & ~failed
            converged[moved[done]] = True
            active = np.sort(np.concatenate([stuck, moved[~(done | failed)]]))
        steps[~converged] = 0
        values += np.einsum("bi,bi->b", gradients, steps) / 2
        return Summit(points + steps, values, gradients, converged, iteration)

    def climb_within(self, start: Floats, fixed: list[Floats]) -> Summit:
        """The maximum for each start, when it may not move along its orthonormal `fixed` rows."""
        rank = len(self.signed)
        budget.claim(seconds=len(start) * self.seconds / 2)
        parts = [
            self.climb(
                start[part],
                by_gain(1e-10),
                free=np.eye(rank) - np.array([rows.T @ rows for rows in fixed[part]]),
            )
            for part in chunks(len(start), 2**21 // rank**2)
        ]
        return Summit(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.gradients for part in parts]),
            np.concatenate([part.converged for part in parts]),
            max(part.iterations for part in parts),
        )

    def evaluate(
        self,
        points: Floats,
        counts: Floats | None = None,
        flips: Floats | None = None,
        with_hessian: bool = False,
    ) -> tuple[Floats, Floats, Floats | None]:
        """The value and gradient at each point, and the negated Hessian if asked."""
        size, rank = points.shape
        values, gradients = np.zeros(size), np.zeros((size, rank))
        hessians = np.zeros((size, rank, rank)) if with_hessian or self.penalised else None
        parts = list(chunks(self.signed.shape[1], max(2**16 // max(size, rank), 256)))
        kept = []
        for rows in parts:
            signed = self.signed[:, rows]
            margins = points @ signed
            if flips is not None:
                margins *= flips[:, rows]
            hit, miss, logs = _chances(margins)
            values += (
                logs.sum(1) if counts is None else np.einsum("bi,bi->b", logs, counts[:, rows])
            )
            if counts is not None:
                miss *= counts[:, rows]
            gradients += (miss if flips is None else miss * flips[:, rows]) @ signed.T
            if hessians is not None:
                miss *= hit
                hessians += weighted_products(signed, miss)
            if self.penalised:
                kept.append((miss, 0.5 - hit if flips is None else (0.5 - hit) * flips[:, rows]))
        if self.penalised and hessians is not None:
            roots = inverse_roots(hessians)[0]
            values -= np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
            for rows, (weights, pull) in zip(parts, kept, strict=True):
                signed = self.signed[:, rows]
                leverage = weights * _forms(roots, signed)
                gradients += (leverage * pull) @ signed.T
                # The penalty acts like h / 2 more successes and failures in each row.
                hessians += weighted_products(signed, leverage * (0.25 - pull * pull))
        return values, gradients, hessians

    def _bounded(self, steps: Floats, points: Floats) -> Floats:
        """Where the surface is flat, Newton's step is wild."""
        longest = 3 * self.signed.shape[1] ** 0.5 + 2 * np.abs(points).max(axis=1)
        bounded: Floats = steps / np.maximum(np.abs(steps).max(axis=1) / longest, 1)[:, None]
        return bounded


def _chances(margins: Floats) -> tuple[Floats, Floats, Floats]:
    """The chances of the observed outcome and of the other, and the log of the first."""
    beyond = None
    if margins.min() < -300:  # keeps exp finite; out there the log chance is the margin itself
        beyond = np.minimum(margins + 300, 0)
        margins = np.maximum(margins, -300)
    odds = np.exp(np.negative(margins, out=margins), out=margins)
    hit = odds + 1
    np.divide(1, hit, out=hit)
    odds *= hit
    logs = np.log(hit)
    return hit, odds, logs if beyond is None else logs + beyond


def _forms(roots: Floats, vectors: Floats) -> Floats:
    """The squared length of each root times each column of `vectors`."""
    forms = np.empty((len(roots), vectors.shape[1]))
    for part in chunks(len(roots), 2**16 // vectors.size):
        mapped = (roots[part].reshape(-1, len(vectors)) @ vectors).reshape(-1, *vectors.shape)
        np.einsum("bji,bji->bi", mapped, mapped, out=forms[part])
    return forms


def _secant(steps: Floats, before: Floats, after: Floats) -> Floats:
    """How much longer the last step should have been, judging by the slopes at its two ends."""
    first, second = np.einsum("bi,bi->b", steps, before), np.einsum("bi,bi->b", steps, after)
    ratios: Floats = np.divide(first, first - second, out=np.ones(len(steps)), where=first > second)
    return ratios


def _projected(projectors: Floats | None, rows: Floats) -> Floats:
    return rows if projectors is None else np.einsum("bij,bj->bi", projectors, rows)
