"""Power analysis."""

from betahat.analyses.findings import Runners
from betahat.analyses.power import plans
from betahat_schemas.power.designs import AnovaPower, CorrelationPower, RegressionPower, TTestPower

RUNNERS: Runners = {
    TTestPower: plans.t_test,
    CorrelationPower: plans.correlation,
    AnovaPower: plans.anova,
    RegressionPower: plans.regression,
}
