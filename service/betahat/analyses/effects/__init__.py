"""Using a fitted model."""

from betahat.analyses.effects.hypotheses import hypotheses
from betahat.analyses.effects.means import marginal_means
from betahat.analyses.effects.predict import predict
from betahat.analyses.effects.slopes import slopes
from betahat.analyses.findings import Runners
from betahat_schemas.effects.hypotheses import LinearHypotheses
from betahat_schemas.effects.means import MarginalMeans
from betahat_schemas.effects.predict import Predict
from betahat_schemas.effects.slopes import Slopes

RUNNERS: Runners = {
    Predict: predict,
    MarginalMeans: marginal_means,
    Slopes: slopes,
    LinearHypotheses: hypotheses,
}
