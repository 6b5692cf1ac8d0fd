"""Turns Bayes factors into probabilities."""

import numpy as np

from betahat.analyses.findings import Findings
from betahat.core.bayes.evidence import updated
from betahat.tables.table import Table
from betahat_schemas.bayes.probabilities import BayesProbabilities


def run(spec: BayesProbabilities, table: Table) -> Findings:
    """Each posterior probability is in proportion to the prior one times the Bayes factor."""
    priors, posteriors = updated(spec.prior_probabilities, np.log(spec.bayes_factors))
    return Findings({"posterior_probabilities": posteriors, "prior_probabilities": priors})
