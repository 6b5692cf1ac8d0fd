"""Correlations in words."""

from betahat.core.basics.correlations import pair_name
from betahat.present import apa
from betahat.present.text import prose, statistics
from betahat.present.text.prose import listing
from betahat.present.text.statistics import equals, joined
from betahat_schemas.basics.correlations import (
    CorrelationInference,
    CorrelationPair,
    CorrelationsReply,
    CorrelationSummary,
    CorrelationSummaryReply,
)
from betahat_schemas.explained import Text

_SYMBOLS = {"pearson": "r", "spearman": "rₛ", "kendall": "τ"}


def pairs(spec: object, reply: CorrelationsReply, source: object) -> Text:
    level, rows = reply.confidence_level, reply.pairs
    is_adjusted = len(rows) > 1 and reply.adjust != "none"
    is_partial = bool(reply.controls) and (reply.controls != "others" or len(rows) > 1)
    symbol = "partial " * is_partial + _SYMBOLS[reply.method]
    strings = []
    for index, pair in enumerate(rows):
        string = _string(pair, symbol, pair.n, level)
        if is_adjusted and apa.known(pair.p_adjusted):
            string = joined(string, apa.p(pair.p_adjusted, "adjusted p"))
        if reply.bootstrap:
            entry = reply.bootstrap.pairs[index]
            limits = [apa.bounded(entry.ci_lower), apa.bounded(entry.ci_upper)]
            string = joined(string, statistics.bootstrap_interval(entry, limits, level))
        strings.append(string)
    shown = prose.clearest(range(len(rows)), [pair.p_value for pair in rows])
    held = "the other variables" if reply.controls == "others" else listing(reply.controls)
    sentences = [
        f"{'A ' * (len(rows) == 1)}{reply.method.title()} {'partial ' * is_partial}"
        + (
            "correlation was computed between"
            if len(rows) == 1
            else "correlations were computed among"
        )
        + f" {listing(reply.matrix.columns)} in {prose.cases(reply.sample)}"
        + (f", holding {held} constant." if is_partial else "."),
        "Each pair used the cases that had both values." * (len({pair.n for pair in rows}) > 1),
        _hypothesis(reply.null_value, reply.alternative),
        f"The p-values were adjusted by {prose.ADJUSTMENTS[reply.adjust]}." if is_adjusted else "",
        statistics.resamples(reply.bootstrap),
        prose.criterion(level),
    ]
    if len(shown) < len(rows):
        found = sum(prose.is_significant(pair.p_adjusted, level) for pair in rows)
        sentences.append(f"Of {len(rows):,} pairs, {found:,} {prose.was(found)} significant.")
    for index in shown:
        pair = rows[index]
        between = f" between {pair.x} and {pair.y}"
        sentences.append(_finding(pair, between, pair.p_adjusted, strings[index], reply))
    if len(rows) == 1:
        sentences.append(_direction(rows[0], reply))
    sentences.append(prose.omitted(len(rows) - len(shown), "pair"))
    sentences.append(prose.caution((rows[i].p_adjusted for i in shown), level, reply.null_value))
    names = [pair_name(pair.x, pair.y) for pair in rows]
    headline = "; ".join(f"{names[index]}: {strings[index]}" for index in shown)
    return Text(
        apa=headline if len(rows) > 1 else strings[0],
        terms=dict(zip(names, strings, strict=True)),
        summary=prose.paragraph(sentences),
    )


def summary(spec: CorrelationSummary, reply: CorrelationSummaryReply, source: object) -> Text:
    level = reply.confidence_level
    if spec.other is None:
        string = _string(reply, "r", reply.n, level)
        finding = _finding(reply, f" in {reply.n:,} cases", reply.p_value, string, reply)
    else:
        limits = reply.ci_lower, reply.ci_upper
        string = statistics.bounded_estimate("Δr", reply.estimate, *limits, level)
        string = joined(string, statistics.t_test(reply))
        samples = (spec.r, spec.n), (spec.other.r, spec.other.n)
        first, second = (f"r = {apa.bounded(r)}, n = {n}" for r, n in samples)
        finding = (
            f"The first sample had {_size(reply, spec.r)} ({first}). Its difference from that of "
            f"the second ({second}) was {prose.significance(reply.p_value, level)}, {string}."
        )
    sentences = [
        finding,
        _hypothesis(reply.null_value, reply.alternative),
        prose.criterion(level),
        prose.caution([reply.p_value], level, reply.null_value),
    ]
    return Text(apa=string, terms={}, summary=prose.paragraph(sentences))


def _string(row: CorrelationInference, symbol: str, count: int, level: float) -> str:
    if not apa.known(row.estimate):
        return "undefined"
    has_df = apa.known(row.df)
    symbol = f"{symbol}({apa.degrees(row.df)})" if has_df else symbol
    return joined(
        statistics.bounded_estimate(symbol, row.estimate, row.ci_lower, row.ci_upper, level),
        "" if has_df else f"n = {count}",
        equals("z", apa.fixed(row.statistic)) if row.test.endswith("z") else "",
        apa.p(row.p_value) if apa.known(row.p_value) else "",
    )


def _size(row: CorrelationInference, r: float | None) -> str:
    if row.direction is None:
        return "a correlation of zero"
    strength = "perfect" if r in (1, -1) else str(row.strength).replace("_", " ")
    return f"a {strength} {row.direction} correlation"


def _finding(
    row: CorrelationInference,
    scope: str,
    p_value: float | None,
    string: str,
    reply: CorrelationsReply | CorrelationSummaryReply,
) -> str:
    if not apa.known(row.estimate):
        return f"The correlation{scope} was undefined."
    size = _size(row, row.estimate)
    if not apa.known(p_value):
        return f"The sample had {size}{scope}, {string}."
    if prose.is_significant(p_value, reply.confidence_level) and not reply.null_value:
        return f"There was {size}{scope}, which was statistically significant, {string}."
    verdict = prose.significance(p_value, reply.confidence_level)
    what = f"whose difference from {apa.bounded(reply.null_value)}" if reply.null_value else "which"
    return f"The sample had {size}{scope}, {what} was {verdict}, {string}."


def _direction(pair: CorrelationPair, reply: CorrelationsReply) -> str:
    if reply.null_value or not prose.is_significant(pair.p_value, reply.confidence_level):
        return ""
    way = "higher" if pair.direction == "positive" else "lower"
    gist = f"Higher {pair.x} tended to go with {way} {pair.y}"
    if reply.method != "pearson" or not apa.known(pair.r_squared):
        return f"{gist}."
    variance = "the variance that the controls left" if reply.controls else "their variance"
    return f"{gist}, and the two shared {apa.percent(pair.r_squared)} of {variance}."


def _hypothesis(null_value: float, alternative: str) -> str:
    if alternative == "two_sided":
        return ""
    side = "above" if alternative == "greater" else "below"
    value = apa.bounded(null_value) if null_value else "zero"
    return f"Testing was one-sided, for a value {side} {value}."
