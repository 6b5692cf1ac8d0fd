"""The plain spreads and correlations of a model's columns and outcome, under its weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.regression.basis import ALIASED, blocks
from betahat.core.regression.model import Model


@dataclass(frozen=True)
class Moments:
    """A constant column has NaN throughout."""

    spreads: Floats
    outcome_spread: float
    correlations: Floats
    with_outcome: Floats

    @classmethod
    def of(cls, model: Model) -> Self:
        width, weights = len(model.columns), model.weights
        means = np.append(model.average(model.columns), model.average(model.outcome))
        products = np.zeros((width + 1, width + 1))
        for rows in blocks(model.columns):
            block = np.concatenate([model.columns[:, rows], model.outcome[None, rows]])
            block -= means[:, None]
            if weights is not None:
                block *= model.root_weights[rows]
            products += block @ block.T
        products /= (model.count - 1) * (1 if weights is None else weights.mean())
        spreads = np.sqrt(products.diagonal())
        spreads[:-1][spreads[:-1] <= ALIASED * np.abs(means[:-1])] = np.nan
        correlations = (products / spreads / spreads[:, None]).clip(-1, 1)
        return cls(spreads[:-1], spreads[-1], correlations[:-1, :-1], correlations[-1, :-1])
