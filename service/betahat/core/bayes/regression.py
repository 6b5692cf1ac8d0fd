"""Bayesian regression over all subsets of terms, as `BayesFactor::regressionBF`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb, log

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Flags, Floats, Ints
from betahat.core.bayes.evidence import log_sum
from betahat.core.bayes.g_prior import Shrinkage, integrate_g
from betahat.core.bayes.mixtures import Mixtures
from betahat.core.bayes.posteriors import Posterior
from betahat.core.bayes.subsets import Choice, Subsets, all_subsets, sweep_operations

MOST_FREE_TERMS = 20

#: 1 - R² of a perfect fit. Flooring it there ranks perfect models as they rank in the limit.
_PERFECT = 1e-24
#: A model or a value of g with less than this share of the posterior is left out of averages.
_NEGLIGIBLE = 1e-15
#: How many of a batch's best models are averaged over every value of g, and not over two.
_LEADERS = 16


@dataclass(frozen=True)
class Centred:
    """All that the analysis needs of the data: the predictors' columns, then the outcome."""

    n: int
    means: Floats
    #: The R factor of the centred columns.
    triangle: Floats
    #: For each predictor's column, the norm of a residual that counts as aliased.
    negligible: Floats


@dataclass(frozen=True)
class ModelSpace:
    """Every model, in the order of its mask, and the posteriors of the coefficients."""

    masks: Ints
    ranks: Ints
    #: R²/(1 - R²).
    odds: Floats
    log_factors: Floats
    log_priors: Floats
    #: Intercept first. Those in the full model are undefined where a column is aliased.
    coefficients: list[Posterior]
    averaged_coefficients: list[Posterior]

    @property
    def perfect(self) -> Flags:
        """The models that fit without error, and whose Bayes factors are therefore infinite."""
        return self.odds >= 0.5 / _PERFECT

    def inclusion(self, bit: int) -> tuple[float, float]:
        """A term's posterior probability, and the log of its posterior odds over its prior odds."""
        has = self.masks & bit > 0
        joint = self.log_priors + self.log_factors
        prior, posterior = (
            float(log_sum(p[has]) - log_sum(p[~has])) for p in (self.log_priors, joint)
        )
        return float(1 / (1 + np.exp(-posterior))), posterior - prior


def explore_models(
    data: Centred, terms: Sequence[Choice], scale: float, by_size: bool, level: float
) -> ModelSpace:
    """Weigh every model. With `by_size`, each number of free terms is as probable beforehand."""
    free, slopes = sum(term.bit > 0 for term in terms), len(data.means) - 1
    budget.claim(
        seconds=2e-9 * sweep_operations(terms) + 2**free * (1.5e-6 + 1.5e-7 * slopes),
        memory=200 * 2**free + 80 * (free + 1) * slopes**2,
        pointer="/model",
    )
    size_priors = np.array([-log(comb(free, size)) * by_size for size in range(free + 1)])
    readings = np.vstack([data.means[:-1], np.eye(slopes)])
    total = float(data.triangle[:, -1] @ data.triangle[:, -1])
    tables, parts, offsets = [], [], []
    best = -np.inf
    for models in all_subsets(data.triangle, readings, data.negligible, terms):
        residual = np.maximum(models.residual, _PERFECT * total)
        odds = models.explained / residual
        log_factors, shrinkage = integrate_g(odds, models.ranks, data.n, scale)
        tables.append((models.masks, models.ranks, odds, log_factors))
        log_weights = log_factors + size_priors[np.bitwise_count(models.masks)]
        best = max(best, log_weights.max())
        batch = _Batch(data, models, residual, shrinkage)
        parts.append(batch.averaged(np.exp(log_weights - best)))
        offsets.append(best)
        if len(last := np.flatnonzero(models.masks == 2**free - 1)):
            full = batch.components(last, np.ones(1), shrinkage.take(last))

    order = np.concatenate([table[0] for table in tables]).argsort()
    masks, ranks, odds, log_factors = (np.concatenate(c)[order] for c in zip(*tables, strict=True))
    log_priors = size_priors[np.bitwise_count(masks)]
    factors = np.exp(np.array(offsets) - best) / np.exp(log_priors + log_factors - best).sum()
    relevant = [index for index, factor in enumerate(factors) if factor > _NEGLIGIBLE**2]
    averaged = Mixtures.joined([parts[index] for index in relevant], factors[relevant].tolist())
    if len(averaged.weights) > 50 * (slopes + 1):
        averaged = averaged.merged()
    # Both sets of posteriors are solved for together, the averaged ones numbered second.
    both = Mixtures.joined([full, replace(averaged, owners=averaged.owners + slopes + 1)], [1, 1])
    posteriors = both.summaries(2 * (slopes + 1), level)
    estimable = set(full.owners.tolist())
    return ModelSpace(
        masks,
        ranks,
        odds,
        log_factors,
        log_priors - log_sum(log_priors),
        [posteriors[i] if i in estimable else Posterior() for i in range(slopes + 1)],
        posteriors[slopes + 1 :],
    )


@dataclass(frozen=True)
class _Batch:
    """Some models, and the posteriors of their coefficients."""

    data: Centred
    models: Subsets
    residual: Floats
    shrinkage: Shrinkage

    def averaged(self, weights: Floats) -> Mixtures:
        """The models' posteriors, mixed with these weights."""
        order = np.argsort(-weights)[: np.count_nonzero(weights > _NEGLIGIBLE)]
        leaders, others = order[:_LEADERS], order[_LEADERS:]
        exact = self.components(leaders, weights[leaders], self.shrinkage.take(leaders))
        if not len(others):
            return exact
        rest = self.components(others, weights[others], self.shrinkage.take(others).two_points())
        return Mixtures.joined([exact, rest], [1, 1]).merged()

    def components(self, index: Ints, weights: Floats, shrinkage: Shrinkage) -> Mixtures:
        """Given a model and g, each coefficient is t on n - 1 df, about its shrunken estimate."""
        n = self.data.n
        joint = weights[:, None] * shrinkage.probabilities
        row, point = np.nonzero(joint > _NEGLIGIBLE)
        model, lost = index[row], np.broadcast_to(shrinkage.shares, joint.shape)[row, point]
        error_variance = (self.residual[model] + lost * self.models.explained[model]) / (n - 1)
        locations = (1 - lost) * self.models.estimates[:, model]
        variances = (1 - lost) * self.models.variances[:, model]
        # The first reading is the slopes times the predictors' means, which gives the intercept.
        locations[0] = self.data.means[-1] - locations[0]
        variances[0] += 1 / n
        owners, at = np.nonzero(present := variances > 0)
        scales = np.sqrt(variances[present] * error_variance[at])
        return Mixtures(owners, joint[row, point][at], locations[present], scales, n - 1)
