"""Maximises many logistic likelihoods at once, each with its own safeguards and verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Flags, Floats, chunks
from betahat.core.families.batched import inverse_roots, solved, weighted_products

#: From each problem's point, gradient and next step to whether that step is the last.
Settled = Callable[[Floats, Floats, Floats], Flags]

_MOST_STEPS = 200
#: Up to this rank a Hessian costs little more than a gradient, so every step takes a new one.
_CHEAP_RANK = 12
#: Beyond it, a batch takes this many steps before its first Hessians.
_CHEAP_STEPS = 10
#: A step of this many standard errors hardly changes the Hessian.
_SHORT_STEP = 0.1
#: The numbers in the Hessians, or the fixed directions, of one batch.
_BATCH_CELLS = 2**21


def by_step(tolerance: float) -> Settled:
    """For estimates. Under separation steps stay long, so it is never met."""
    return lambda points, gradients, steps: np.abs(steps).max(axis=1) < tolerance


def by_gain(tolerance: float) -> Settled:
    """For the likelihood's value alone."""
    return lambda points, gradients, steps: np.vecdot(gradients, steps) < tolerance


@dataclass(frozen=True)
class Summit:
    """Where each problem ended. Only what has converged is an answer."""

    points: Floats
    values: Floats
    gradients: Floats
    converged: Flags
    iterations: int = 0

    @classmethod
    def before(cls, start: Floats) -> Self:
        """Where nothing has converged yet, to be filled in."""
        size = len(start)
        return cls(start.copy(), np.zeros(size), np.zeros(start.shape), np.zeros(size, bool))


