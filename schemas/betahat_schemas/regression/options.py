"""What a request for a regression can say."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import ConfidenceLevel, Request
from betahat_schemas.bootstrap import Resampling
from betahat_schemas.data import Value


class StructuredModel(Request):
    """A model by column names, spelt exactly as in the data."""

    outcome: str = Field(description="The column to explain.")
    terms: list[str | Annotated[list[str], Field(min_length=1)]] = Field(
        [], description="The predictors. A list of names is their interaction."
    )
    intercept: bool = Field(True, description="Whether the model has an intercept.")


ModelText = Annotated[
    str | StructuredModel,
    Field(description="A formula in R's notation, such as `y ~ x * g + log(z)`, or its parts."),
]
FitInclude = Annotated[
    list[Literal["cases", "covariance", "fitted_model", "text", "plots", "r_code"]],
    Field(description="The optional blocks to return."),
]
Weights = Annotated[
    str | None,
    Field(description="A column of precision weights, not counts. A row of weight 0 is dropped."),
]


class Clustered(Request):
    """Standard errors that allow for any correlation within groups of rows."""

    cluster: str = Field(description="The column that names each row's group.")


StandardErrors = Annotated[
    Literal["classical", "hc0", "hc1", "hc2", "hc3"] | Clustered,
    Field(description="`hc0` to `hc3` allow for unequal variances; `hc3` suits small samples."),
]


class LinearResampling(Resampling):
    """A bootstrap of a linear model."""

    method: Literal["case", "residual", "wild", "parametric"] = Field(
        "case",
        description="`case` draws rows; `residual` draws residuals; `wild` flips their signs; "
        "`parametric` draws normal errors.",
    )


class LogisticResampling(Resampling):
    """A bootstrap of a logistic model."""

    method: Literal["case", "parametric"] = Field(
        "case", description="`case` draws rows; `parametric` draws outcomes from the fit."
    )


class FitOptions(Request):
    """What every fit takes."""

    confidence_level: ConfidenceLevel = 0.95
    include: FitInclude = []


class LinearOptions(FitOptions):
    """What every linear fit takes."""

    weights: Weights = None
    standard_errors: StandardErrors = "classical"
    sum_of_squares: Literal[1, 2, 3] = Field(
        2,
        description="Each term is tested after the earlier ones (1), after all that do not "
        "contain it (2), or after all others, under sum codes (3).",
    )
    bootstrap: LinearResampling | None = Field(
        None, description="Adds bootstrap intervals. `{}` draws 5,000 resamples of the rows."
    )


class LogisticOptions(FitOptions):
    """What every logistic fit takes."""

    event: Value | None = Field(
        None,
        description="The level whose probability is modelled, by value or label. Needed unless "
        "the outcome is 0/1, false/true, no/yes or n/y.",
    )
    estimator: Literal["ml", "firth"] = Field(
        "ml", description="Maximum likelihood, or Firth's, which is finite under separation."
    )
    ci_method: Literal["profile", "wald"] = Field(
        "profile", description="How intervals are made. Robust errors imply `wald`."
    )
    threshold: float = Field(
        0.5, ge=0, le=1, description="The probability from which a row is classed as an event."
    )
    standard_errors: StandardErrors = "classical"
    bootstrap: LogisticResampling | None = Field(
        None, description="Adds bootstrap intervals. `{}` draws 5,000 resamples of the rows."
    )
