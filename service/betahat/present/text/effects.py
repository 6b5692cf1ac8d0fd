"""Marginal means, slopes and hypotheses in words."""

from collections.abc import Mapping
from math import inf

from betahat.core.effects.fitted import Fitted
from betahat.core.effects.slopes import SlopeSource
from betahat.present import apa
from betahat.present.text import prose, statistics
from betahat.present.text.prose import label, listing
from betahat.present.text.statistics import joined
from betahat.present.text.variables import Outcome
from betahat_schemas.effects.common import GridReply, ModelReply
from betahat_schemas.effects.hypotheses import HypothesisTest, LinearHypothesesReply
from betahat_schemas.effects.means import MarginalMeansReply, MeansContrast
from betahat_schemas.effects.slopes import JohnsonNeyman, SlopesReply
from betahat_schemas.explained import Text


def means(spec: object, reply: MarginalMeansReply, fitted: Fitted) -> Text:
    level, rows, contrasts = reply.confidence_level, reply.means, reply.contrasts
    form = statistics.bounded_estimate if fitted.is_logistic else statistics.estimate
    symbol = "P" if fitted.is_logistic else "M"
    strings = [
        form(symbol, row.estimate, row.ci_lower, row.ci_upper, level) or "not estimable"
        for row in rows
    ]
    tests = [_contrast(row, level) for row in contrasts]
    terms = {_key(None, row.at): s for row, s in zip(rows, strings, strict=True)}
    keys = [_key(row.contrast, row.at) for row in contrasts]
    shown = prose.clearest(range(len(contrasts)), [row.p_adjusted for row in contrasts])
    what = f"Marginal means of {reply.scale}"
    if fitted.is_logistic:
        what = f"Marginal probabilities that {reply.scale} was {label(reply.event or '')}"
    listed = zip(rows[: prose.MOST_DESCRIBED], strings, strict=False)
    methods = dict.fromkeys(
        prose.ADJUSTMENTS[r.adjust]
        for r in contrasts
        if r.p_adjusted != r.p_value and apa.known(r.p_value)
    )
    sentences = [
        f"{what} were estimated by {listing([*reply.of, *reply.by])}{_held(reply, fitted)}.",
        "; ".join(f"for {_point(row.at, fitted)}, {s}" for row, s in listed).replace("f", "F", 1)
        + ".",
        prose.omitted(len(rows) - prose.MOST_DESCRIBED, "mean"),
        f"The p-values were adjusted by {listing(list(methods))}." if methods else "",
        prose.criterion(level),
        *(_compared(contrasts[index], tests[index], level, fitted) for index in shown),
        prose.omitted(len(contrasts) - len(shown), "contrast"),
        prose.caution((contrasts[index].p_adjusted for index in shown), level),
    ]
    main = [(keys[index], tests[index]) for index in shown] or list(terms.items())
    headline = "; ".join(f"{key}: {string}" for key, string in main[: prose.MOST_DESCRIBED])
    terms |= zip(keys, tests, strict=True)
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _contrast(row: MeansContrast, level: float) -> str:
    if not apa.known(row.estimate):
        return "not estimable"
    if apa.known(row.odds_ratio_ci_upper):
        odds = row.odds_ratio, row.odds_ratio_ci_lower, row.odds_ratio_ci_upper
        estimate = statistics.estimate("OR", *odds, level)
    else:
        estimate = statistics.estimate(
            "difference", row.estimate, row.ci_lower, row.ci_upper, level
        )
    return joined(estimate, statistics.t_test(row.model_copy(update={"p_value": row.p_adjusted})))


def _compared(row: MeansContrast, string: str, level: float, fitted: Fitted) -> str:
    what = f"The contrast {label(row.contrast)}"
    what += f" for {_point(row.at, fitted)}" if row.at else ""
    if not apa.known(row.estimate):
        return f"{what} could not be estimated."
    return f"{what} was {prose.verdict(row.estimate, row.p_adjusted, level)}, {string}."


def slopes(spec: object, reply: SlopesReply, source: SlopeSource) -> Text:
    level, rows, fitted = reply.confidence_level, reply.slopes, source.fitted
    strings = [
        joined(
            statistics.estimate("b", row.estimate, row.ci_lower, row.ci_upper, level),
            statistics.t_test(row),
        )
        or "not estimable"
        for row in rows
    ]
    keys = [_key(row.term, row.at) for row in rows]
    titles = [f"{row.term}{' for ' * bool(row.at)}{_point(row.at, fitted)}" for row in rows]
    shown = prose.clearest(range(len(rows)), [row.p_value for row in rows])
    by = f" by {listing(reply.by)}" if reply.by else ""
    sentences = [
        f"Slopes of {_predicted(reply)} on {listing(reply.of)} were estimated{by}"
        f"{_held(reply, fitted)}.",
        prose.criterion(level),
    ]
    outcome = fitted.design.formula.outcome
    scale = Outcome(outcome, fitted.design.name_of(outcome), fitted.is_logistic)
    for index in shown:
        row = rows[index]
        what = f"For {_point(row.at, fitted)}, the" if row.at else "The"
        what += f" slope of {row.term}"
        if not apa.known(row.estimate):
            sentences.append(f"{what} could not be estimated.")
            continue
        verdict = prose.verdict(row.estimate, row.p_value, level)
        if prose.is_significant(row.p_value, level):
            unit = "day" if fitted.inputs[row.term].type == "date" else "unit"
            verdict += f" ({scale.change(row.estimate)} per {unit})"
        sentences.append(f"{what} was {verdict}, {strings[index]}.")
    sentences += [
        prose.omitted(len(rows) - len(shown), "slope"),
        _regions(reply.johnson_neyman, fitted) if reply.johnson_neyman else "",
        prose.caution((rows[index].p_value for index in shown), level),
    ]
    return Text(
        apa="; ".join(f"{titles[index]}: {strings[index]}" for index in shown),
        terms=dict(zip(keys, strings, strict=True)),
        summary=prose.paragraph(sentences),
    )


