"""Bayesian regression over all subsets of terms, as `BayesFactor::regressionBF`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, log, nan

import numpy as np
from scipy import special

from betahat.core import budget
from betahat.core.arrays import Floats, Ints
from betahat.core.bayes.coefficients import NEGLIGIBLE, Coefficients, summarise
from betahat.core.bayes.evidence import log_sum
from betahat.core.bayes.g_prior import integrate_g
from betahat.core.bayes.mixtures import Mixtures
from betahat.core.bayes.posteriors import Posterior
from betahat.core.bayes.subsets import Choice, Subsets, all_subsets, sweep_operations
from betahat.core.design.formula import Formula
from betahat.core.families.linear import PERFECT, Linear
from betahat.core.problems import RefusalError
from betahat.core.regression.basis import ALIASED

MOST_FREE_TERMS = 20


@dataclass(frozen=True)
class ModelSpace:
    """Every model, in the order of its mask, and the posteriors of the coefficients."""

    n: int
    #: A model has the terms whose bits are in its mask, and those with no bit.
    masks: Ints
    ranks: Ints
    #: R²/(1 - R²), capped for a perfect fit, so that such models rank as they do in the limit.
    odds: Floats
    log_factors: Floats
    log_priors: Floats
    coefficients: list[Posterior]
    averaged_coefficients: list[Posterior]

    @cached_property
    def log_posteriors(self) -> Floats:
        logs: Floats = self.log_priors + (self.log_factors - self.log_factors.max())
        logs -= log_sum(logs)
        return logs

    def best(self, count: int) -> Ints:
        """The most probable models. Of two that tie, the one with the earlier terms is first."""
        return np.argsort(-self.log_posteriors.round(10), kind="stable")[:count]

    def log_factor(self, model: int, scale: float | None = None) -> float:
        """A model's log Bayes factor, or that under another scale. NaN for a perfect fit."""
        if self.odds[model] > 0.999 / PERFECT:
            return nan
        if scale is None:
            return float(self.log_factors[model])
        return float(integrate_g(self.odds[[model]], self.ranks[[model]], self.n, scale)[0][0])

    def inclusion(self, bit: int) -> tuple[float, float, float]:
        """A term's prior and posterior probability, and the log of the ratio of their odds."""
        if not bit:
            return 1.0, 1.0, nan
        has = self.masks & bit > 0
        before, after = (
            float(log_sum(logs.compress(has)) - log_sum(logs.compress(~has)))
            for logs in (self.log_priors, self.log_posteriors)
        )
        return special.expit(before), special.expit(after), after - before


def term_bits(formula: Formula, keep: Collection[int]) -> list[int]:
    """Each term's bit in a model's mask: none if it is kept, or is part of a kept interaction."""
    bits, free = [], 0
    for term, higher in enumerate(formula.relatives):
        is_free = not any(other in keep for other in (term, *higher))
        bits.append(is_free << free)
        free += is_free
    if free > MOST_FREE_TERMS:
        detail = (
            f"The model has {free} free terms, and all subsets can be weighed for at most "
            f"{MOST_FREE_TERMS}. Remove some, or list in keep those that every model should have."
        )
        raise RefusalError("too_much_work", detail)
    return bits


def explore_models(
    solution: Linear, bits: Sequence[int], scale: float, by_size: bool, level: float
) -> ModelSpace:
    """Weigh every submodel. With `by_size`, each number of free terms is as probable beforehand."""
    n, free = solution.model.count, sum(bits).bit_length()
    size_priors = np.array([-log(comb(free, size)) * by_size for size in range(free + 1)])
    tables, parts, offsets = [], [], []
    best = -np.inf
    most_exact = 512 if free <= 12 else 48  # More terms than that make many batches.
    for models in _submodels(solution, bits):
        residual = np.maximum(models.residual, PERFECT * solution.total)
        odds = models.explained / residual
        log_factors, shrinkage = integrate_g(odds, models.ranks, n, scale)
        log_priors = size_priors[np.bitwise_count(models.masks)]
        tables.append((models.masks, models.ranks, odds, log_factors, log_priors))
        coefficients = Coefficients(models, residual, shrinkage, n, solution.model.offset)
        # The total is not known yet, so weights are relative to the best model so far.
        best = max(best, (log_factors + log_priors).max())
        parts.append(coefficients.averaged(np.exp(log_factors + log_priors - best), most_exact))
        offsets.append(best)
        if len(whole := np.flatnonzero(models.masks == sum(bits))):
            full = coefficients.of_one(whole)

    order = np.concatenate([table[0] for table in tables]).argsort()
    masks, ranks, odds, log_factors, log_priors = (
        np.concatenate(column)[order] for column in zip(*tables, strict=True)
    )
    shares = np.exp(np.array(offsets) - best) / np.exp(log_factors + log_priors - best).sum()
    relevant = np.flatnonzero(shares > NEGLIGIBLE)
    averaged = Mixtures.joined([parts[index] for index in relevant], shares[relevant].tolist())
    posteriors = summarise(full, averaged, solution.model.design.width, level)
    log_priors -= log_sum(log_priors)
    return ModelSpace(n, masks, ranks, odds, log_factors, log_priors, *posteriors)


def _submodels(solution: Linear, bits: Sequence[int]) -> Iterator[Subsets]:
    """Fits the submodels in the full model's basis, with one more row for its residual."""
    basis, design = solution.basis, solution.model.design
    terms = list(range(len(bits)))
    if basis.rank == design.width:
        # Kept terms are fitted once if they go first. With aliasing, the order says who yields.
        terms.sort(key=lambda term: bits[term] > 0)
    needs = [0] * len(bits)
    for term, higher in enumerate(design.formula.relatives):
        for other in higher:
            needs[other] |= bits[term]
    choices = [Choice(len(design.spans[term]), bits[term], needs[term]) for term in terms]
    free = sum(bits).bit_length()
    budget.claim(
        seconds=1e-9 * sweep_operations(choices) + 2**free * (1.5e-6 + 1.5e-7 * design.width),
        memory=200 * 2**free + 80 * (free + 1) * design.width**2,
    )

    # The basis' first vector is the constant, so leaving it out centres every column.
    columns = np.zeros((basis.rank, design.width + 1))
    columns[:-1] = np.column_stack([basis.coordinates, solution.coordinates])[1:]
    columns[-1, -1] = solution.deviance**0.5
    negligible = np.zeros(design.width)
    rounding = ALIASED * np.linalg.norm(columns[:, :-1], axis=0) @ np.abs(basis.null_space)
    negligible[np.delete(np.arange(design.width), basis.kept)] = rounding
    readings = np.eye(design.width)
    readings[0] = basis.centres
    order = [column for term in terms for column in design.spans[term]]
    return all_subsets(columns[:, [*order, -1]], readings[:, order], negligible[order], choices)
