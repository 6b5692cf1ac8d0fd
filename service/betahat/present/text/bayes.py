"""Posteriors and Bayes factors in words."""

from collections.abc import Sequence
from math import exp, floor, log

from betahat.present import apa
from betahat.present.text import prose, statistics
from betahat.present.text.descriptions import compared
from betahat.present.text.prose import amount, counted, label, listing
from betahat.present.text.statistics import equals, joined
from betahat_schemas.bayes.correlation import BayesCorrelation, BayesCorrelationReply
from betahat_schemas.bayes.hypotheses import BayesHypothesesReply
from betahat_schemas.bayes.mean import BayesMean, BayesMeanReply, NormalPrior
from betahat_schemas.bayes.parts import BayesFactor, Posterior
from betahat_schemas.bayes.regression import BayesRegressionReply
from betahat_schemas.bayes.t_test import BayesTTest, BayesTTestReply
from betahat_schemas.explained import Text

_SIDES = {"two_sided": "", "greater": "positive ", "less": "negative "}


def mean(spec: BayesMean, reply: BayesMeanReply, source: object) -> Text:
    prior, posterior, level = reply.prior, reply.posterior, reply.confidence_level
    if isinstance(prior, NormalPrior):
        belief = f"a normal prior (M = {amount(prior.mean)}, SD = {amount(prior.sd)})"
    else:
        belief = f"a flat prior from {amount(prior.lower)} to {amount(prior.upper)}"
    spread = "unknown" if reply.sigma is None else f"known to be {amount(reply.sigma)}"
    headline = _posterior("Mdn", posterior, level)
    sentences = [
        f"The mean of {spec.outcome} was estimated from {prose.cases(reply.sample)} with {belief}, "
        f"taking the standard deviation as {spread}.",
        f"The sample mean was {apa.number(reply.estimate)}, and the posterior had {headline}.",
        f"Given the prior and the data, the mean lies in that interval with {apa.level(level)} "
        "probability.",
    ]
    return Text(apa=headline, terms={}, summary=prose.paragraph(sentences))


def t_test(spec: BayesTTest, reply: BayesTTestReply, source: object) -> Text:
    first, second = compared(spec, reply.design, reply.groups, reply.null_value)
    effect = _posterior("d", reply.posterior, reply.confidence_level)
    alternative = f"a {_SIDES[reply.alternative]}difference"
    sentences = [
        f"A Bayesian t test compared {first} with {second}, under a Cauchy prior on d of scale "
        f"{reply.prior_scale:.3g}.",
        _weighed(reply, alternative, "equality"),
        f"Supposing {alternative}, the posterior median was {effect}.",
        _sensitivity(reply.sensitivity),
    ]
    headline = joined(_factor(reply.log_bf10), effect)
    return Text(apa=headline, terms={reply.contrast: headline}, summary=prose.paragraph(sentences))


def correlation(spec: BayesCorrelation, reply: BayesCorrelationReply, source: object) -> Text:
    observed = joined(equals("r", apa.bounded(reply.r)), f"n = {reply.n}")
    between = "" if spec.x is None else f" between {spec.x} and {spec.y}"
    if not apa.known(reply.log_bf10):
        state = "undefined" if reply.r is None else "perfect"
        summary = f"The correlation{between} was {state} ({observed}), so it has no Bayes factor."
        return Text(apa=observed, terms={}, summary=summary)
    posterior, alternative = reply.posterior, f"a {_SIDES[reply.alternative]}correlation"
    limits = posterior.ci_lower, posterior.ci_upper, reply.confidence_level
    effect = statistics.bounded_estimate("ρ", posterior.median, *limits, "CrI")
    sentences = [
        f"The correlation{between} ({observed}) was tested under a stretched beta prior of width "
        f"{reply.prior_width:.3g}.",
        _weighed(reply, alternative, "independence"),
        f"Supposing {alternative}, the posterior median was {effect}.",
        _sensitivity(reply.sensitivity),
    ]
    headline = joined(observed, _factor(reply.log_bf10), effect)
    return Text(apa=headline, terms={}, summary=prose.paragraph(sentences))


