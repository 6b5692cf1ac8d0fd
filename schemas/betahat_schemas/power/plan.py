"""What every power analysis asks and answers."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Block, Integers, Numbers, R_co, Spec
from betahat_schemas.explained import Explained, Include


class PowerSpec(Spec[R_co]):
    """Two of effect size, sample size and power."""

    #: A field that may be sent in place of `effect_size`.
    other_measure: ClassVar[str | None] = None

    effect_size: float | None = Field(None, description="The effect to detect.")
    n: int | None = Field(
        None,
        ge=2,
        le=10**13,
        description="The sample size: per group for independent groups, else pairs or the total.",
    )
    power: float | None = Field(
        None, ge=1e-10, lt=1, description="The wanted chance of a significant result, such as 0.8."
    )
    alpha: float = Field(0.05, ge=1e-30, le=0.5, description="The significance level.")
    attrition: float = Field(
        0.0, ge=0, lt=1, description="The share of those recruited who are expected to drop out."
    )
    include: Include = []

    @model_validator(mode="after")
    def _two_of_three(self) -> Self:
        other = getattr(self, self.other_measure) if self.other_measure else None
        if other is not None and self.effect_size is not None:
            raise ValueError(f"Send effect_size or {self.other_measure}, but not both")
        effect = self.effect_size if other is None else other
        if (effect, self.n, self.power).count(None) != 1:
            raise ValueError("Send exactly two of effect_size, n and power; the third is solved")
        return self


class PowerCurve(Block):
    """Power against sample size, for one effect size."""

    effect_size: float = Field(description="The effect size.")
    n: Integers = Field(description="Sample sizes, ascending, counted as the reply's `n` is.")
    power: Numbers = Field(description="The power at each.")


class PowerReply(Explained):
    """A study's effect size, sample size and power."""

    solved_for: Literal["effect_size", "n", "power"] = Field(description="Which one was solved.")
    effect_size: float = Field(description="The effect size, in the test's own measure.")
    n: int = Field(description="The sample size; if solved, the smallest that reaches the power.")
    n_exact: float = Field(
        description="The real n that gives exactly the power asked for, but no less than the "
        "test can run on. It equals `n` unless that was solved."
    )
    n_total: int = Field(description="The sample size over all groups; for pairs, their number.")
    power: float = Field(description="The power achieved at `n`.")
    alpha: float = Field(description="The significance level.")
    attrition: float = Field(description="The share expected to drop out.")
    n_to_recruit: int = Field(description="`n_total` / (1 - `attrition`), rounded up.")
    curves: list[PowerCurve] = Field(
        description="Power against n for this effect size, and for a quarter less and more."
    )
