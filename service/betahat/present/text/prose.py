"""The small change of English: lists, counts, and paragraphs."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from betahat.present import apa
from betahat_schemas.data import Sample

T = TypeVar("T")

#: A summary describes at most this many rows of a table.
MOST_DESCRIBED = 8
ADJUSTMENTS = {
    "tukey": "Tukey's method",
    "holm": "Holm's method",
    "bonferroni": "the Bonferroni method",
    "fdr": "the Benjamini-Hochberg method",
}


def listing(items: Sequence[str], most: int = 6) -> str:
    """`a, b, and c`, cut short where it is long."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    return " and ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])}, and {items[-1]}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 case`, `1,046 cases`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def was(count: int) -> str:
    return "was" if count == 1 else "were"


def label(level: str) -> str:
    """A level in quotation marks, so that it cannot be read as part of the sentence."""
    return f"“{level if len(level) <= 60 else level[:59] + '…'}”"


def amount(value: float) -> str:
    """A number that the caller chose, as it was typed."""
    return f"{value:z.12g}"


def cases(sample: Sample) -> str:
    """How many rows were used, and left out."""
    used, lost = counted(sample.n_used, "case"), sample.n_dropped
    return f"{used} ({lost:,} of {sample.n_total:,} {was(lost)} left out)" if lost else used


def is_significant(p_value: float | None, confidence_level: float) -> bool:
    return apa.known(p_value) and p_value < 1 - confidence_level


def significance(p_value: float | None, confidence_level: float) -> str:
    """`statistically significant`, or its denial."""
    denial = "" if is_significant(p_value, confidence_level) else "not "
    return f"{denial}statistically significant"


def verdict(estimate: float, p_value: float | None, confidence_level: float) -> str:
    """An estimate's sign and significance. One that is not significant is given no sign."""
    sign = "negative" if estimate < 0 else "positive" if estimate else "zero"
    if not apa.known(p_value):
        return sign
    words = significance(p_value, confidence_level)
    return f"{sign} and {words}" if is_significant(p_value, confidence_level) else words


def caution(p_values: Iterable[float | None], confidence_level: float, null: float = 0) -> str:
    """A sentence against reading a result that is not significant as proof of the null."""
    if not any(apa.known(p) and not is_significant(p, confidence_level) for p in p_values):
        return ""
    value = amount(null) if null else "zero"
    return f"A result that is not significant does not show that the true value is {value}."


def alpha(value: float) -> str:
    digits = f"{value:.6g}".removeprefix("0")
    return f"α = {digits:0<3}"


def criterion(confidence_level: float) -> str:
    """A sentence that gives the significance level, unless it is the usual one."""
    is_usual = confidence_level == 0.95
    return "" if is_usual else f"Significance was judged at {alpha(1 - confidence_level)}."


def clearest(rows: Sequence[T], p_values: Sequence[float | None]) -> list[T]:
    """The few rows with the smallest p-values, in their own order."""
    ranked = sorted(range(len(rows)), key=lambda i: p if apa.known(p := p_values[i]) else 2)
    return [rows[index] for index in sorted(ranked[:MOST_DESCRIBED])]


def omitted(count: int, noun: str, plural: str | None = None) -> str:
    """A sentence for the rows that a summary has no room for."""
    more = counted(count, f"more {noun}", plural and f"more {plural}")
    return f"The table lists {more}." if count > 0 else ""


def paragraph(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))
