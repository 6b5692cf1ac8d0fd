"""Errors, as RFC 9457 problem details."""

from pydantic import Field

from betahat_schemas.base import Block


class Mistake(Block):
    """One thing that is wrong with a request."""

    pointer: str | None = Field(description="Where it is, as an RFC 6901 pointer into the request.")
    code: str = Field(description="What kind of mistake it is.")
    detail: str = Field(description="The cause and the cure.")
    column: str | None = Field(description="The data column concerned.")
    row: int | None = Field(description="The row concerned, numbered from 0.")
    position: int | None = Field(description="The offset in a formula or hypothesis, from 0.")


class Problem(Block):
    """Why a request was not answered."""

    type: str = Field(description="A URI that names the kind of problem.")
    title: str = Field(description="The kind of problem, in words.")
    status: int = Field(description="The HTTP status.")
    detail: str = Field(description="The cause and the cure.")
    code: str = Field(description="The kind of problem, for programs. Codes may be added.")
    errors: list[Mistake] = Field(description="One entry per mistake, at most 20.")
