"""Comparison, stepwise selection, cross-validation and outlier screening in words."""

from collections.abc import Iterator, Sequence
from math import inf

from betahat.present import apa
from betahat.present.text import prose, statistics
from betahat.present.text.prose import counted, listing
from betahat.present.text.statistics import equals, joined
from betahat_schemas.explained import Explained, Text
from betahat_schemas.regression.comparison import (
    ComparisonStep,
    LinearComparison,
    LinearComparisonStep,
    LogisticComparison,
)
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.outliers import LinearScreening, LogisticScreening
from betahat_schemas.regression.stepwise import LinearSelection, LogisticSelection
from betahat_schemas.regression.validation import LinearValidation, LogisticValidation

Fit = LinearFit | LogisticFit

_DIRECTIONS = {"both": "Stepwise", "backward": "Backward", "forward": "Forward"}
_RULES = {
    "mahalanobis": "Mahalanobis distance",
    "leverage": "leverage",
    "cooks_distance": "Cook's distance",
}


def comparison(spec: object, reply: LinearComparison | LogisticComparison, source: object) -> Text:
    models: Sequence[Fit] = reply.models
    first, count = models[0], reply.sample.n_used
    steps = {f"Step {i}": _step(step, count) for i, step in enumerate(reply.steps, 2)}
    kind = "logistic" if isinstance(first, LogisticFit) else "linear"
    sentences = [
        f"A hierarchical {kind} regression compared {len(models)} models of {_outcome(first)} in "
        f"the same {prose.cases(reply.sample)}.",
        prose.criterion(first.confidence_level),
        f"Step 1 had {listing(_terms(first)) or 'an intercept alone'}, {_own(first).apa}.",
    ]
    shown = prose.clearest(range(len(steps)), [step.p_value for step in reply.steps])
    for index in shown:
        name = f"Step {index + 2}"
        move = _move(models[index], models[index + 1], reply.steps[index])
        sentences.append(f"{name} {move}, {steps[name]}.")
    sentences.append(prose.omitted(len(steps) - len(shown), "step"))
    weights = [model.akaike_weight for model in reply.models]
    if len(defined := list(filter(apa.known, weights))) == len(weights):
        sentences.append(
            f"The model at Step {defined.index(max(defined)) + 1} had the lowest AIC, with an "
            f"Akaike weight of {apa.bounded(max(defined))}."
        )
    sentences.append(prose.caution((s.p_value for s in reply.steps), first.confidence_level))
    terms = {"Step 1": _own(first).apa, **steps}
    headline = "; ".join(f"{name}: {string}" for name, string in terms.items())
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _step(step: ComparisonStep, count: int) -> str:
    share = step.delta_r_squared if isinstance(step, LinearComparisonStep) else None
    df_residual = step.df_residual if isinstance(step, LinearComparisonStep) else inf
    test = statistics.joint_test(step.statistic, step.p_value, abs(step.df), df_residual, count)
    criteria = (
        equals("ΔAIC", apa.fixed(step.delta_aic)),
        equals("ΔBIC", apa.fixed(step.delta_bic)),
    )
    return joined(equals("ΔR²", apa.bounded(share)), test or joined(*criteria)) or "no test"


def _move(before: Fit, after: Fit, step: ComparisonStep) -> str:
    old, new = (dict.fromkeys(_terms(fit)) for fit in (before, after))
    changes = {
        "added": listing([term for term in new if term not in old]),
        "removed": listing([term for term in old if term not in new]),
    }
    move = " and ".join(f"{verb} {terms}" for verb, terms in changes.items() if terms)
    move = move or "had the same terms"
    if not step.nested:
        return f"{move}; neither model contains the other, so there is no test between them"
    if not apa.known(step.p_value):
        return f"{move}, which {'could not be tested' if step.df else 'left the fit as it was'}"
    verb = "improve" if step.df > 0 else "worsen"
    verdict = f"did not significantly {verb} the fit"
    if prose.is_significant(step.p_value, after.confidence_level):
        verdict = f"significantly {verb.removesuffix('e')}ed the fit"
    if not apa.known(share := getattr(step, "delta_r_squared", None)):
        return f"{move}, which {verdict}"
    way = "more" if share >= 0 else "less"
    return (
        f"{move}, which accounted for {apa.percent(abs(share))} {way} of the variance and {verdict}"
    )


def selection(spec: object, reply: LinearSelection | LogisticSelection, source: object) -> Text:
    rule = reply.criterion.upper()
    if reply.criterion == "p_value":
        enter = [] if reply.direction == "backward" else [f"p < {reply.p_enter:g} to enter"]
        leave = [] if reply.direction == "forward" else [f"p > {reply.p_remove:g} to leave"]
        rule = f"p-value ({', '.join([*enter, *leave]).replace(' 0.', ' .')})"
    moves = [f"{'added' if s.action == 'add' else 'removed'} {s.term}" for s in reply.steps]
    path = "made no change to the model that it began with"
    if moves:
        path = listing(moves) if len(moves) <= 6 else f"took {len(moves)} steps"
        path += f", so the final model had {listing(reply.selected) or 'an intercept alone'}"
    final = _own(reply.final)
    sentences = [
        f"{_DIRECTIONS[reply.direction]} selection by {rule} {path}.",
        final.summary,
        "The terms were chosen with the same data that tested them, so the p-values are too small "
        "and the fit is optimistic; the model needs confirming in new data.",
    ]
    return Text(apa=final.apa, terms=final.terms, summary=prose.paragraph(sentences))


