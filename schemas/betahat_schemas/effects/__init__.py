"""Using a fitted model."""

from typing import Any

from betahat_schemas.base import Spec
from betahat_schemas.effects.hypotheses import LinearHypotheses
from betahat_schemas.effects.means import MarginalMeans
from betahat_schemas.effects.predict import Predict
from betahat_schemas.effects.slopes import Slopes

SPECS: tuple[type[Spec[Any]], ...] = (Predict, MarginalMeans, Slopes, LinearHypotheses)
