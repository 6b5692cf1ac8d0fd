"""Drawing rows at random."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field

from betahat_schemas.base import Integers, Reply, Seed, UsedSeed
from betahat_schemas.data import DataSpec, Sample, Value


class RandomSampleReply(Reply):
    """The rows that were drawn."""

    rows: Integers = Field(description="Their numbers in the request, ascending.")
    data: dict[str, list[Value | None]] = Field(description="Their values as sent, in columns.")
    seed: UsedSeed
    sample: Sample = Field(description="The rows that could be drawn.")


class RandomSample(DataSpec[RandomSampleReply]):
    """Draw rows at random, without replacement, and from strata in proportion to their sizes."""

    path = "sample"
    example: ClassVar[Mapping[str, Any]] = {
        "data": {"id": [1, 2, 3, 4, 5, 6], "site": ["a", "a", "a", "a", "b", "b"]},
        "n": 3,
        "strata": "site",
        "seed": 1,
    }

    n: int = Field(ge=1, description="How many rows to draw.")
    strata: str | None = Field(
        None, description="A column whose levels each get their share of `n`, to within one row."
    )
    seed: Seed = None
