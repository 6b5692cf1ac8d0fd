"""Tests of linear hypotheses about coefficients."""

from pydantic import Field

from betahat_schemas.base import Alternative, Inference
from betahat_schemas.effects.common import ModelReply, ModelSpec
from betahat_schemas.effects.examples import CARS_MODEL


class HypothesisTest(Inference):
    """A t or z test of left side minus right side, or a joint F or χ² test, with no estimate."""

    hypothesis: str = Field(description="The hypothesis, as it was sent.")
    alternative: Alternative
    df_numerator: int | None = Field(
        description="For a joint test, how many independent equations it has."
    )


class LinearHypothesesReply(ModelReply):
    """Tests of hypotheses."""

    tests: list[HypothesisTest] = Field(description="A test for each hypothesis, not adjusted.")


class LinearHypotheses(ModelSpec[LinearHypothesesReply]):
    """Test hypotheses about a fitted model's coefficients.

    Wald tests, as `car::linearHypothesis`, under the fit's own standard errors. `x = 1` and
    `2*x - z = 0` are two-sided. An inequality such as `x > 0` states the alternative, and its
    interval is open at one end. Equations joined by `&`, or chained as in `x = z = 0`, are tested
    together. Coefficients go by their names in the fit, such as `g[b]` and `x:g[b]`.
    """

    path = "hypotheses"
    example = {
        "fitted_model": CARS_MODEL,
        "hypotheses": ["wt = -5", "hp < 0", "hp = 0 & wt:hp = 0"],
    }

    hypotheses: list[str] = Field(min_length=1, description="The hypotheses, each tested alone.")