def validation(spec: object, reply: LinearValidation | LogisticValidation, source: object) -> Text:
    symbols = {"rmse": "RMSE", "mae": "MAE", "r_squared": "R²", "log_loss": "log loss"}
    symbols |= {"brier": "Brier score", "auc": "AUC", "accuracy": "accuracy"}
    terms = {
        name: joined(
            *(
                equals(symbols[key], apa.number(value))
                if key in ("rmse", "mae", "log_loss")
                else equals(symbols[key], apa.bounded(value))
                for key, value in getattr(reply, name)
            )
        )
        for name in ("validation", "training")
    }
    scheme = "leave-one-out" if reply.n_folds == reply.sample.n_used else f"{reply.n_folds}-fold"
    repeats = f", repeated {reply.repeats:,} times," if reply.repeats > 1 else ""
    model = reply.model if len(reply.model) <= 200 else f"{reply.model[:199]}…"
    if isinstance(reply, LinearValidation):
        share = reply.validation.r_squared
        gist = "The model predicted held-out cases no better than the overall mean did"
        if apa.known(share) and share > 0:
            gist = f"The model accounted for {apa.percent(share)} of the variance in held-out cases"
    else:
        gist = f"The model classified {apa.percent(reply.validation.accuracy or 0)} of held-out "
        gist += f"cases correctly at a threshold of {apa.bounded(reply.threshold)}"
    sentences = [
        f"The model {model} was assessed by {scheme} cross-validation{repeats} in "
        f"{prose.cases(reply.sample)}.",
        f"{gist}, {terms['validation']}.",
        f"In the cases that it was fitted to, {terms['training']}.",
        "The held-out figures are the better guide to how it would predict new cases.",
    ]
    return Text(apa=terms["validation"], terms=terms, summary=prose.paragraph(sentences))


def screening(spec: object, reply: LinearScreening | LogisticScreening, source: object) -> Text:
    rules = [
        f"{_RULES[name]} above {apa.number(rule.cutoff)} ({counted(rule.count, 'case')})"
        for name, rule in reply.rules
        if apa.known(rule.cutoff)
    ]
    whole, rest, flagged = reply.with_outliers, reply.without_outliers, len(reply.flagged_rows)
    met = f"met at least {reply.min_votes} of these criteria"
    terms = {"with_outliers": _own(whole).apa}
    sentences = [
        f"The {prose.cases(reply.sample)} in the model of {_outcome(whole)} were screened for "
        f"{listing(rules)}.",
        f"In all, {counted(flagged, 'case')} {met}."
        if flagged
        else f"No case {met}, so all were kept.",
        f"With every case, {terms['with_outliers']}.",
    ]
    if rest is None:
        sentences.append("The model could not be fitted without the flagged cases.")
    elif flagged:
        terms["without_outliers"] = _own(rest).apa
        sentences += [
            f"Without the flagged {'case' if flagged == 1 else 'cases'}, {_own(rest).apa}.",
            *_changed_conclusions(whole, rest),
            "Removing cases for fitting badly makes p-values too small, so both results should "
            "be reported.",
        ]
    headline = "; ".join(f"{name.replace('_', ' ')}: {string}" for name, string in terms.items())
    return Text(apa=headline, terms=terms, summary=prose.paragraph(sentences))


def _changed_conclusions(whole: Fit, rest: Fit) -> Iterator[str]:
    before, after = (
        {
            row.term: prose.is_significant(row.p_value, fit.confidence_level) * (row.estimate or 0)
            for row in fit.coefficients
            if row.model_term is not None
        }
        for fit in (whole, rest)
    )
    changes = {
        "became significant": [t for t, b in after.items() if b and not before.get(t)],
        "ceased to be significant": [t for t, b in before.items() if b and not after.get(t)],
        "changed sign": [t for t, b in before.items() if b * after.get(t, 0) < 0],
    }
    found = [f"{listing(terms)} {change}" for change, terms in changes.items() if terms]
    if found:
        yield f"On their removal, {'; '.join(found)}."
    elif before:
        yield "The same coefficients were significant either way."


def _own(fit: Explained) -> Text:
    """A nested fit's text, which is written before that of the reply around it."""
    assert fit.text is not None
    return fit.text


def _terms(fit: Fit) -> list[str]:
    return [test.term for test in fit.terms]


def _outcome(fit: Fit) -> str:
    if isinstance(fit, LogisticFit):
        return f"the odds that {fit.outcome} was {prose.label(fit.event)}"
    return fit.outcome
