"""Reading a file as JSON."""

from typing import Annotated

from pydantic import Field, SerializeAsAny

from betahat_schemas.base import Reply
from betahat_schemas.data import DataSpec, Sample, Value, Variable


class Dataset(Reply):
    """A table that any endpoint takes as its `data` and `variables`."""

    data: dict[str, Annotated[list[Value | None], SerializeAsAny()]] = Field(
        description="The columns. Dates are ISO 8601 text, and a labelled column keeps its codes."
    )
    variables: dict[str, Variable] = Field(
        description="What the file and the request declare, such as levels and labels."
    )
    sample: Sample = Field(description="The rows returned.")


class ReadDataset(DataSpec[Dataset]):
    """Read a file as JSON.

    Upload CSV, TSV, xlsx, SPSS, Stata, Parquet, Arrow or JSON, and get back the columns and
    declarations that give the same results as the file. Every guess comes as a warning.
    """

    path = "datasets/read"
    example = {"data": [{"dose": 1, "group": "a"}, {"dose": 2.5, "group": "b"}, {"group": "a"}]}
