"""Simple slopes, and Johnson-Neyman bounds."""

from pydantic import Field

from betahat_schemas.base import Block, Inference
from betahat_schemas.effects.common import At, GridPoint, GridReply, ModelSpec
from betahat_schemas.effects.examples import CARS_MODEL


class Slope(Inference):
    """The change in the outcome, or in the log odds, for each unit of a variable."""

    term: str = Field(description="The variable.")
    at: GridPoint


class JohnsonNeyman(Block):
    """Where along a moderator the slope differs from 0, at 1 - `confidence_level`."""

    moderator: str = Field(description="The moderator.")
    bounds: list[float] = Field(
        description="Where a confidence limit of the slope crosses 0, ascending. If the slope is "
        "not linear in the moderator, only those from `min` to `max`."
    )
    significant: list[bool] = Field(
        description="Whether the slope differs from 0 below the first bound, and after each bound."
    )
    min: float = Field(description="The moderator's least value in the fit.")
    max: float = Field(description="Its greatest. A bound beyond these is an extrapolation.")


class SlopesReply(GridReply):
    """Simple slopes."""

    slopes: list[Slope] = Field(
        description="For each of `of` in turn, with the first of `by` changing fastest."
    )
    johnson_neyman: JohnsonNeyman | None = Field(
        description="If `of` is one variable, and `by` is one numeric variable."
    )


class Slopes(ModelSpec[SlopesReply]):
    """Simple slopes at the values of moderators, with Johnson-Neyman bounds.

    As `emmeans::emtrends`, but with exact derivatives by the raw variable, through any function or
    spline. A numeric variable in `by` is taken at its mean and one SD to each side, unless `at`
    gives its values. Other numeric variables are held at their means, and other factors are
    averaged over. For a curve's slope at several points, put its variable in both `of` and `by`.
    """

    path = "slopes"
    example = {"fitted_model": CARS_MODEL, "of": ["hp"], "by": ["wt"]}

    of: list[str] = Field(min_length=1, description="The numeric variables to take slopes of.")
    by: list[str] = Field([], description="The moderators.")
    at: At = {}
