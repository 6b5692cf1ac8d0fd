"""Fitted models, as a caller gets them."""

from functools import cache

from betahat.analyses.fitted import checksum
from betahat_schemas.fitted import FittedModel
from tests.support import call, dataset


def fitted(model, data, family="linear", **options):
    """The `fitted_model` of a fit. `data` may name one of the public data sets."""
    data = dataset(data) if isinstance(data, str) else data
    path = f"regression/{family}"
    return call(path, data=data, model=model, include=["fitted_model"], **options)["fitted_model"]


@cache
def cars():
    return fitted("mpg ~ ns(wt, 2) * factor(am) + scale(hp)", "mtcars")


def signed(model):
    """An edited model with its checksum made good."""
    return {**model, "checksum": checksum(FittedModel.model_validate(model))}
