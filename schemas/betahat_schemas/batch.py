"""Several analyses of one table, for all its rows or group by group."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, create_model

from betahat_schemas.analyses import ANALYSES
from betahat_schemas.base import Block, R_co, Reply, Request, Spec
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.problems import Problem

_PATH = "The analysis, by its path after /v1/."
_Id = Annotated[
    Annotated[str, Field(max_length=200)] | int | None,
    Field(description="A name of your choice, which comes back with each result."),
]


class BatchItem(Request):
    """A request without its data. Its fields are checked when it runs, so it fails alone."""

    model_config = ConfigDict(extra="allow")

    analysis: str = Field(description=_PATH)
    id: _Id = None

    @classmethod
    def of(cls, spec: Spec[Any], id: str | int | None = None) -> Self:
        fields = spec.model_dump(mode="json", exclude_unset=True, by_alias=True)
        return cls(analysis=spec.path, id=id, **fields)


class BatchResult(Block):
    """One analysis of one group."""

    id: _Id
    analysis: str = Field(description=_PATH)
    group: dict[str, str] = Field(description="The label of the group's level in each `by` column.")
    status: int = Field(description="The HTTP status that the request would have had alone.")
    result: Any = Field(description="The reply, if the status is 200.")
    error: Problem | None = Field(description="The problem, for any other status.")


def _for_analysis(base: type[Any], name: str, path: str, **fields: Any) -> Any:
    tag: Any = (Literal[path], Field(description=_PATH))
    return create_model(
        name,
        __base__=base,
        __doc__=f"`{path}` in a batch.",
        __module__=__name__,
        analysis=tag,
        **fields,
    )


_ITEMS = [
    _for_analysis(spec, f"{spec.__name__}InBatch", path, id=(_Id, None))
    for path, spec in ANALYSES.items()
]

#: For each analysis, the result whose `result` is typed as its reply.
RESULTS: dict[str, type[BatchResult]] = {
    path: _for_analysis(
        BatchResult,
        f"{spec.__name__}FromBatch",
        path,
        result=(spec.reply_type() | None, BatchResult.model_fields["result"]),
    )
    for path, spec in ANALYSES.items()
}


def _as_item(value: Any) -> Any:
    return BatchItem.of(value) if isinstance(value, Spec) else value


def _by_analysis(models: Any) -> Any:
    return Annotated[reduce(or_, models), Field(discriminator="analysis")]


if TYPE_CHECKING:
    Item = BatchItem | Spec[Any]
    Result = BatchResult
else:
    Item = Annotated[BatchItem, BeforeValidator(_as_item, _by_analysis(_ITEMS))]
    Result = _by_analysis(RESULTS.values())


class BatchReply(Reply):
    """The results of a batch."""

    results: list[Result] = Field(
        description="Group by group in level order, and within a group in the order asked."
    )
    sample: Sample | None = Field(
        description="The rows that the analyses were given; null without data."
    )


class AnalysesSpec(DataSpec[R_co]):
    """Several analyses of one table."""

    needs_data = False

    analyses: list[Item] = Field(
        min_length=1,
        description="Requests without their data. The `variables` and `exclude_rows` of one add "
        "to those given for all.",
    )
    by: list[str] = Field(
        [], description="Run each analysis within every combination of these columns' levels."
    )


class Batch(AnalysesSpec[BatchReply]):
    """Run several analyses on one table.

    The data is decoded once, and an analysis that fails spoils no other. With `by`, types, levels
    and references are settled before the split, so a coefficient means the same in every group.
    Rows with a missing `by` are dropped.
    """

    path = "batch"
    example = {
        "data": {
            "dose": [1, 2, 3, 4, 1, 2, 3, 4],
            "score": [2.3, 2.9, 4.4, 4.1, 6.2, 5.8, 7.9, 8.4],
            "site": ["a", "a", "a", "a", "b", "b", "b", "b"],
        },
        "by": ["site"],
        "analyses": [{"analysis": "t-test", "id": "level", "outcome": "score", "null_value": 3}],
    }
