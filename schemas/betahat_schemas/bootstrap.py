"""The bootstrap's options and results."""

from typing import Literal

from pydantic import Field

from betahat_schemas.base import Block, Integers, Maybe, Numbers, Request, Seed, UsedSeed


class Resampling(Request):
    """What every bootstrap takes."""

    method: str = Field("case", description="How resamples are drawn.")
    replicates: int = Field(5000, ge=2, description="The number of resamples.")
    seed: Seed = None
    strata: str | None = Field(None, description="A column whose groups are resampled apart.")
    cluster: str | None = Field(
        None,
        description="A column whose groups are resampled whole. "
        "By default, the cluster of `standard_errors`.",
    )


class CaseResampling(Resampling):
    """A bootstrap of rows."""

    method: Literal["case"] = Field("case", description="`case` draws rows with replacement.")


class Interval(Block):
    """A confidence interval."""

    lower: Maybe = Field(description="The lower limit.")
    upper: Maybe = Field(description="The upper limit.")


class Histogram(Block):
    """Counts in bins of equal width."""

    edges: Numbers = Field(description="The bins' edges: one more than there are counts.")
    counts: Integers = Field(description="The values in each bin.")


class BootstrapEntry(Block):
    """One statistic's bootstrap distribution."""

    term: str = Field(description="The statistic's name.")
    estimate: Maybe = Field(description="Its value in the data.")
    mean: Maybe = Field(description="Its mean over the resamples.")
    bias: Maybe = Field(description="The mean minus the estimate.")
    std_error: Maybe = Field(description="Its standard deviation over the resamples.")
    ci_lower: Maybe = Field(description="The lower BCa limit, or else the percentile one.")
    ci_upper: Maybe = Field(description="The upper BCa limit, or else the percentile one.")
    percentile: Interval = Field(description="The quantiles of the resamples.")
    bca: Interval = Field(description="The bias-corrected and accelerated interval.")
    normal: Interval = Field(description="The estimate ± z · std_error.")
    basic: Interval = Field(description="The percentile interval, reflected about the estimate.")
    histogram: Histogram | None = Field(description="The distribution over the resamples.")


class BootstrapRun(Block):
    """How a bootstrap was run."""

    method: str = Field(description="How resamples were drawn.")
    replicates: int = Field(description="The resamples drawn.")
    failed: int = Field(description="Those that could not be used, and were left out.")
    seed: UsedSeed
    strata: str | None = Field(description="The column whose groups were resampled apart.")
    cluster: str | None = Field(description="The column whose groups were resampled whole.")
