"""Decides by linear programming whether a binary outcome is separated (Konis 2007)."""

import numpy as np
import scipy

from betahat.core import budget
from betahat.core.arrays import Flags, Floats
from betahat.core.problems import RefusalError, listed
from betahat.core.regression.basis import Basis
from betahat.core.regression.model import Model

#: How many linear programs may go to finding the fewest terms to name.
_MOST_TRIES = 30


def refuse_if_separated(model: Model, basis: Basis, margins: Floats) -> None:
    """Raise `separation` if some direction moves rows only towards their own outcome.

    `margins` come from a stalled fit, and say which rows are likeliest to forbid a direction.
    """
    budget.claim(seconds=0.02 + model.columns.size * 1e-7)
    search = _Search(model, basis, margins)
    owners = np.array([-1 if term is None else term for _, term, _ in model.design.layout])
    owners = owners[basis.kept]
    blamed: list[int] = []
    while (used := search.columns(~np.isin(owners, blamed))) is not None:
        terms = set(owners[used].tolist()) - {-1}
        for term in sorted(terms, reverse=True):
            rest = [-1, *(terms - {term})]
            if len(terms) > 1 and search.columns(np.isin(owners, rest)) is not None:
                terms.remove(term)
        if not terms:
            break
        blamed += terms
    if blamed:
        names = [model.design.term_names[term] for term in sorted(blamed)]
        raise RefusalError(
            "separation",
            f"The outcome is predicted perfectly by {listed(names)}, in all rows or in some, so "
            'the maximum-likelihood estimates are infinite. Set "estimator": "firth", or merge '
            "rare levels, or remove the term.",
            column=model.design.formula.terms[min(blamed)][0].columns[0],
        )


class _Search:
    """Solves on a few rows, and adds those that the answer violates."""

    def __init__(self, model: Model, basis: Basis, margins: Floats) -> None:
        rows = model.columns[basis.kept]
        # Medians, unlike means, leave the bulk of the rows well scaled beside a wild value.
        for row in rows[int(model.intercept) :]:
            row -= np.median(row) if model.intercept else 0
            row /= np.median(np.abs(row[row != 0]))
        self.rows = rows * ((2 * model.outcome - 1) / np.abs(rows).max(axis=0).clip(1e-300))
        self.batch = 100 + 5 * basis.rank
        self.working = np.argsort(margins)[: self.batch]
        self.tries = 0

    def columns(self, allowed: Flags) -> Flags | None:
        """The columns of a sparse separating direction among the allowed, if there is one."""
        self.tries += 1
        if self.tries > _MOST_TRIES or not allowed.any():
            return None
        rows = self.rows[allowed]
        total = rows.sum(axis=1)
        while True:
            limits = -np.vstack([rows[:, self.working].T, total])
            program = scipy.optimize.linprog(
                np.ones(2 * len(rows)),
                A_ub=np.hstack([limits, -limits]),
                b_ub=np.append(np.zeros(len(self.working)), -len(self.working)),
                options={"primal_feasibility_tolerance": 1e-10},
            )
            if program.x is None:
                return None
            direction = program.x[: len(rows)] - program.x[len(rows) :]
            margins = direction @ rows
            violated = np.flatnonzero(margins < -1e-12 * np.abs(direction).sum())
            if not len(violated):
                used = np.zeros(len(allowed), bool)
                used[allowed] = np.abs(direction) > 1e-9 * np.abs(direction).max()
                return used
            violated = np.setdiff1d(violated, self.working)
            if not len(violated):  # the classes overlap, by less than the solver's tolerance
                return None
            worst = violated[np.argsort(margins[violated])[: self.batch]]
            self.working = np.append(self.working, worst)
