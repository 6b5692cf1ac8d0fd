"""From a request's `model` to a formula and the rows that it can use."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from betahat.core.arrays import Flags
from betahat.core.columns import Categorical, Frame
from betahat.core.design.design import categories_of, is_categorical
from betahat.core.design.formula import Formula, formula_of, read_formula
from betahat.core.design.syntax import Node
from betahat.core.problems import RefusalError, listed, quoted, suggestion
from betahat.tables.table import Table, unused_levels
from betahat_schemas.regression.options import StructuredModel


@contextmanager
def located(pointer: str) -> Iterator[None]:
    """A refusal raised inside points here, unless it has a pointer of its own."""
    try:
        yield
    except RefusalError as refusal:
        refusal.pointer = refusal.pointer or pointer
        raise


def formula_in(
    model: str | StructuredModel,
    table: Table,
    pointer: str = "/model",
    reserved: Collection[str | None] = (),
    before: Formula | None = None,
) -> Formula:
    """The formula, with every column known. A dot leaves out the `reserved` columns."""
    with located(pointer):
        if isinstance(model, str):
            dot = [name for name in table.names if name not in reserved] if "." in model else []
            formula = read_formula(model, dot, before)
        else:
            formula = _structured(model, pointer)
    unknown: list[RefusalError] = []
    for name in formula.named:
        if name.text not in table.names and all(name.text != u.column for u in unknown):
            try:
                table.require(name.text, name.pointer or pointer, name.position)
            except RefusalError as refusal:
                unknown.append(refusal)
            if len(unknown) == 20:
                break
    if unknown:
        unknown[0].others = unknown[1:]
        raise unknown[0]
    return formula


def _structured(model: StructuredModel, pointer: str) -> Formula:
    terms = [
        (Node("name", term, pointer=f"{pointer}/terms/{i}"),)
        if isinstance(term, str)
        else tuple(Node("name", n, pointer=f"{pointer}/terms/{i}/{j}") for j, n in enumerate(term))
        for i, term in enumerate(model.terms)
    ]
    outcome = Node("name", model.outcome, pointer=f"{pointer}/outcome")
    return formula_of(outcome, terms, model.intercept)


def frame_of(
    formulas: Sequence[Formula],
    table: Table,
    numeric: Iterable[str] = (),
    factors: Iterable[str] = (),
    keep: Flags | None = None,
) -> Frame:
    """The rows that are complete for every formula, and for the further columns."""
    mentions = [mention for formula in formulas for mention in formula.mentions()]
    coded = dict.fromkeys(name.text for name, as_factor in mentions if as_factor)
    plain = (name.text for name, as_factor in mentions if not as_factor)
    frame = table.complete(dict.fromkeys([*plain, *numeric]), coded | dict.fromkeys(factors), keep)
    for name in coded:
        whole, used = table.factor(name), set(frame.factors[name].labels)
        if len(used) < len(whole.labels):
            seen = np.array([label in used for label in whole.labels])
            table.notices.append(unused_levels(whole, seen))
    return frame


def require_numeric_outcome(formula: Formula, frame: Frame, pointer: str = "/model") -> None:
    outcome = formula.outcome
    read = [frame.columns.get(name) for name in outcome.columns]
    if is_categorical(outcome, frame):
        read = [categories_of(outcome, frame)]
    for column in read:
        if isinstance(column, Categorical) and len(frame):
            raise RefusalError(
                "outcome_not_numeric",
                f"The outcome {quoted(column.name)} is categorical, with levels "
                f"{listed(column.labels, 3)}. For two levels use /v1/regression/logistic. If it "
                'holds numbers, declare it in variables with "type": "numeric".',
                outcome.pointer or pointer,
                column.name,
                position=outcome.position,
            )


def term_positions(formula: Formula, wanted: Sequence[str], pointer: str = "/keep") -> list[int]:
    """Where the named terms stand. Spacing, backticks and the order within `a:b` are free."""
    spelt = {frozenset(v.spelling for v in term): i for i, term in enumerate(formula.terms)}
    plain = {
        ":".join(v.text if v.kind == "name" else v.spelling for v in term): index
        for index, term in enumerate(formula.terms)
    }

    def position(text: str, at: str) -> int:
        try:
            (term,) = read_formula(f"{formula.outcome.spelling} ~ {text}").terms
            return spelt[frozenset(variable.spelling for variable in term)]
        except (RefusalError, ValueError, KeyError):
            detail = f"The model has no term {quoted(text)}. {suggestion(text, plain)}"
            raise RefusalError("invalid_request", detail, at) from None

    return [
        plain[text] if text in plain else position(text, f"{pointer}/{index}")
        for index, text in enumerate(wanted)
    ]
