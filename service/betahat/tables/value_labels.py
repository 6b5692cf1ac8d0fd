"""Joins a file's value labels with what the request declares about the column."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from betahat.core.columns import Level, label_of
from betahat.core.problems import Notice, listed, quoted
from betahat.tables.levels import Lookup, find_level, tidy_all
from betahat.tables.source import Cells, RawColumn, Reading
from betahat_schemas.data import Variable


def with_value_labels(
    name: str, raw: RawColumn, labels: Mapping[Level, str], variable: Variable
) -> tuple[Variable, Notice | None]:
    """The declaration with the file's levels and labels, if they cover every remaining value.

    So a rating scale with only its ends labelled stays numeric. Whatever the request gives wins.
    """
    if isinstance(raw, Reading) or variable.type in ("numeric", "date") or variable.date_format:
        return variable, None
    values = tidy_all(raw.values) if isinstance(raw, Cells) else np.unique(raw[raw == raw]).tolist()
    missing = Lookup(variable.missing)
    labels = _distinct({code: text for code, text in labels.items() if missing.find(code) < 0})
    remaining = [v for v in values if v not in labels and v is not None and missing.find(v) < 0]
    if remaining or not labels:
        return variable, None
    levels, texts = list(labels), list(labels.values())
    if variable.levels:  # which may name a level by its label
        found = [find_level(levels, texts, level) for level in variable.levels]
        pairs = zip(found, variable.levels, strict=True)
        chosen = [(levels[i], texts[i]) if i >= 0 else (own, label_of(own)) for i, own in pairs]
        levels, texts = [level for level, _ in chosen], [text for _, text in chosen]
    merged = variable.model_copy(update={"levels": levels, "labels": variable.labels or texts})
    if variable.labels or texts == list(map(label_of, levels)):
        return merged, None
    message = (
        f"Column {quoted(name)} is categorical, with the file's value labels {listed(texts)}. "
        "To use its codes as numbers, set its type to numeric in variables."
    )
    return merged, Notice("file_guess", message, columns=[name])


def _distinct(labels: Mapping[Level, str]) -> dict[Level, str]:
    """Output names a level by its label, so a label that is blank or shared gains its code."""
    uses = Counter(labels.values())
    return {
        code: text if text and uses[text] == 1 else f"{text} ({label_of(code)})".lstrip()
        for code, text in labels.items()
    }
