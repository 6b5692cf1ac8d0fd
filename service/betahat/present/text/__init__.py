"""The `text` block: APA 7 strings, and a paragraph on what a result means.

Every statistic is read from the reply. The wording speaks of association, and never takes a result
that is not significant for proof of the null.
"""

from betahat.present.text import (
    bayes,
    building,
    correlations,
    descriptions,
    effects,
    power,
    regression,
)

__all__ = ["bayes", "building", "correlations", "descriptions", "effects", "power", "regression"]
