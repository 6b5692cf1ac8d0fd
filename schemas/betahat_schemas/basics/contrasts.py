"""Checking a factor's coding."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field

from betahat_schemas.base import Numbers, Reply, Spec
from betahat_schemas.data import Coding, Value


class ContrastCheckReply(Reply):
    """A coding from both sides. The checks are of the numbers sent, or else of the codes."""

    levels: list[str] = Field(description="The levels, in the order of every list of numbers.")
    codes: dict[str, Numbers] | None = Field(
        description="For each coefficient, the numbers that go into the design matrix; null if "
        "no codes estimate the weights sent."
    )
    estimates: dict[str, Numbers] | None = Field(
        description="For each coefficient, the weights on the level means that it estimates; "
        "null if the codes sent cannot be fitted."
    )
    sum_to_zero: bool = Field(description="Whether every list of numbers sums to 0.")
    orthogonal: bool = Field(
        description="Whether they also have dot products of 0, so that with equal groups the "
        "coefficients are independent."
    )
    dot_products: dict[str, dict[str, float]] = Field(
        description="For each name, the dot product of its numbers with those of each name."
    )


class ContrastCheck(Spec[ContrastCheckReply]):
    """Show what a factor's coding estimates, and whether it is orthogonal.

    Weights and design codes are different things, and this gives each from the other. Numbers
    that a regression would refuse are reported, with a warning that says what is wrong.
    """

    path = "contrasts"
    example: ClassVar[Mapping[str, Any]] = {
        "levels": ["placebo", "low", "high"],
        "coding": {"contrasts": {"drug": [-1, 0.5, 0.5], "dose": [0, -1, 1]}},
    }

    levels: list[Value] = Field(
        min_length=2, description="The factor's levels, in order. The first is the reference."
    )
    coding: Coding = Field("treatment", description="A coding, as in `variables`.")
