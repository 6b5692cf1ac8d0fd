"""A fitted model that callers store and send back. docs/fitted-model.md defines the format."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    ModelWrapValidatorHandler,
    StrictBool,
    StrictFloat,
    StrictStr,
    ValidationError,
    model_validator,
)

from betahat_schemas.base import Request

FORMAT = 1
RESEND = "Send it exactly as the fit returned it, with every digit, or fit the model again"

#: Whole numbers are held as floats, so that 1 and 1.0 are the same value.
StoredValue = StrictBool | StrictFloat | StrictStr
Family = Annotated[
    Literal["linear", "logistic"],
    Field(description="Whether the terms add up to the outcome, or to the event's log odds."),
]


class StoredSummary(Request):
    """A numeric column over the rows that were fitted. Dates are days since 1970."""

    mean: float = Field(description="Its unweighted mean.")
    sd: float = Field(ge=0, description="Its unweighted standard deviation.")
    min: float = Field(description="Its least value.")
    max: float = Field(description="Its greatest value.")


class StoredCodes(Request):
    """One design column of a custom coding."""

    name: str = Field(description="The contrast's name.")
    codes: list[float] = Field(description="The design code of each level.")


class StoredFactor(Request):
    """A column's levels, and how they enter the design."""

    levels: list[StoredValue] = Field(min_length=1, description="The values, in order.")
    labels: list[str] = Field(description="The label of each level.")
    reference: int = Field(ge=0, lt=2**53, description="The reference level's position.")
    coding: (
        Literal["treatment", "effect", "helmert", "reverse_helmert", "successive", "polynomial"]
        | list[StoredCodes]
    ) = Field(description="A named coding, or every design column of a custom one.")


class StoredVariable(Request):
    """How to read a column that the predictors are made from."""

    type: Literal["numeric", "categorical", "date"] = Field(description="The column's type.")
    missing: list[StoredValue] = Field(description="Codes that mean missing.")
    date_format: str | None = Field(max_length=100, description="How its dates are spelt.")
    ignore_case: bool = Field(description="Whether levels match in any case.")
    summary: StoredSummary | None = Field(description="If the model uses it as a number.")
    factor: StoredFactor | None = Field(description="If the model uses it as categories.")


class FittedModel(Request):
    """A fitted model, with no rows in it. Store it, and send it back unchanged."""

    format: int = Field(ge=1, description="The version of this layout: 1.")
    family: Family
    estimator: Literal["least_squares", "huber", "bisquare", "ml", "firth"] = Field(
        description="How the model was fitted."
    )
    standard_errors: Literal["classical", "hc0", "hc1", "hc2", "hc3", "cluster"] = Field(
        description="The kind of covariance."
    )
    cluster: str | None = Field(description="The column that errors were clustered by.")
    weights: str | None = Field(description="The column of precision weights.")
    n: int = Field(ge=2, lt=2**53, description="The number of rows fitted.")
    outcome: str = Field(description="The formula's left side, in formula notation.")
    event: str | None = Field(description="The label of a logistic model's event.")
    intercept: bool = Field(description="Whether the first coefficient is an intercept.")
    terms: list[Annotated[list[str], Field(min_length=1)]] = Field(
        description="For each term, the variables that it multiplies, in formula notation."
    )
    variables: dict[str, StoredVariable] = Field(description="The columns that the terms read.")
    constants: dict[str, list[float]] = Field(
        description="What each call such as `scale(x)` learnt from the data."
    )
    coefficients: list[str] = Field(min_length=1, description="The design columns' names.")
    centres: list[float] = Field(description="What is subtracted from each design column.")
    estimates: list[float] = Field(description="The coefficients of the centred columns.")
    covariance_factor: list[list[float]] = Field(
        description="A row for each estimate. Times its transpose, it is their covariance."
    )
    null_space: list[list[float]] = Field(
        description="Each change in the estimates that the data cannot see."
    )
    df: float | None = Field(
        ge=1, lt=2**53, description="The degrees of freedom; null for z and χ² tests."
    )
    residual_sd: float | None = Field(
        ge=0, description="The spread of the errors at weight 1; null for a logistic model."
    )
    checksum: str = Field(description="A digest of every other field, which shows any change.")

    @model_validator(mode="wrap")
    @classmethod
    def _whole(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        """Callers do not write this value, so all its faults together are one mistake."""
        given = value.get("format", FORMAT) if isinstance(value, dict) else FORMAT
        if isinstance(given, int | float) and given > FORMAT:
            raise ValueError(
                f"Its format is newer than format {FORMAT}, which this release reads. Upgrade "
                "betahat, or fit the model again"
            )
        if not isinstance(value, dict | cls):
            raise ValueError(
                'It must be the JSON object that a fit returns under "include": ["fitted_model"]'
            )
        try:
            return handler(value)
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
        fault = "is missing" if first["type"] == "missing" else "is not valid"
        name = str(first["loc"][0])[:60] if first["loc"] else "a field"
        part = "part of " if len(first["loc"]) > 1 else ""
        raise ValueError(f"It was cut off or edited: {part}'{name}' {fault}. {RESEND}")
