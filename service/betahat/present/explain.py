"""Adds the blocks that `include` asks for to a finished reply."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from betahat.core import budget
from betahat.present import plots, r_code, text
from betahat.present.plots.vega import Drawn
from betahat.present.r_code.syntax import Lines, script
from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.basics.correlations import CorrelationsReply, CorrelationSummaryReply
from betahat_schemas.basics.describe import DescribeReply
from betahat_schemas.basics.t_test import TTestReply
from betahat_schemas.bayes.correlation import BayesCorrelationReply
from betahat_schemas.bayes.hypotheses import BayesHypothesesReply
from betahat_schemas.bayes.mean import BayesMeanReply
from betahat_schemas.bayes.regression import BayesRegressionReply
from betahat_schemas.bayes.t_test import BayesTTestReply
from betahat_schemas.effects.hypotheses import LinearHypothesesReply
from betahat_schemas.effects.means import MarginalMeansReply
from betahat_schemas.effects.slopes import SlopesReply
from betahat_schemas.explained import Explained, Text
from betahat_schemas.plots import Plots
from betahat_schemas.power.plan import PowerReply
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.outliers import Screening
from betahat_schemas.regression.robust import RobustFit
from betahat_schemas.regression.stepwise import Selection
from betahat_schemas.regression.validation import Validation


class _Writers(NamedTuple):
    """`source` holds what the reply does not, such as residuals."""

    #: From the spec, the reply and the source.
    text: Callable[[Any, Any, Any], Text]
    #: From the reply and the source.
    plots: Callable[[Any, Any], Drawn]
    #: From the spec, the reply, the table and the source.
    r_code: Callable[[Any, Any, Table, Any], Lines]


_COMPARISON = _Writers(
    text.building.comparison, plots.building.comparison, r_code.building.comparison
)
#: For each kind of reply, and its subclasses.
_WRITERS: Mapping[type, _Writers] = {
    LinearFit: _Writers(text.regression.linear, plots.fits.linear, r_code.regression.fit),
    LogisticFit: _Writers(text.regression.logistic, plots.fits.logistic, r_code.regression.fit),
    RobustFit: _Writers(text.regression.robust, plots.fits.robust, r_code.regression.robust),
    LinearComparison: _COMPARISON,
    LogisticComparison: _COMPARISON,
    Selection: _Writers(
        text.building.selection, plots.building.selection, r_code.building.selection
    ),
    Validation: _Writers(
        text.building.validation, plots.building.validation, r_code.building.validation
    ),
    Screening: _Writers(
        text.building.screening, plots.building.screening, r_code.building.screening
    ),
    MarginalMeansReply: _Writers(
        text.effects.means, plots.effects.marginal_means, r_code.stored.means
    ),
    SlopesReply: _Writers(text.effects.slopes, plots.effects.slopes, r_code.stored.slopes),
    LinearHypothesesReply: _Writers(
        text.effects.hypotheses, plots.effects.hypotheses, r_code.stored.hypotheses
    ),
    DescribeReply: _Writers(
        text.descriptions.describe, plots.distributions.described, r_code.basics.describe
    ),
    TTestReply: _Writers(
        text.descriptions.t_test, plots.distributions.t_test, r_code.basics.t_test
    ),
    CorrelationsReply: _Writers(
        text.correlations.pairs, plots.correlations.correlations, r_code.correlations.pairs
    ),
    CorrelationSummaryReply: _Writers(
        text.correlations.summary, plots.correlations.summary, r_code.correlations.summary
    ),
    PowerReply: _Writers(text.power.plan, plots.power.power, r_code.power.plan),
    BayesMeanReply: _Writers(text.bayes.mean, plots.bayes.mean, r_code.bayes.mean),
    BayesTTestReply: _Writers(text.bayes.t_test, plots.bayes.t_test, r_code.bayes.t_test),
    BayesCorrelationReply: _Writers(
        text.bayes.correlation, plots.bayes.correlation, r_code.bayes.correlation
    ),
    BayesRegressionReply: _Writers(
        text.bayes.regression, plots.bayes.regression, r_code.bayes.regression
    ),
    BayesHypothesesReply: _Writers(
        text.bayes.hypotheses, plots.bayes.hypotheses, r_code.stored.informative
    ),
}


def explain(spec: Spec[Any], reply: Explained, table: Table, source: Any) -> None:
    """Fill in `text`, `plots` and `r_code`, where they were asked for.

    Whole fits inside a reply come first, each with its own solution from the list `source`.
    """
    for index, fit in enumerate(_nested(reply)):
        # Outlier screening that flags nothing has two fits, and one solution behind both.
        explain(spec, fit, table, source[min(index, len(source) - 1)])
    write = next(_WRITERS[kind] for kind in type(reply).__mro__ if kind in _WRITERS)
    asked = getattr(spec, "include", ())
    if "text" in asked:
        reply.text = write.text(spec, reply, source)
    if "plots" in asked:
        budget.claim(seconds=2e-3, pointer="/include")
        reply.plots = Plots.model_validate(write.plots(reply, source))
    if "r_code" in asked:
        reply.r_code = script(write.r_code(spec, reply, table, source))


def _nested(reply: Explained) -> list[Explained]:
    fields = (value if isinstance(value, list) else [value] for value in vars(reply).values())
    return [fit for items in fields if items and isinstance(items[0], Explained) for fit in items]
