"""Predicts each row from a model that has not seen it."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats, Ints, chunks
from betahat.core.design.design import learn
from betahat.core.design.functions import evaluate
from betahat.core.problems import Notice, RefusalError
from betahat.core.regression.model import Model
from betahat.core.regression.reporting import Report
from betahat.core.regression.solution import Likelihood

MOST_FOLDS_LISTED = 1000


@dataclass(frozen=True)
class _HeldOut:
    """Each row's fold, its outcome, and its linear predictor: NaN where there is none."""

    folds: Ints
    outcome: Floats
    predictor: Floats


def random_folds(model: Model, count: int, generator: np.random.Generator) -> Ints:
    """Folds of nearly equal size that keep clusters whole, or else stratify a binary outcome."""
    clusters, events = model.rows.clusters, model.rows.events
    units = model.count if clusters is None else int(clusters.max()) + 1
    if count > units:
        detail = f"{count} folds need as many {'rows' if clusters is None else 'clusters'}."
        raise RefusalError("too_few_rows", f"{detail} There are {units}.", "/folds")
    order = generator.permutation(units)
    if clusters is None and events is not None:
        order = order[np.argsort(events[order], kind="stable")]
    folds = np.empty(units, np.intp)
    folds[order] = np.arange(units) % count
    return folds if clusters is None else folds[clusters]


def cross_validate(solution: Likelihood, partitions: list[Ints], threshold: float) -> Report:
    """`validation`, `training` and `folds`. Each partition numbers the rows' folds from 0."""
    model = solution.model
    weights = np.square(model.root_weights)
    relearn = _depends_on_learning(solution)
    runs = [_held_out(solution, folds, relearn) for folds in partitions]
    outcome = np.concatenate([run.outcome for run in runs])
    predictor = np.concatenate([run.predictor for run in runs])
    pooled, known = np.tile(weights, len(runs)), np.isfinite(predictor + outcome)
    if not known.any():
        raise RefusalError("too_few_rows", "No held-out row can be predicted from the other folds.")
    mean = float(np.average(outcome[known], weights=pooled[known]))

    def scored(rows: Any) -> dict[str, float]:
        return solution.accuracy(outcome[rows], predictor[rows], pooled[rows], mean, threshold)

    listed: list[dict[str, Any]] = []
    for repeat, run in enumerate(runs):
        wanted = min(int(run.folds.max()) + 1, MOST_FOLDS_LISTED - len(listed))
        for fold, rows in enumerate(_members(run.folds, wanted)):
            rows = rows[known[rows + repeat * model.count]] + repeat * model.count
            listed.append({"repeat": repeat, "fold": fold, "n": len(rows), **scored(rows)})
    overall = float(model.average(model.outcome))
    blocks = {
        "validation": scored(slice(None) if known.all() else known),
        "training": solution.accuracy(
            model.outcome, solution.predictor, weights, overall, threshold
        ),
        "folds": listed,
    }
    notices = []
    if lost := np.count_nonzero(~known):
        message = (
            f"{lost} held-out row(s) could not be predicted and are left out: the other folds lack "
            "their level, or a function is undefined for them."
        )
        notices.append(Notice("undefined", message))
    if not np.isfinite([value for fold in listed for value in fold.values()]).all():
        message = "Some folds are too small or too uniform for a measure of their own."
        notices.append(Notice("undefined", message))
    return Report(blocks, notices)


def _members(folds: Ints, count: int) -> list[Ints]:
    """The rows of each of the first `count` folds."""
    rows = np.flatnonzero(folds < count)
    rows = rows[np.argsort(folds[rows], kind="stable")]
    ends = np.bincount(folds[rows], minlength=count).cumsum().tolist()
    return [rows[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def _depends_on_learning(solution: Likelihood) -> bool:
    """Whether other centres, knots or bounds would give other predictions."""
    model, learnt = solution.model, solution.model.design.learnt
    formula = model.design.formula
    if not learnt:
        return False
    if any(c in formula.outcome.spelling or c.startswith(("ns(", "winsorize(")) for c in learnt):
        return True
    # Centring and scaling usually leave the span as it is. Learn from other rows, and see.
    some = np.random.default_rng(0).permutation(model.count)[: min(2 * model.count // 3, 1000)]
    try:
        other = learn(formula, model.rows.frame.take(some))[0]
    except RefusalError:
        return True
    if any(np.any(np.equal(other.learnt[call], learnt[call])) for call in learnt):
        return True
    # If a random blend of the new columns lies in the span, they all do.
    columns = other.matrix(model.rows.frame)
    sizes = np.linalg.norm(columns, axis=1).clip(1e-300)
    blend = (np.random.default_rng(0).uniform(1, 2, len(columns)) / sizes) @ columns
    blend *= solution.root_weights
    return not np.linalg.norm(solution.basis.remainders(blend)) < 1e-11 * np.linalg.norm(blend)


def _held_out(solution: Likelihood, folds: Ints, relearn: bool) -> _HeldOut:
    model, count = solution.model, int(folds.max()) + 1
    if not relearn and count == model.count and (closed := solution.left_out()) is not None:
        return _HeldOut(folds, model.outcome, closed)
    each = solution.refit_seconds
    budget.claim(seconds=count * (5 * each + 5e-4 if relearn else each), pointer="/folds")
    held = _HeldOut(folds, model.outcome.copy(), np.full(model.count, nan))
    alone = np.arange(count)
    if not relearn:
        rank, size = solution.basis.rank, max(2**22 // model.count, 1)
        masks = (folds != alone[part, None] for part in chunks(count, min(size, 512)))
        points = np.concatenate([solution.refit(mask.astype(float))[:, :rank] for mask in masks])
        steps = np.ascontiguousarray((points - solution.coordinates).T)
        held.predictor[:] = solution.predictor
        for step, row in zip(steps, solution.basis.rotate(model.columns), strict=True):
            held.predictor[:] += step[folds] * row
        alone = alone[np.isnan(points[:, 0])]
    for fold in alone.tolist():
        _learn_and_predict(solution, held, fold)
    return held


def _learn_and_predict(solution: Likelihood, held: _HeldOut, fold: int) -> None:
    rows, formula = solution.model.rows, solution.model.design.formula
    inside = held.folds == fold
    try:
        trained = solution.estimate(Model.learn(formula, rows.take(np.flatnonzero(~inside))))
    except RefusalError as refusal:
        refusal.detail = f"When fold {fold} is held out: {refusal.detail}"
        raise
    design, frame = trained.model.design, rows.frame.take(inside)
    columns = design.matrix(frame)
    predictor = trained.basis.predictor(columns, trained.fit.parameters)
    held.predictor[inside] = np.where(trained.fit.is_estimable(columns.T), predictor, nan)
    if rows.events is None:
        held.outcome[inside] = evaluate(formula.outcome, frame.columns, design.learnt)
