"""Descriptive statistics."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from betahat_schemas.base import Block, ConfidenceLevel, Maybe
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include


def _each_once(names: list[str]) -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"'{name[:60]}' is listed more than once")
    return names


#: Column names, none of them twice.
Names = Annotated[list[str], AfterValidator(_each_once)]


class ColumnSummary(Block):
    """A column within a group."""

    column: str = Field(description="The column's name.")
    group: dict[str, str] = Field(description="The level of each `by` column; empty without any.")
    n: int = Field(description="The values present.")
    missing: int = Field(description="The values missing.")


class NumericSummary(ColumnSummary):
    """The centre, spread and shape of a numeric column, and its suspect rows."""

    type: Literal["numeric", "date"] = Field(description="Dates are in days since 1970.")
    mean: Maybe = Field(description="The mean.")
    median: Maybe = Field(description="The median.")
    modes: list[float] = Field(
        description="The most frequent values, ascending; empty if several all occur only once."
    )
    variance: Maybe = Field(description="The variance, with divisor n - 1.")
    sd: Maybe = Field(description="The standard deviation.")
    std_error: Maybe = Field(description="The standard error of the mean.")
    ci_lower: Maybe = Field(description="The lower confidence limit of the mean, from t.")
    ci_upper: Maybe = Field(description="The upper confidence limit of the mean.")
    min: Maybe = Field(description="The smallest value.")
    q1: Maybe = Field(description="The first quartile, by R's default rule.")
    q3: Maybe = Field(description="The third quartile.")
    max: Maybe = Field(description="The largest value.")
    skewness: Maybe = Field(description="The skewness G₁, as in SPSS.")
    kurtosis: Maybe = Field(description="The excess kurtosis G₂, as in SPSS: 0 for a normal.")
    outlier_rows: list[int] = Field(description="Rows over 1.5 IQR beyond the group's quartiles.")
    out_of_range_rows: list[int] = Field(description="Rows outside the declared `range`.")


class LevelCount(Block):
    """How often a level occurs."""

    level: str = Field(description="The level's label.")
    count: int = Field(description="The rows at this level.")
    proportion: Maybe = Field(description="Their share of the values present.")


class CategoricalSummary(ColumnSummary):
    """The frequencies of a categorical column."""

    levels: list[LevelCount] = Field(description="Every level in order, even one with no rows.")


class DescribeReply(Explained):
    """One summary for each column and group: column by column, with groups in level order."""

    numeric: list[NumericSummary] = Field(description="The numeric and date columns.")
    categorical: list[CategoricalSummary] = Field(description="The other columns.")
    confidence_level: ConfidenceLevel
    sample: Sample = Field(description="The rows described. Only a missing `by` drops one.")


class Describe(DataSpec[DescribeReply]):
    """Summarize columns, by group too, and point to missing, outlying and impossible values.

    Declare a column's `range` in `variables` to have the rows outside it listed.
    """

    path = "describe"
    example: ClassVar[Mapping[str, Any]] = {
        "data": {
            "age": [23, 31, 27, None, 35, 29, 260, 25],
            "smoker": ["no", "yes", "no", "no", "yes", "no", "no", None],
        },
        "variables": {"age": {"range": [18, 100]}},
    }

    columns: Names | None = Field(
        None, min_length=1, description="The columns to describe. By default, all but `by`."
    )
    by: Names = Field([], description="Columns whose combinations of levels form the groups.")
    confidence_level: ConfidenceLevel = 0.95
    include: Include = []
