"""What the requests and replies that use a fitted model share."""

from typing import Annotated

from pydantic import Field

from betahat_schemas.base import Block, ConfidenceLevel, R_co, Spec
from betahat_schemas.data import Value
from betahat_schemas.explained import Explained, Include
from betahat_schemas.fitted import Family, FittedModel

At = Annotated[
    dict[str, Annotated[list[Value], Field(min_length=1)]],
    Field(
        description="Values to take variables at: numbers, dates, or levels by value or label. "
        "A variable that is in neither `of` nor `by` is averaged over its values."
    ),
]
GridPoint = Annotated[
    dict[str, float | str],
    Field(description="By variable, its label or number; a date is in days since 1970."),
]


class ModelSpec(Spec[R_co]):
    """A question to a fitted model, which needs no data."""

    fitted_model: FittedModel = Field(description="As a fit returned it.")
    confidence_level: ConfidenceLevel = 0.95
    include: Include = []


class ModelScale(Block):
    """What the numbers of a reply are in."""

    family: Family
    scale: str | None = Field(
        description="The formula's left side, such as `log(y)`; null for an equation."
    )
    event: str | None = Field(description="The level that a fitted logistic model is about.")
    confidence_level: float = Field(description="The coverage of the intervals.")


class ModelReply(ModelScale, Explained):
    """An answer from a fitted model."""

    model: str = Field(description="The model's formula.")


class GridReply(ModelReply):
    """An answer on a grid of the model's variables."""

    of: list[str] = Field(description="The variables asked about.")
    by: list[str] = Field(description="The variables that results are given separately for.")
    at: dict[str, list[float | str]] = Field(
        description="The labels or numbers that each variable of the model was taken at."
    )
