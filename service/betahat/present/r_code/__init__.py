"""The `r_code` block: a script that reproduces a result from the data frame `data`.

A script leaves out what is null in the reply, since R would stop there. What it works out by hand
goes by the reply's names. `make crosscheck` runs these scripts.
"""

from betahat.present.r_code import basics, bayes, building, correlations, power, regression, stored

__all__ = ["basics", "bayes", "building", "correlations", "power", "regression", "stored"]
