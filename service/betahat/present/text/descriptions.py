"""Descriptive statistics and t-tests in words."""

from collections.abc import Iterator, Sequence

from betahat.present import apa
from betahat.present.layout import spelt_group
from betahat.present.text import prose, statistics
from betahat.present.text.prose import amount, counted, label, listing
from betahat.present.text.statistics import equals, joined
from betahat_schemas.basics.describe import (
    CategoricalSummary,
    ColumnSummary,
    DescribeReply,
    NumericSummary,
)
from betahat_schemas.basics.t_test import GroupSummary, MeansSpec, TTest, TTestReply
from betahat_schemas.explained import Text


def describe(spec: object, reply: DescribeReply, source: object) -> Text:
    entries: list[NumericSummary | CategoricalSummary] = [*reply.numeric, *reply.categorical]
    terms = {
        _name(entry): _moments(entry) if isinstance(entry, NumericSummary) else _counts(entry)
        for entry in entries
    }
    shown = entries[: prose.MOST_DESCRIBED]
    sentences = [
        f"The data described were {prose.cases(reply.sample)}.",
        *(_described(entry, terms[_name(entry)]) for entry in shown),
        prose.omitted(len(entries) - len(shown), "summary", "summaries"),
        *_screening(entries, reply.numeric),
    ]
    headline = "; ".join(f"{_name(entry)}: {terms[_name(entry)]}" for entry in shown)
    headline = headline or f"N = {reply.sample.n_used}"
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _name(entry: ColumnSummary) -> str:
    return f"{entry.column} ({spelt_group(entry.group)})" if entry.group else entry.column


def _moments(entry: NumericSummary) -> str:
    spread = apa.number(entry.sd) + " days" * (entry.type == "date" and apa.known(entry.sd))
    return joined(equals("M", _value(entry, entry.mean)), equals("SD", spread), f"n = {entry.n}")


def _value(entry: NumericSummary, value: float | None) -> str:
    return apa.date(value) if entry.type == "date" and apa.known(value) else apa.number(value)


def _counts(entry: CategoricalSummary) -> str:
    if not entry.n:
        return "n = 0"
    levels = entry.levels
    if len(levels) > 6:
        levels = sorted(levels, key=lambda level: -level.count)
    shares = [
        f"{label(row.level)} (n = {row.count}, {apa.percent(row.proportion or 0)})"
        for row in levels[:6]
    ]
    return listing(shares + [""] * (len(levels) - len(shares)))


def _described(entry: NumericSummary | CategoricalSummary, string: str) -> str:
    if not entry.n:
        return f"There were no values of {_name(entry)}."
    if isinstance(entry, CategoricalSummary):
        return f"The levels of {_name(entry)} were {string}."
    low, middle, high = (_value(entry, v) for v in (entry.min, entry.median, entry.max))
    if entry.min == entry.max:
        return f"Every value of {_name(entry)} was {low} (n = {entry.n})."
    shape = ""
    if apa.known(entry.skewness) and abs(entry.skewness) > 1:
        side = "right" if entry.skewness > 0 else "left"
        shape = f" and were skewed to the {side} (skewness = {apa.fixed(entry.skewness)})"
    return f"Values of {_name(entry)} ran from {low} to {high} (Mdn = {middle}, {string}){shape}."


def _screening(entries: Sequence[ColumnSummary], numeric: list[NumericSummary]) -> Iterator[str]:
    findings = {
        "Values were missing from {}.": [(e.column, e.missing) for e in entries],
        "Values lay outside the possible range in {}.": [
            (e.column, len(e.out_of_range_rows)) for e in numeric
        ],
        "Values lay more than 1.5 interquartile ranges beyond the quartiles in {}.": [
            (e.column, len(e.outlier_rows)) for e in numeric
        ],
    }
    for sentence, counts in findings.items():
        totals: dict[str, int] = {}
        for column, count in counts:
            totals[column] = totals.get(column, 0) + count
        if found := [f"{name} ({counted(n, 'case')})" for name, n in totals.items() if n]:
            yield sentence.format(listing(found))


def t_test(spec: TTest, reply: TTestReply, source: object) -> Text:
    level = reply.confidence_level
    effect = statistics.estimate("d", reply.cohens_d, reply.d_ci_lower, reply.d_ci_upper, level)
    headline = joined(statistics.t_test(reply), effect)
    kind = {"paired": "A paired-samples", "one_sample": "A one-sample"}.get(
        reply.design, "An independent-samples" if reply.equal_variances else "Welch's"
    )
    symbol = "M" if reply.design == "one_sample" else "mean difference"
    estimate = statistics.estimate(symbol, reply.estimate, reply.ci_lower, reply.ci_upper, level)
    way = "higher" if reply.estimate and reply.estimate > reply.null_value else "lower"
    if not prose.is_significant(reply.p_value, level):
        relations = {"two_sided": "different from", "greater": "higher than", "less": "lower than"}
        relation = f"not significantly {relations[reply.alternative]}"
    else:
        relation = f"significantly {way} than"
    first, second = compared(spec, reply.design, reply.groups, reply.null_value)
    sentences = [
        f"{kind} t test{' (one-sided)' * (reply.alternative != 'two_sided')} found that {first} "
        f"was {relation} {second}, {statistics.t_test(reply)}, {estimate}.",
        f"The size of the difference in the sample was {reply.magnitude}, {effect}.",
        f"The test used {prose.cases(reply.sample)}."
        if reply.sample and reply.sample.n_dropped
        else "",
        prose.criterion(level),
        prose.caution([reply.p_value], level, reply.null_value),
    ]
    terms = {reply.contrast: joined(estimate, statistics.t_test(reply))}
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def compared(
    spec: MeansSpec[object], design: str, groups: Sequence[GroupSummary], null_value: float
) -> tuple[str, str]:
    """The two things that a t-test compares, each with its descriptive statistics."""
    first, *rest = (
        f"({joined(f'M = {apa.number(g.mean)}', equals('SD', apa.number(g.sd)), f'n = {g.n}')})"
        for g in groups
    )
    mean = "the mean" if spec.outcome is None else f"the mean of {spec.outcome}"
    if design == "paired":
        return f"{mean} minus {spec.paired_with} {first}", amount(null_value)
    if design == "one_sample":
        return f"{mean} {first}", amount(null_value)
    one, other = (
        g.label if spec.group is None else f"{spec.group} {label(g.label)}" for g in groups
    )
    if null_value:
        return f"{mean} for {one} {first} minus that for {other} {rest[0]}", amount(null_value)
    return f"{mean} for {one} {first}", f"that for {other} {rest[0]}"
