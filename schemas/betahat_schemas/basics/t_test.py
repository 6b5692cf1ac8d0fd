"""Comparing one or two means."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import (
    Alternative,
    Block,
    ConfidenceLevel,
    Inference,
    Maybe,
    R_co,
    Request,
)
from betahat_schemas.basics.effect_sizes import Magnitude
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include

MeansDesign = Annotated[
    Literal["independent", "paired", "one_sample"],
    Field(description="Two independent groups, pairs of values, or one sample."),
]


class GroupStatistics(Request):
    """A sample, given by its summary statistics."""

    mean: float = Field(ge=-1e70, le=1e70, description="The sample's mean.")
    sd: float = Field(ge=0, le=1e70, description="Its standard deviation, with divisor n - 1.")
    n: int = Field(ge=2, le=10**12, description="Its size.")


class MeansSpec(DataSpec[R_co]):
    """The samples of a t-test: columns of data, or summary statistics."""

    needs_data = False

    outcome: str | None = Field(None, description="The numeric column whose mean is tested.")
    group: str | None = Field(
        None, description="A column with two levels. The estimate is the first minus the second."
    )
    paired_with: str | None = Field(
        None, description="A numeric column. The estimate is the mean of `outcome` minus it."
    )
    groups: list[GroupStatistics] | None = Field(
        None, min_length=1, max_length=2, description="One or two samples, in place of `data`."
    )
    null_value: float = Field(
        0.0, ge=-1e70, le=1e70, description="The mean, or difference, under the null hypothesis."
    )
    alternative: Alternative = "two_sided"
    confidence_level: ConfidenceLevel = 0.95

    @property
    def uses_summaries(self) -> bool:
        return self.groups is not None

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        if self.groups is None and self.outcome is None:
            raise ValueError("Send data with an outcome, or groups of summary statistics")
        if self.groups and (self.outcome, self.group, self.paired_with) != (None, None, None):
            raise ValueError("groups stands in for outcome, group and paired_with: send either")
        if self.group is not None and self.paired_with is not None:
            raise ValueError("Send group for independent samples or paired_with, but not both")
        if self.outcome is not None and self.outcome in (self.group, self.paired_with):
            raise ValueError("group or paired_with must be another column than the outcome")
        return self


class GroupSummary(Block):
    """One of the samples tested. For pairs, their differences."""

    label: str = Field(description="The group's level, or the column's name.")
    n: int = Field(description="The number of values.")
    mean: float = Field(description="Their mean.")
    sd: Maybe = Field(description="Their standard deviation.")


class TTestReply(Inference, Explained):
    """A test of one mean, or of a difference between two."""

    contrast: str = Field(description="What `estimate` is: `a - b`, or the one sample's name.")
    cohens_d: float = Field(
        description="The estimate minus `null_value`, in pooled standard deviations; when "
        "paired, in standard deviations of the differences."
    )
    d_ci_lower: Maybe = Field(description="The lower limit of d, from the noncentral t.")
    d_ci_upper: Maybe = Field(description="The upper limit of d.")
    hedges_g: Maybe = Field(description="d without its small-sample bias.")
    magnitude: Magnitude
    groups: list[GroupSummary] = Field(description="The samples tested.")
    design: MeansDesign
    equal_variances: bool = Field(description="Whether two groups' variances were pooled.")
    null_value: float = Field(description="The value tested against.")
    alternative: Alternative
    confidence_level: ConfidenceLevel
    sample: Sample | None = Field(description="The rows used; null for summary statistics.")


class TTest(MeansSpec[TTestReply]):
    """Test one mean, paired differences, or two groups, with Cohen's d and its interval.

    Send `data` and `outcome`, with `group`, `paired_with` or neither; or send `groups` of
    summary statistics. Two groups get Welch's test unless `equal_variances` is set. The results
    are those of R's `t.test`.
    """

    path = "t-test"
    example: ClassVar[Mapping[str, Any]] = {
        "data": {
            "score": [12, 15, 11, 18, 14, 9, 10, 13, 8, 11],
            "arm": ["drug"] * 5 + ["placebo"] * 5,
        },
        "outcome": "score",
        "group": "arm",
    }

    equal_variances: bool = Field(
        False, description="Pool the two groups' variances: Student's test instead of Welch's."
    )
    include: Include = []
