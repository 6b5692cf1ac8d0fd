"""The table of analyses. Routes, OpenAPI, batches, reports and the command line are made of it."""

from typing import Any

from betahat_schemas import basics, bayes, effects, power, regression
from betahat_schemas.base import Spec

AREAS: dict[str, tuple[type[Spec[Any]], ...]] = {
    "Regression": regression.SPECS,
    "Using a fitted model": effects.SPECS,
    "Describing and correlating": basics.SPECS,
    "Power": power.SPECS,
    "Bayes": bayes.SPECS,
}

ANALYSES: dict[str, type[Spec[Any]]] = {
    spec.path: spec for specs in AREAS.values() for spec in specs
}