def _regions(found: JohnsonNeyman, fitted: Fitted) -> str:
    """Where the slope is significant, within the moderator's observed range."""
    name, edges = found.moderator, [-inf, *found.bounds, inf]
    regions = []
    for low, high, is_significant in zip(edges, edges[1:], found.significant, strict=False):
        if is_significant and high > found.min and low < found.max:
            start, end = (_value(name, edge, fitted) for edge in (low, high))
            regions.append(
                {
                    (True, True): f"between {start} and {end}",
                    (True, False): f"above {start}",
                    (False, True): f"below {end}",
                    (False, False): "anywhere in that range",
                }[low > found.min, high < found.max]
            )
    extent = " to ".join(_value(name, edge, fitted) for edge in (found.min, found.max))
    where = f"where {name} was {' or '.join(regions)}" if regions else "nowhere"
    return (
        f"Over the observed range of {name} ({extent}), the Johnson-Neyman method found the slope "
        f"significant {where}."
    )


def hypotheses(spec: object, reply: LinearHypothesesReply, fitted: Fitted) -> Text:
    level, rows = reply.confidence_level, reply.tests
    terms = {row.hypothesis: _test(row, level, fitted) or "not testable" for row in rows}
    shown = prose.clearest(rows, [row.p_value for row in rows])
    sentences = [
        f"Wald tests were run on the coefficients of the model of {_predicted(reply)} "
        f"({prose.counted(fitted.count, 'case')})"
        + (", with no adjustment for their number." if len(rows) > 1 else "."),
        prose.criterion(level),
    ]
    for row in shown:
        name, is_clear = label(row.hypothesis), prose.is_significant(row.p_value, level)
        if not apa.known(row.p_value):
            sentences.append(f"The hypothesis {name} could not be tested.")
            continue
        kind, verb = (
            ("null", "rejected") if row.alternative == "two_sided" else ("one-sided", "supported")
        )
        verdict = verb if is_clear else f"not {'significantly ' * (kind != 'null')}{verb}"
        sentences.append(f"The {kind} hypothesis {name} was {verdict}, {terms[row.hypothesis]}.")
    sentences.append(prose.omitted(len(rows) - len(shown), "test"))
    if prose.caution((row.p_value for row in shown), level):
        sentences.append("Failing to reject a null hypothesis does not show that it is true.")
    headline = "; ".join(f"{row.hypothesis}: {terms[row.hypothesis]}" for row in shown)
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _test(row: HypothesisTest, level: float, fitted: Fitted) -> str:
    if row.df_numerator is not None:
        return statistics.joint_test(row.statistic, row.p_value, row.df_numerator, fitted.fit.df)
    estimate = statistics.estimate("difference", row.estimate, row.ci_lower, row.ci_upper, level)
    return joined(estimate, statistics.t_test(row))


def _predicted(reply: ModelReply) -> str:
    if reply.event is None:
        return str(reply.scale)
    return f"the log odds that {reply.scale} was {label(reply.event)}"


def _held(reply: GridReply, fitted: Fitted) -> str:
    """What was done with the variables that results are not given by."""
    shown = reply.by if isinstance(reply, SlopesReply) else [*reply.of, *reply.by]
    rest = {name: values for name, values in reply.at.items() if name not in shown}
    fixed = [f"{n} at {_value(n, v[0], fitted)}" for n, v in rest.items() if len(v) == 1]
    averaged = [name for name, values in rest.items() if len(values) > 1]
    clauses = [f"with {listing(fixed)}"] * bool(fixed)
    clauses += [f"averaging equally over {listing(averaged)}"] * bool(averaged)
    return "".join(f", {clause}" for clause in clauses)


def _value(name: str, value: float | str, fitted: Fitted) -> str:
    if isinstance(value, str):
        return label(value)
    return apa.date(value) if fitted.inputs[name].type == "date" else apa.number(value)


def _point(at: Mapping[str, float | str], fitted: Fitted) -> str:
    return listing(
        [
            f"{name} {'= ' * (not isinstance(v, str))}{_value(name, v, fitted)}"
            for name, v in at.items()
        ]
    )


def _key(name: str | None, at: Mapping[str, float | str]) -> str:
    """A row's name in `terms`. Numbers keep enough digits to tell rows apart."""
    point = ", ".join(f"{n} = {v if isinstance(v, str) else f'{v:.10g}'}" for n, v in at.items())
    return point if name is None else f"{name} ({point})" if at else name
