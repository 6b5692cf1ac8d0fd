"""The optional blocks that explain a result: text, plots and R code."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import Block, Reply
from betahat_schemas.plots import Plots

Explanation = Literal["text", "plots", "r_code"]
Include = Annotated[list[Explanation], Field(description="The optional blocks to return.")]


class Text(Block):
    """The result in words."""

    apa: str = Field(description="The main result, in APA 7 style.")
    terms: dict[str, str] = Field(description="An APA 7 string for each row of the main table.")
    summary: str = Field(description="A plain paragraph on what the result means.")


class Explained(Reply):
    """A reply that can explain itself."""

    text: Text | None = Field(description="The result in words, if `include` has `text`.")
    plots: Plots | None = Field(description="Plots, if `include` has `plots`.")
    r_code: str | None = Field(
        description="An R script that reproduces the result from a data frame `data`, "
        "if `include` has `r_code`."
    )
