"""What every request and reply is made of."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AllowInfNan, BaseModel, BeforeValidator, ConfigDict, Field


class Request(BaseModel):
    """A part of a request. An unknown field is an error, so a typo never changes a result."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Block(BaseModel):
    """A part of a reply.

    Fields have no defaults and plain floats refuse NaN, so that a slip fails loudly instead of
    going out as null. Unknown fields are ignored, so that a client can read a newer service.
    """

    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False, defer_build=True)


def _as_list(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


#: A number that may be undefined. NaN and infinities are written as null.
Maybe = Annotated[float, AllowInfNan()] | None

#: Lists that may be filled from an array.
Numbers = Annotated[list[float], BeforeValidator(_as_list)]
Maybes = Annotated[list[Maybe], BeforeValidator(_as_list)]
Integers = Annotated[list[int], BeforeValidator(_as_list)]
Matrix = Annotated[list[list[Maybe]], BeforeValidator(_as_list)]

ConfidenceLevel = Annotated[
    float, Field(gt=0, lt=1, description="The coverage of every interval, between 0 and 1.")
]
Alternative = Annotated[
    Literal["two_sided", "greater", "less"],
    Field(description="The side of the null value on which the alternative hypothesis lies."),
]
Seed = Annotated[
    int | None,
    Field(ge=0, lt=2**53, description="Fixes the random draws. If absent, one is drawn."),
]
UsedSeed = Annotated[int, Field(description="The seed used. Send it to repeat this result.")]


class Notice(Block):
    """Something to know before trusting the result."""

    code: str = Field(description="What kind of warning this is. Codes may be added.")
    message: str = Field(description="What happened, and what to do about it.")
    terms: list[str] = Field(description="The terms or coefficients concerned.")
    columns: list[str] = Field(description="The data columns concerned.")


class Reply(Block):
    """What every successful reply has."""

    version: str = Field(description="The version of betahat that answered.")
    warnings: list[Notice] = Field(description="What to know before trusting the result.")


class Inference(Block):
    """An estimate with its test and interval: the vocabulary of every table."""

    estimate: Maybe = Field(description="The estimate.")
    std_error: Maybe = Field(description="Its standard error.")
    statistic: Maybe = Field(description="The test statistic.")
    df: Maybe = Field(description="The test's degrees of freedom; null for a z test.")
    p_value: Maybe = Field(description="The test's p-value.")
    ci_lower: Maybe = Field(description="The lower confidence limit.")
    ci_upper: Maybe = Field(description="The upper confidence limit.")


R_co = TypeVar("R_co", covariant=True)


class Spec(Request, Generic[R_co]):
    """A request without its data. The type argument is the reply; the docstring is the manual."""

    #: The operation's path after /v1/.
    path: ClassVar[str]
    #: A whole request that works, data included.
    example: ClassVar[Mapping[str, Any]]

    @classmethod
    def reply_type(cls) -> Any:
        """The type argument that the class, or its nearest generic ancestor, was given."""
        ancestors = (getattr(base, "__pydantic_generic_metadata__", {}) for base in cls.__mro__)
        return next(generic["args"][0] for generic in ancestors if generic.get("args"))
