"""The plain spreads and correlations of a model's columns and outcome, under its weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.families.linear import Linear
from betahat.core.regression.basis import ALIASED, blocks
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Solution


@dataclass(frozen=True)
class Moments:
    """A constant column has NaN throughout."""

    spreads: Floats
    outcome_spread: float
    correlations: Floats
    with_outcome: Floats

    @classmethod
    def of(cls, solution: Solution) -> Self:
        model, basis = solution.model, solution.basis
        if isinstance(solution, Linear) and model.intercept:  # the basis has them already
            centred = np.concatenate([basis.coordinates.T, solution.coordinates[None]])[:, 1:]
            products, means = centred.dot(centred.T), basis.centres
            products[-1, -1] += solution.deviance
        else:
            products, means = _products(model)
        weights = model.weights
        products /= (model.count - 1) * (1 if weights is None else weights.mean())
        spreads = np.sqrt(products.diagonal())
        spreads[:-1][spreads[:-1] <= ALIASED * np.abs(means)] = np.nan
        correlations = products / spreads / spreads[:, None]
        with_outcome = np.minimum(np.maximum(correlations[-1, :-1], -1), 1)
        return cls(spreads[:-1], spreads[-1], correlations[:-1, :-1], with_outcome)


def _products(model: Model) -> tuple[Floats, Floats]:
    """The centred cross-products of the columns and the outcome, and the columns' means."""
    means = np.append(model.average(model.columns), model.average(model.outcome))
    products = np.zeros((len(means), len(means)))
    for rows in blocks(model.columns):
        block = np.concatenate([model.columns[:, rows], model.outcome[None, rows]])
        block -= means[:, None]
        if model.weights is not None:
            block *= model.root_weights[rows]
        products += block @ block.T
    return products, means[:-1]
