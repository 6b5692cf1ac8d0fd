"""Posteriors of regression coefficients, in the full model and averaged over models."""

from dataclasses import dataclass, replace

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.bayes.g_prior import Shrinkage
from betahat.core.bayes.mixtures import Mixtures
from betahat.core.bayes.posteriors import Posterior
from betahat.core.bayes.subsets import Subsets

#: A model or a value of g with less than this share of the posterior is left out.
NEGLIGIBLE = 1e-15
#: Two values of g do for a model whose weight times mean squared shrinkage is below this.
_STAKE = 1e-3


@dataclass(frozen=True)
class Coefficients:
    """The coefficients of a batch of models.

    Their first reading is the slopes times the predictors' means, which gives the intercept. The
    others are the slopes.
    """

    models: Subsets
    residual: Floats
    shrinkage: Shrinkage
    n: int
    outcome_mean: float

    def of_one(self, index: Ints) -> Mixtures:
        """The posteriors in the one model at `index`."""
        return self._components(index, np.ones(1), self.shrinkage.take(index))

    def averaged(self, weights: Floats, most_exact: int) -> Mixtures:
        """The models' posteriors, mixed with these weights, of which none is above 1.

        The `most_exact` models that need it most are averaged over every value of g, and the others
        over two, which keeps their means and variances.
        """
        stakes = weights * (self.shrinkage.probabilities @ self.shrinkage.shares**2)
        order = np.argsort(-stakes)
        order = order[weights[order] > NEGLIGIBLE]
        leaders, others = np.split(order, [min(most_exact, int((stakes > _STAKE).sum()) + 4)])
        exact = self._components(leaders, weights[leaders], self.shrinkage.take(leaders))
        if not len(others):
            return exact
        rest = self._components(others, weights[others], self.shrinkage.take(others).two_points())
        return Mixtures.joined([exact, rest], [1, 1]).merged()

    def _components(self, index: Ints, weights: Floats, shrinkage: Shrinkage) -> Mixtures:
        """Given a model and g, each coefficient is t on n - 1 df, about its shrunken estimate."""
        joint = weights[:, None] * shrinkage.probabilities
        row, point = np.nonzero(joint > NEGLIGIBLE)
        model, lost = index[row], np.broadcast_to(shrinkage.shares, joint.shape)[row, point]
        error_variance = (self.residual[model] + lost * self.models.explained[model]) / (self.n - 1)
        # The floor keeps a slope in its model where 1 - 1/(1 + g) rounds to zero.
        kept = np.maximum(1 - lost, 1e-16)
        locations = kept * self.models.estimates.take(model, axis=1)
        variances = kept * self.models.variances.take(model, axis=1)
        locations[0] = self.outcome_mean - locations[0]
        variances[0] += 1 / self.n
        present = np.flatnonzero(variances > 0)
        owners, at = np.divmod(present, len(model))
        scales = np.sqrt(variances.take(present) * error_variance[at])
        return Mixtures(owners, joint[row, point][at], locations.take(present), scales, self.n - 1)


def summarise(
    full: Mixtures, averaged: Mixtures, count: int, level: float
) -> tuple[list[Posterior], list[Posterior]]:
    """The `count` posteriors of each, solved for together."""
    if len(averaged.weights) > 50 * count:
        averaged = averaged.merged()
    both = Mixtures.joined([full, replace(averaged, owners=averaged.owners + count)], [1, 1])
    posteriors = both.summaries(2 * count, level)
    return posteriors[:count], posteriors[count:]
