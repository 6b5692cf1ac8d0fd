"""How well fitted probabilities separate events from non-events."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, Self

import numpy as np
from scipy import special

from betahat.core.arrays import Flags, Floats

#: The most points that a ROC curve is given with.
ROC_POINTS = 256


def is_positive(chances: Floats, threshold: float) -> Flags:
    """A probability at the threshold is positive, whichever way it was rounded."""
    return chances >= threshold * (1 - 1e-12)


@dataclass(frozen=True)
class Ranking:
    """The distinct linear predictors, ascending, with the events and non-events at each."""

    predictors: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, outcome: Floats, predictor: Floats) -> Self:
        order = np.argsort(predictor)
        ordered = predictor[order]
        ranked = ordered.round(9)  # two groups with one rate tie, whatever their last digits
        starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
        events = np.add.reduceat(outcome[order], starts)
        return cls(ordered[starts], events, np.diff(starts, append=len(order)) - events)

    @cached_property
    def chances(self) -> Floats:
        return special.expit(self.predictors)

    @cached_property
    def auc(self) -> float:
        """The chance that an event outranks a non-event, ties counting half. Never flipped."""
        return float(self.events @ _share_below(self.others) / self.events.sum())

    def auc_interval(self, level: float) -> tuple[float, float]:
        """DeLong, DeLong and Clarke-Pearson's (1988), as `pROC::ci.auc`."""
        variance = 0.0
        for own, placements in (
            (self.events, _share_below(self.others)),
            (self.others, 1 - _share_below(self.events)),
        ):
            count = own.sum()
            spread = own @ np.square(placements - self.auc)
            variance += spread / (count * (count - 1)) if count > 1 else nan
        margin = -special.ndtri((1 - level) / 2) * variance**0.5
        lower, upper = np.clip([self.auc - margin, self.auc + margin], 0, 1).tolist()
        return lower, upper


def _share_below(counts: Floats) -> Floats:
    share: Floats = (counts.cumsum() - counts / 2) / counts.sum()
    return share


def classification(ranking: Ranking, threshold: float, level: float) -> dict[str, Any]:
    """The wire's `classification` block."""
    chances, events, others = ranking.chances, ranking.events, ranking.others
    missed, rejected = np.append(0, events.cumsum()), np.append(0, others.cumsum())
    sensitivity, specificity = 1 - missed / missed[-1], rejected / rejected[-1]
    thresholds = np.concatenate([[0], (chances[1:] + chances[:-1]) / 2, [1]])
    # In whole numbers, so that of equally good thresholds the lowest always wins.
    best = int(np.argmax(rejected * missed[-1] - missed * rejected[-1]))
    travelled = specificity + 1 - sensitivity
    shown = np.arange(len(thresholds))
    if len(shown) > ROC_POINTS:
        marks = np.searchsorted(travelled, np.linspace(0, 2, ROC_POINTS - 1))
        shown = np.unique(np.append(marks.clip(0, shown[-1]), best))
    cut = np.count_nonzero(~is_positive(chances, threshold))
    true_positive, false_positive = missed[-1] - missed[cut], rejected[-1] - rejected[cut]
    count, auc = missed[-1] + rejected[-1], ranking.auc
    lower, upper = ranking.auc_interval(level)
    return {
        "threshold": threshold,
        "true_positive": int(true_positive),
        "false_positive": int(false_positive),
        "true_negative": int(rejected[cut]),
        "false_negative": int(missed[cut]),
        "accuracy": (true_positive + rejected[cut]) / count,
        "sensitivity": true_positive / missed[-1],
        "specificity": specificity[cut],
        "precision": true_positive / (true_positive + false_positive),
        "brier": (events @ np.square(1 - chances) + others @ np.square(chances)) / count,
        "auc": auc,
        "auc_ci_lower": lower,
        "auc_ci_upper": upper,
        "discrimination": "excellent" if auc >= 0.8 else "acceptable" if auc >= 0.7 else "poor",
        "best_threshold": thresholds[best],
        "roc": {
            "threshold": thresholds[shown],
            "sensitivity": sensitivity[shown],
            "specificity": specificity[shown],
        },
    }
