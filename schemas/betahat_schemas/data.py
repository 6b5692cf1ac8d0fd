"""Data, and what a request may declare about its columns."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from betahat_schemas.base import Block, Integers, R_co, Request, Spec

#: A larger integer is taken as a float.
_Integer = Annotated[StrictInt, Field(ge=-(2**53), le=2**53)]
Value = StrictBool | _Integer | StrictFloat | StrictStr

Data = Annotated[
    dict[str, list[Value | None]] | list[dict[str, Value | None]],
    Field(description='Columns, `{"x": [1, 2]}`, or records, `[{"x": 1}, {"x": 2}]`.'),
]


class Contrasts(Request):
    """A coding given by what each coefficient should estimate."""

    contrasts: dict[str, list[float]] = Field(
        min_length=1, description="For each name, one weight per level; the weights sum to 0."
    )


class Codes(Request):
    """A coding given by the numbers that go into the design matrix."""

    codes: dict[str, list[float]] = Field(
        min_length=1, description="For each name, one design code per level."
    )


Coding = (
    Literal["treatment", "effect", "helmert", "reverse_helmert", "successive", "polynomial"]
    | Contrasts
    | Codes
)


class Variable(Request):
    """What the values of a column mean."""

    type: Literal["numeric", "categorical", "date"] | None = Field(
        None, description="The column's type. If absent, it follows from the values."
    )
    date_format: str | None = Field(
        None, max_length=100, description="How dates are spelt, in strptime codes: `%d/%m/%Y`."
    )
    ignore_case: bool = Field(False, description="Treat levels that differ only in case as one.")
    levels: list[Value] | None = Field(
        None, min_length=1, description="The levels, in order. Any other value is an error."
    )
    labels: list[str] | None = Field(None, description="One label per level, used in all output.")
    reference: Value | None = Field(
        None, description="The reference level, by value or label. The first level by default."
    )
    missing: list[Value] = Field([], description="Codes that mean missing, such as -99.")
    range: Annotated[list[float | str], Field(min_length=2, max_length=2)] | None = Field(
        None, description="The lowest and highest possible values. It reports, and never drops."
    )
    coding: Coding | None = Field(
        None, description="What a factor's coefficients estimate. `treatment` by default."
    )

    @property
    def is_factor(self) -> bool:
        """Whether the declaration makes the column categorical."""
        given = (self.levels, self.labels, self.reference, self.coding)
        return self.type == "categorical" or given != (None,) * 4

    def over(self, base: "Variable") -> "Variable":
        """`base` with the fields that this declaration gives, less those they would contradict."""
        fields = {name: getattr(base, name) for name in base.model_fields_set}
        if self.type in ("numeric", "date"):
            fields |= dict.fromkeys(("levels", "labels", "reference", "coding"))
        elif self.is_factor:
            fields["type"] = "categorical"
        if self.levels:
            labels = dict(zip(base.levels or (), base.labels or (), strict=False))
            fields["labels"] = [labels.get(v, str(v)) for v in self.levels] if labels else None
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return Variable.model_construct(**fields | given)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.is_factor and self.type in ("numeric", "date"):
            raise ValueError(f"A {self.type} column takes no levels, labels, reference or coding")
        if self.levels and self.labels is not None and len(self.labels) != len(self.levels):
            raise ValueError(f"Give one label for each of the {len(self.levels)} levels")
        if self.labels and len(set(self.labels)) < len(self.labels):
            raise ValueError("Each level needs a label of its own")
        return self


class FileOptions(Request):
    """How to read an uploaded file, where a guess would be wrong."""

    delimiter: str | None = Field(
        None, pattern=r"^[\t !#-~]$", description="The ASCII character between fields."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: str = Field(
        "utf-8",
        pattern=r"^[A-Za-z0-9_ -]{1,40}$",
        description="The text encoding, such as `cp1252`.",
    )
    header_row: int | None = Field(
        None, ge=0, le=2**20, description="The line or row that holds the column names, from 0."
    )
    sheet: StrictStr | StrictInt | None = Field(
        None, description="The workbook's sheet, by name or by position from 0."
    )


def _no_flag(row: object) -> object:
    """A mask of true and false would otherwise pass for rows 1 and 0."""
    if isinstance(row, bool):
        raise ValueError("Give the numbers of the rows to leave out, not true or false for each")
    return row


class DataSpec(Spec[R_co]):
    """A request that comes with data."""

    #: False where the request can give summary statistics instead.
    needs_data: ClassVar[bool] = True

    variables: dict[str, Variable] = Field({}, description="Declarations, by column name.")
    exclude_rows: list[Annotated[int, Field(ge=0), BeforeValidator(_no_flag)]] = Field(
        [], description="Rows to leave out, numbered from 0."
    )
    file: FileOptions | None = Field(None, description="How to read an uploaded file.")

    @property
    def uses_summaries(self) -> bool:
        """Whether this request gives summary statistics, and so takes none of a batch's data."""
        return False


class Sample(Block):
    """Which rows the analysis used."""

    n_total: int = Field(description="The rows sent.")
    n_used: int = Field(description="The rows analysed.")
    n_dropped: int = Field(description="The rest: excluded, missing a value, or of zero weight.")
    dropped_rows: Integers = Field(description="The first 1,000 of those, numbered from 0.")
