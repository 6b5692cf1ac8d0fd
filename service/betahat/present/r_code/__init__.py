"""The `r_code` block: a script that reproduces a result from the data frame `data`.

A script leaves out what is null in the reply, since R would stop there. What it works out by hand
goes by the reply's names. `make crosscheck` runs these scripts.
"""

from collections.abc import Callable, Mapping
from typing import Any

from betahat.present.r_code import basics, bayes, building, correlations, power, regression, stored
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
from betahat_schemas.explained import Explained
from betahat_schemas.power.plan import PowerReply
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.outliers import Screening
from betahat_schemas.regression.robust import RobustFit
from betahat_schemas.regression.stepwise import Selection
from betahat_schemas.regression.validation import Validation

_WRITERS: Mapping[type[Explained], Callable[[Any, Any, Table, Any], Lines]] = {
    LinearFit: regression.fit,
    LogisticFit: regression.fit,
    RobustFit: regression.robust,
    LinearComparison: building.comparison,
    LogisticComparison: building.comparison,
    Selection: building.selection,
    Validation: building.validation,
    Screening: building.screening,
    MarginalMeansReply: stored.means,
    SlopesReply: stored.slopes,
    LinearHypothesesReply: stored.hypotheses,
    DescribeReply: basics.describe,
    TTestReply: basics.t_test,
    CorrelationsReply: correlations.pairs,
    CorrelationSummaryReply: correlations.summary,
    PowerReply: power.plan,
    BayesMeanReply: bayes.mean,
    BayesTTestReply: bayes.t_test,
    BayesCorrelationReply: bayes.correlation,
    BayesRegressionReply: bayes.regression,
    BayesHypothesesReply: stored.informative,
}


def r_code_of(spec: Spec[Any], reply: Explained, table: Table, source: Any) -> str:
    """The script of one result."""
    writer = next(_WRITERS[kind] for kind in type(reply).__mro__ if kind in _WRITERS)
    return script(writer(spec, reply, table, source))