def regression(spec: object, reply: BayesRegressionReply, source: object) -> Text:
    best, level = reply.models[0], reply.confidence_level
    headline = joined(
        equals("R²", apa.bounded(best.r_squared)),
        _factor(best.log_bf10),
        _probability("P(M | data)", best.posterior_probability),
    )
    inclusion = {
        row.term: joined(
            _probability("P(included | data)", row.posterior_probability), _factor(row.log_bf10)
        )
        for row in reply.inclusion
    }
    terms = {row.term: _posterior("b", row, level) or "not estimable" for row in reply.coefficients}
    terms |= {term: joined(terms.get(term, ""), string) for term, string in inclusion.items()}
    free = [row for row in reply.inclusion if apa.known(row.log_bf10)]
    shown = prose.clearest(free, [1 - row.posterior_probability for row in free])
    sentences = [
        f"A Bayesian regression weighed {counted(reply.model_count, 'model')} of {reply.outcome} "
        f"in {prose.cases(reply.sample)}, under a JZS prior of scale {reply.prior_scale:.3g}.",
        f"Every model had {listing(reply.keep)}." if reply.keep else "",
        f"The most probable model had {listing(best.terms) or 'an intercept alone'}, {headline}.",
        "Its Bayes factor is against the model with an intercept alone." * bool(best.terms),
        "Each term was weighed over all the models." * bool(shown),
        *(
            f"There was {_evidence(row.evidence, 'for', 'against')} including {row.term}, "
            f"{inclusion[row.term]}."
            for row in shown
        ),
        prose.omitted(len(free) - len(shown), "term"),
    ]
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def hypotheses(spec: object, reply: BayesHypothesesReply, source: object) -> Text:
    rows, several = reply.hypotheses, len(reply.hypotheses) > 1
    terms = {
        row.hypothesis: joined(
            _factor(row.log_bf_complement),
            _probability("P(H | data)", row.posterior_probability) * several,
        )
        or "not estimable"
        for row in rows
    }
    shown = prose.clearest(rows, [-(row.log_bf_unconstrained or 0) for row in rows])
    sentences = [
        f"Approximate adjusted fractional Bayes factors weighed "
        f"{counted(len(rows), 'hypothesis', 'hypotheses')} about the model of {reply.scale} "
        f"({counted(reply.n, 'case')}){', each' * several} against its complement.",
        *(
            f"There was {_evidence(row.evidence, 'for', 'against')} {label(row.hypothesis)}, "
            f"{terms[row.hypothesis]}."
            if row.evidence
            else f"The model could not weigh {label(row.hypothesis)}."
            for row in shown
        ),
        prose.omitted(len(rows) - len(shown), "hypothesis", "hypotheses"),
        "The probabilities suppose that one of these hypotheses is true." * several,
    ]
    headline = "; ".join(f"{row.hypothesis}: {terms[row.hypothesis]}" for row in shown)
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _posterior(symbol: str, posterior: Posterior, level: float) -> str:
    limits = posterior.ci_lower, posterior.ci_upper
    return statistics.estimate(symbol, posterior.median, *limits, level, "CrI")


def _probability(symbol: str, value: float | None) -> str:
    return apa.p(value, symbol) if apa.known(value) else ""


def _size(logarithm: float) -> str:
    """A Bayes factor from its logarithm, which holds those that a float cannot."""
    if abs(logarithm) < log(1e5):
        return apa.number(exp(logarithm))
    power = floor(logarithm / log(10) + 2e-4)  # so that 9.999 does not round to 10.00
    return apa.times_ten(exp(logarithm - power * log(10)) if abs(power) < 1e12 else 1, power)


def _factor(logarithm: float | None) -> str:
    return f"BF₁₀ = {_size(logarithm)}" if apa.known(logarithm) else ""


def _evidence(grade: str | None, alternative: str, null: str) -> str:
    strength, _, side = str(grade).partition("_for_")
    if not side:
        return f"no evidence either {alternative} or {null}"
    return f"{strength.replace('_', ' ')} evidence {null if side == 'null' else alternative}"


def _weighed(factor: BayesFactor, alternative: str, null: str) -> str:
    logarithm = factor.log_bf10 or 0.0
    winner, loser = (alternative, null) if logarithm >= 0 else (null, alternative)
    evidence = _evidence(factor.evidence, f"for {alternative}", f"for {null}")
    doubt = ", too little to decide between them" if abs(logarithm) < log(3) else ""
    return (
        f"There was {evidence}, {_factor(logarithm)}: the data were {_size(abs(logarithm))} times "
        f"as likely under {winner} as under {loser}{doubt}."
    )


def _sensitivity(factors: Sequence[BayesFactor]) -> str:
    if not (logs := [row.log_bf10 for row in factors if apa.known(row.log_bf10)]):
        return ""
    return (
        "With priors from a quarter to four times as wide, BF₁₀ ran from "
        f"{_size(min(logs))} to {_size(max(logs))}."
    )
