"""Correlations, from data or from summary statistics."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import (
    Alternative,
    Block,
    ConfidenceLevel,
    Inference,
    Matrix,
    Maybe,
    Request,
    Spec,
)
from betahat_schemas.basics.describe import Names
from betahat_schemas.bootstrap import BootstrapEntry, BootstrapRun, CaseResampling
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include

CorrelationMethod = Annotated[
    Literal["pearson", "spearman", "kendall"],
    Field(description="Pearson's r, Spearman's rho or Kendall's tau-b."),
]
Adjustment = Annotated[
    Literal["holm", "bonferroni", "fdr", "none"],
    Field(description="How `p_adjusted` allows for the number of pairs that have a p-value."),
]
Deletion = Annotated[
    Literal["pairwise", "listwise"],
    Field(
        description="`pairwise` gives each pair the rows that it has; `listwise` keeps only rows "
        "that have every column, and always applies with controls."
    ),
]
NullCorrelation = Annotated[
    float, Field(gt=-1, lt=1, description="The correlation under the null hypothesis.")
]


class CorrelationInference(Inference):
    """A correlation with its test, and in words."""

    test: Literal["t", "z", "fisher_z", "exact"] = Field(
        description="Where the p-value comes from: `statistic` as t or z, Fisher's z against "
        "`null_value` or another sample, or a count of all orders of the ranks."
    )
    strength: Literal["very_weak", "weak", "moderate", "strong", "very_strong"] | None = Field(
        description="The size in words; the steps are at .2, .4, .6 and .8."
    )
    direction: Literal["positive", "negative"] | None = Field(
        description="The sign; null if the correlation is zero or undefined."
    )


class CorrelationPair(CorrelationInference):
    """The correlation of two columns."""

    x: str = Field(description="The first column.")
    y: str = Field(description="The second column.")
    n: int = Field(description="The rows used for this pair.")
    p_adjusted: Maybe = Field(description="The p-value, adjusted for the number of pairs.")
    r_squared: Maybe = Field(description="The square of the estimate.")
    semipartial: Maybe = Field(
        description="The correlation with the controls taken out of `y` only; null without any."
    )


class CorrelationMatrix(Block):
    """The estimates as a symmetric matrix."""

    columns: list[str] = Field(description="The names of its rows and columns.")
    values: Matrix = Field(description="The correlations, row by row.")


class BootstrapPair(BootstrapEntry):
    """One pair's bootstrap distribution."""

    x: str = Field(description="The first column.")
    y: str = Field(description="The second column.")


class CorrelationBootstrap(BootstrapRun):
    """The correlations over resamples of the rows."""

    pairs: list[BootstrapPair] = Field(description="In the order of the reply's `pairs`.")


class CorrelationsReply(Explained):
    """Every pair's correlation."""

    pairs: list[CorrelationPair] = Field(description="In the order (0, 1), (0, 2), ..., (1, 2).")
    matrix: CorrelationMatrix = Field(description="The same estimates, as a matrix.")
    bootstrap: CorrelationBootstrap | None = Field(
        description="The bootstrap, if one was asked for."
    )
    method: CorrelationMethod
    controls: list[str] | Literal["others"] = Field(description="What was held constant.")
    missing: Deletion
    null_value: NullCorrelation
    alternative: Alternative
    adjust: Adjustment
    confidence_level: ConfidenceLevel
    sample: Sample = Field(description="The rows that at least one pair used.")


class Correlations(DataSpec[CorrelationsReply]):
    """Correlate every pair of columns, with tests, intervals and adjusted p-values.

    With `controls` the correlations are partial, and each comes with its semipartial. P-values
    are those of R's `cor.test`.
    """

    path = "correlations"
    example: ClassVar[Mapping[str, Any]] = {
        "data": {
            "hours": [2, 4, 5, 7, 8, 10, 11, 13],
            "score": [52, 58, 55, 70, 68, 80, 77, 90],
            "sleep": [8, 7.5, 8.5, 7, None, 6.5, 7, 6],
        }
    }

    columns: Names | None = Field(
        None,
        min_length=2,
        description="The columns to correlate. By default, all numeric ones but the controls "
        "and the bootstrap's strata and cluster.",
    )
    method: CorrelationMethod = "pearson"
    controls: Names | Literal["others"] = Field(
        [],
        description='Columns to hold constant, numeric or categorical; or `"others"`, for the '
        "rest of `columns`.",
    )
    missing: Deletion = "pairwise"
    null_value: NullCorrelation = 0.0
    alternative: Alternative = "two_sided"
    adjust: Adjustment = "holm"
    bootstrap: CaseResampling | None = Field(
        None, description="Resample the rows for two-sided intervals that assume no distribution."
    )
    confidence_level: ConfidenceLevel = 0.95
    include: Include = []


class OtherCorrelation(Request):
    """A correlation in a second, independent sample."""

    r: float = Field(gt=-1, lt=1, description="Pearson's r in that sample.")
    n: int = Field(ge=4, le=10**15, description="Its size.")


class CorrelationSummaryReply(CorrelationInference, Explained):
    """A test of r. With `other`, the estimate is the difference, and the words are about `r`."""

    n: int = Field(description="The sample size.")
    null_value: NullCorrelation
    alternative: Alternative
    confidence_level: ConfidenceLevel


class CorrelationSummary(Spec[CorrelationSummaryReply]):
    """Test a published Pearson correlation, from `r` and `n` alone.

    It is tested against `null_value`, or against the correlation in an `other`, independent sample.
    """

    path = "correlations/summary"
    example: ClassVar[Mapping[str, Any]] = {"r": 0.42, "n": 60}

    r: float = Field(ge=-1, le=1, description="Pearson's r.")
    n: int = Field(ge=3, le=10**15, description="The number of pairs of values.")
    other: OtherCorrelation | None = Field(
        None, description="A second sample to compare with: the estimate is `r` minus its r."
    )
    null_value: NullCorrelation = 0.0
    alternative: Alternative = "two_sided"
    confidence_level: ConfidenceLevel = 0.95
    include: Include = []

    @model_validator(mode="after")
    def _comparable(self) -> Self:
        if self.other and self.null_value:
            raise ValueError("Test against null_value or against other, but not both")
        if self.other and (self.n < 4 or abs(self.r) == 1):
            raise ValueError("To compare two samples, n must be at least 4 and r short of ±1")
        return self
