"""The `text` block: APA 7 strings, and a paragraph on what a result means.

Every statistic is read from the reply. The wording speaks of association, and never takes a result
that is not significant for proof of the null.
"""

from collections.abc import Callable, Mapping
from typing import Any

from betahat.present.text import (
    bayes,
    building,
    correlations,
    descriptions,
    effects,
    power,
    regression,
)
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
from betahat_schemas.power.plan import PowerReply
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.outliers import Screening
from betahat_schemas.regression.robust import RobustFit
from betahat_schemas.regression.stepwise import Selection
from betahat_schemas.regression.validation import Validation

_WRITERS: Mapping[type[Explained], Callable[[Any, Any, Any], Text]] = {
    LinearFit: regression.linear,
    LogisticFit: regression.logistic,
    RobustFit: regression.robust,
    LinearComparison: building.comparison,
    LogisticComparison: building.comparison,
    Selection: building.selection,
    Validation: building.validation,
    Screening: building.screening,
    MarginalMeansReply: effects.means,
    SlopesReply: effects.slopes,
    LinearHypothesesReply: effects.hypotheses,
    DescribeReply: descriptions.describe,
    TTestReply: descriptions.t_test,
    CorrelationsReply: correlations.pairs,
    CorrelationSummaryReply: correlations.summary,
    PowerReply: power.plan,
    BayesMeanReply: bayes.mean,
    BayesTTestReply: bayes.t_test,
    BayesCorrelationReply: bayes.correlation,
    BayesRegressionReply: bayes.regression,
    BayesHypothesesReply: bayes.hypotheses,
}


def text_of(spec: Spec[Any], reply: Explained, table: Table, source: Any) -> Text:
    """The reply in words. Whole fits inside it must have their text already."""
    writer = next(_WRITERS[kind] for kind in type(reply).__mro__ if kind in _WRITERS)
    return writer(spec, reply, source)
