"""The blocks that the fits of every family have."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import Block, Inference, Integers, Matrix, Maybe, Maybes, Numbers
from betahat_schemas.bootstrap import BootstrapEntry, BootstrapRun
from betahat_schemas.data import Sample
from betahat_schemas.explained import Explained
from betahat_schemas.fitted import FittedModel


class Input(Block):
    """A column that the predictors are made from: enough to build a control for it."""

    column: str = Field(description="The column's name.")
    type: Literal["numeric", "categorical", "date"] = Field(description="How it is modelled.")
    levels: list[str] | None = Field(description="A factor's labels, in order.")
    min: float | None = Field(description="Its least value; for a date, in days since 1970.")
    max: float | None = Field(description="Its greatest value.")
    mean: float | None = Field(description="Its unweighted mean.")


class FactorCoding(Block):
    """How a factor entered the design, and what its coefficients estimate."""

    term: str = Field(description="The factor, as the model names it.")
    column: str = Field(description="Its column.")
    coding: str = Field(description="The coding's name, or `contrasts` or `codes`.")
    levels: list[str] = Field(description="The labels of the levels in use, in order.")
    reference: str = Field(description="The reference level of `treatment` and `effect` coding.")
    codes: dict[str, list[float]] = Field(description="By coefficient, each level's design code.")
    estimates: dict[str, list[float]] = Field(
        description="By coefficient, the weights on the level means that it estimates."
    )


class Part(Block):
    """A column that a coefficient is made from."""

    column: str = Field(description="The column's name.")
    level: str | None = Field(description="A factor's level, or the name of its contrast.")


class Coefficient(Inference):
    """One coefficient. Its numbers are null if it is aliased."""

    term: str = Field(description="Its name, such as `x`, `g[b]` or `x:g[b]`.")
    model_term: int | None = Field(description="Its term's position; null for the intercept.")
    parts: list[Part] = Field(description="What it is made from, so that no name need be parsed.")


class TermTest(Block):
    """The test of one term, all its coefficients together."""

    term: str = Field(description="The term's name.")
    df: int = Field(description="The degrees of freedom that it adds.")
    statistic: Maybe = Field(description="F for a linear model, and χ² for a logistic one.")
    p_value: Maybe = Field(description="The test's p-value.")
    vif: Maybe = Field(description="The generalised variance inflation factor.")
    adjusted_vif: Maybe = Field(description="`vif` to the power 1 / df, comparable across terms.")


class Judgement(Block):
    """A verdict on an assumption."""

    verdict: Literal["ok", "check", "not_assessed"] = Field(
        description="`check` needs a departure that is both clear and large enough to matter."
    )
    advice: str = Field(description="What was found, and the cure.")


class AssumptionTest(Judgement):
    """A test of an assumption."""

    test: str = Field(description="The test's name.")
    statistic: Maybe = Field(description="The test statistic.")
    df: Maybe = Field(description="Its degrees of freedom (an F's numerator), if it has any.")
    p_value: Maybe = Field(description="The test's p-value.")


class Collinearity(Judgement):
    """Whether predictors overlap so much that their slopes are imprecise."""

    max_vif: Maybe = Field(
        description="The largest adjusted VIF, leaving out a variable's own powers and products."
    )


class InfluentialRows(Judgement):
    """Whether single rows lie far from the fit, or move it."""

    max_leverage: float = Field(description="The largest leverage.")
    max_cooks_distance: Maybe = Field(description="The largest Cook's distance.")
    rows: Integers = Field(
        description="The worst 100 rows with Cook's distance over 1 or a standardized residual "
        "beyond ±3.3, worst first."
    )


class Covariance(Block):
    """The coefficients' covariance, under the standard errors in use."""

    terms: list[str] = Field(description="The coefficients, in the matrices' order.")
    covariance: Matrix = Field(description="Their covariances.")
    correlation: Matrix = Field(description="Their correlations.")


class Cases(Block):
    """A list for each measure, with an item for each row used."""

    row: Integers = Field(description="The row's number in the request.")
    observed: Numbers = Field(description="The outcome, after its functions; 1 for an event.")
    fitted: Numbers = Field(description="The fitted value, or probability.")
    residual: Numbers = Field(description="Observed minus fitted, or the deviance residual.")


class InfluenceCases(Cases):
    """A list for each measure, with an item for each row used."""

    standardized_residual: Maybes = Field(description="The residual over its standard error.")
    leverage: Numbers = Field(description="How unusual the row's predictors are, from 0 to 1.")
    cooks_distance: Maybes = Field(description="How far the fit moves without the row.")


class CoefficientBootstrap(BootstrapRun):
    """The bootstrap of a model."""

    coefficients: list[BootstrapEntry] = Field(description="An entry for each coefficient.")


UsedLevel = Annotated[float, Field(description="The coverage of the intervals.")]
UsedWeights = Annotated[str | None, Field(description="The column of precision weights.")]


class WholeFit(Explained):
    """What every fit has."""

    model: str = Field(description="The formula, with every term written out.")
    outcome: str = Field(description="The formula's left side.")
    confidence_level: UsedLevel
    sample: Sample = Field(description="Which rows were used.")
    inputs: list[Input] = Field(description="The columns that the predictors are made from.")
    codings: list[FactorCoding] = Field(description="How each factor was coded.")
    covariance: Covariance | None = Field(description="If `include` has `covariance`.")
    fitted_model: FittedModel | None = Field(
        description="If `include` has `fitted_model`: the model, to store and send back."
    )
