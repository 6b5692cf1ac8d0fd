"""Plots of results, as Vega-Lite specs."""

from collections.abc import Callable, Mapping
from typing import Any

from betahat.core import budget
from betahat.present.plots import bayes, building, correlations, distributions, effects, fits, power
from betahat.present.plots.vega import Drawn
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
from betahat_schemas.plots import Plots
from betahat_schemas.power.plan import PowerReply
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.outliers import Screening
from betahat_schemas.regression.robust import RobustFit
from betahat_schemas.regression.stepwise import Selection
from betahat_schemas.regression.validation import Validation

#: For each kind of reply, and its subclasses, the function that draws it from its source.
_DRAWERS: Mapping[type, Callable[[Any, Any], Drawn]] = {
    LinearFit: fits.linear,
    LogisticFit: fits.logistic,
    RobustFit: fits.robust,
    LinearComparison: building.comparison,
    LogisticComparison: building.comparison,
    Selection: building.selection,
    Validation: building.validation,
    Screening: building.screening,
    DescribeReply: distributions.described,
    TTestReply: distributions.t_test,
    CorrelationsReply: correlations.correlations,
    CorrelationSummaryReply: correlations.summary,
    PowerReply: power.power,
    BayesMeanReply: bayes.mean,
    BayesTTestReply: bayes.t_test,
    BayesCorrelationReply: bayes.correlation,
    BayesRegressionReply: bayes.regression,
    BayesHypothesesReply: bayes.hypotheses,
    MarginalMeansReply: effects.marginal_means,
    SlopesReply: effects.slopes,
    LinearHypothesesReply: effects.hypotheses,
}


def plots_of(spec: Spec[Any], reply: object, table: Table, source: object) -> Plots:
    """The plots of one result. `source` holds what the reply does not, such as residuals."""
    budget.claim(seconds=2e-3, pointer="/include")
    draw = next(_DRAWERS[kind] for kind in type(reply).__mro__ if kind in _DRAWERS)
    return Plots.model_validate(draw(reply, source))