@dataclass(frozen=True)
class Surface:
    """A logistic log likelihood, in coordinates where its Hessian is about the identity."""

    #: Each row of data in the basis, negated where the outcome is 0.
    signed: Floats
    #: Whether Firth's (1993) penalty, half the log determinant of the information, is added.
    penalised: bool = False

    def seconds(self, hessians: int) -> float:
        """Roughly how long one problem of many takes, if it needs this many Hessians."""
        rank, count = self.signed.shape
        gradient = count * (5e-9 + rank * 1.5e-10) + rank**2 * 3e-9
        hessian = rank**2 * (count * 5e-11 + rank * 1e-10)
        steps, hessians = (8, 30) if self.penalised else (4, hessians)
        return float(1e-5 + steps * gradient + hessians * hessian)

    @property
    def is_quadratic(self) -> bool:
        """Whether free problems take exact Newton steps, each of which squares the error."""
        return len(self.signed) <= _CHEAP_RANK and not self.penalised

    def climb(
        self,
        start: Floats,
        settled: Settled,
        *,
        fixed: Floats | None = None,
        counts: Floats | None = None,
        flips: Floats | None = None,
        most_steps: int = _MOST_STEPS,
    ) -> Summit:
        """Newton's method from each row of `start`, shortening any step that goes downhill.

        A problem does not move along its `fixed` directions, takes each row `counts` times, and
        has the opposite outcome where `flips` is -1. One with no constraint fails when its Hessian
        becomes singular, which is how lost rank and separation show.
        """
        size, rank = start.shape
        result = Summit.before(start)
        # These hold only the problems that are still going.
        index, points, values = np.arange(size), start, np.full(size, -np.inf)
        steps, gradients, stretch = np.zeros((size, rank)), np.zeros((size, rank)), np.ones(size)
        roots: Floats | None = None
        for taken in range(most_steps if size else 0):
            fresh = self._takes_hessian(taken, steps, fixed is not None, counts is not None)
            trial = points + steps
            value, gradient, hessian = self.evaluate(trial, counts, flips, fresh)
            uphill = value >= values - 1e-12 * (1 + np.abs(values))
            stuck = np.flatnonzero(~uphill)
            if len(stuck):
                trial[stuck], value[stuck] = points[stuck], values[stuck]
                gradient[stuck] = gradients[stuck]
            failed: Flags | bool = False
            if hessian is not None:
                hessian[stuck] = 0
                roots, singular = inverse_roots(_confined(hessian, fixed))
                failed, stretch = fixed is None and singular & uphill, np.ones(len(index))
            elif taken:
                stretch = (stretch * _secant(steps, gradients, gradient)).clip(0.05, 3)
            step = pull = _projected(fixed, gradient)
            step = step if roots is None else _projected(fixed, solved(roots, step))
            step = self._bounded(step * stretch[:, None], trial)
            if len(stuck):
                step[stuck], stretch[stuck] = 0.3 * steps[stuck], 0.3 * stretch[stuck]
            points, values, gradients, steps = trial, value, gradient, step
            done = settled(points, pull, steps) & uphill
            ended = done | failed | (taken + 1 == most_steps)
            if ended.any():
                done &= ~np.asarray(failed)
                last = steps[ended] * done[ended, None]
                own = index[ended]
                result.points[own], result.gradients[own] = points[ended] + last, gradients[ended]
                result.values[own] = values[ended] + np.vecdot(gradients[ended], last) / 2
                result.converged[own] = done[ended]
                if ended.all():
                    return replace(result, iterations=taken + 1)
                going = ~ended
                index, points, values = index[going], points[going], values[going]
                steps, gradients, stretch = steps[going], gradients[going], stretch[going]
                roots, fixed, counts, flips = (
                    None if held is None else held[going] for held in (roots, fixed, counts, flips)
                )
        return result

    def _takes_hessian(self, taken: int, steps: Floats, constrained: bool, resampled: bool) -> bool:
        """Most problems converge on an old Hessian, which saves the dearest part of a step."""
        cheap = len(self.signed) <= _CHEAP_RANK
        if self.penalised or (cheap and not constrained):
            return True
        if len(steps) == 1 and not constrained and np.abs(steps).max() > _SHORT_STEP:
            return True
        # A resample's own first Hessian shows whether it has lost rank.
        return taken >= (4 if cheap else _CHEAP_STEPS) or (resampled and taken == 0)

    def climb_within(self, start: Floats, fixed: list[Floats]) -> Summit:
        """The maximum for each start, when it may not move along its orthonormal `fixed` rows."""
        size, rank = start.shape
        budget.claim(seconds=size * self.seconds(hessians=0))
        # Steps without Hessians allow large batches, and leave few problems for small ones.
        passes = [(max(map(len, fixed)), _CHEAP_STEPS), (rank, _MOST_STEPS)]
        if self.penalised or rank <= _CHEAP_RANK or size * rank**2 <= _BATCH_CELLS:
            del passes[0]
        result = Summit.before(start)
        for rows, steps in passes:
            left = np.flatnonzero(~result.converged)
            for part in chunks(len(left), _BATCH_CELLS // (rows * rank)):
                own = left[part]
                stack = _stacked([fixed[index] for index in own.tolist()])
                found = self.climb(
                    result.points[own], by_gain(1e-10), fixed=stack, most_steps=steps
                )
                result.points[own], result.gradients[own] = found.points, found.gradients
                result.values[own], result.converged[own] = found.values, found.converged
        return result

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
            values += logs.sum(1) if counts is None else np.vecdot(logs, counts[:, rows])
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
        reach = 3 * self.signed.shape[1] ** 0.5
        if np.vdot(steps, steps) < reach * reach:
            return steps
        longest = reach + 2 * np.abs(points).max(axis=1)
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
    first, second = np.vecdot(steps, before), np.vecdot(steps, after)
    ratios: Floats = np.divide(first, first - second, out=np.ones(len(steps)), where=first > second)
    return ratios


def _stacked(directions: list[Floats]) -> Floats:
    """Sets of rows as one array, each filled up with rows of zeros."""
    stack = np.zeros((len(directions), max(map(len, directions)), directions[0].shape[1]))
    for place, rows in zip(stack, directions, strict=True):
        place[: len(rows)] = rows
    return stack


def _projected(fixed: Floats | None, rows: Floats) -> Floats:
    return rows if fixed is None else rows - np.vecmat(np.matvec(fixed, rows), fixed)


def _confined(hessians: Floats, fixed: Floats | None) -> Floats:
    """The fixed directions keep the Hessian's scale, which the others' rounding is relative to."""
    if fixed is None:
        return hessians
    scale = hessians.max(axis=(1, 2), initial=1, keepdims=True)
    held = fixed.mT @ fixed
    free = np.eye(fixed.shape[2]) - held
    confined: Floats = free @ hessians @ free + held * scale
    return confined
