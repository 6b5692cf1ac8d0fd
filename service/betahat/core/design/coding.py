"""How a factor's levels become design columns, and what each coefficient then estimates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import CustomCoding
from betahat.core.problems import RefusalError, quoted

_TRENDS = ("linear", "quadratic", "cubic", "quartic", "quintic")


@dataclass(frozen=True)
class Coding:
    """A row for each coefficient, and a column for each level."""

    names: Sequence[str]
    codes: Floats

    @cached_property
    def weights(self) -> Floats:
        """The weights on the level means that each coefficient estimates."""
        count = self.codes.shape[1]
        if count == 1:
            return np.zeros((1, 1))
        return _paired(self.codes)


def coding_of(labels: Sequence[str], coding: str | CustomCoding, reference: int = 0) -> Coding:
    """The design codes of a named or custom coding. Raises `invalid_contrast`, with no pointer."""
    count = len(labels)
    if count == 1:  # a constant column, which the fit reports as aliased
        return Coding(labels, np.ones((1, 1)))
    if isinstance(coding, CustomCoding):
        return _custom(labels, coding)
    level, row = np.arange(count), np.arange(count - 1)[:, None]
    match coding:
        case "helmert":
            codes = ((level == row) - (level >= row) / (count - row)).astype(float)
            return Coding([f"{label} vs later" for label in labels[:-1]], codes)
        case "reverse_helmert":
            codes = (level == row + 1) - (level <= row + 1) / (row + 2)
            return Coding([f"{label} vs earlier" for label in labels[1:]], codes)
        case "successive":
            names = [f"{labels[i + 1]} vs {labels[i]}" for i in range(count - 1)]
            return Coding(names, (level > row) - (count - 1 - row) / count)
        case "polynomial":
            higher = (f"degree {degree}" for degree in range(len(_TRENDS) + 1, count))
            return Coding([*_TRENDS[: count - 1], *higher], _trends(count))
    codes = (level == row + (row >= reference)).astype(float)
    if coding == "effect":
        codes[:, reference] = -1
    return Coding([label for i, label in enumerate(labels) if i != reference], codes)


def sums_to_zero(weights: Sequence[float] | Floats) -> bool:
    """Whether weights are a contrast, to the rounding of fractions typed to many digits."""
    return bool(abs(np.sum(weights)) <= 1e-8 * np.abs(weights).sum())


def _paired(rows: Floats) -> Floats:
    """Weights from codes, or codes from weights: with a constant, each is the other's inverse."""
    scales = np.abs(rows).max(axis=1, keepdims=True)
    inverse = np.linalg.inv(np.vstack([np.ones(rows.shape[1]), rows / scales])).T[1:]
    inverse[np.abs(inverse) < 1e-13 * np.abs(inverse).max(axis=1, keepdims=True)] = 0
    paired: Floats = inverse / scales
    return paired


def _trends(count: int) -> Floats:
    """R's `contr.poly`, by orthogonalising twice, which stays exact for any number of levels."""
    scores = np.arange(count) - (count - 1) / 2
    rows = np.full((count, count), count**-0.5)
    for degree in range(1, count):
        row = scores * rows[degree - 1]
        for _ in range(2):
            row -= (rows[:degree] @ row) @ rows[:degree]
        row = (row + (-1) ** degree * row[::-1]) / 2
        rows[degree] = row / np.linalg.norm(row)
    return rows[1:]


def _custom(labels: Sequence[str], coding: CustomCoding) -> Coding:
    count = len(labels)
    for name, row in coding.rows.items():
        if len(row) != count:
            detail = f"{quoted(name)} has {len(row)} numbers, but there are {count} levels."
            raise RefusalError("invalid_contrast", detail)
        if not 1e-30 < np.abs(row).max() < 1e30:
            detail = f"The numbers of {quoted(name)} are all zero, or too extreme to use."
            raise RefusalError("invalid_contrast", detail)
        if coding.kind == "contrasts" and not sums_to_zero(row):
            raise RefusalError(
                "invalid_contrast",
                f"The weights of {quoted(name)} sum to {sum(row):.3g} over the levels in use. "
                "Make them sum to 0 (whole numbers are easiest), or send design codes as codes.",
            )
    given = np.array(list(coding.rows.values()), dtype=float)
    if len(given) >= count:
        detail = f"{count} levels allow at most {count - 1} {coding.kind}, not {len(given)}."
        raise RefusalError("invalid_contrast", detail)
    spanned = np.vstack([np.ones(count), given / np.abs(given).max(axis=1, keepdims=True)])
    basis, triangle = np.linalg.qr(spanned.T, mode="complete")
    if len(lost := np.flatnonzero(np.abs(triangle.diagonal()) < 1e-8)):
        name = list(coding.rows)[lost[0] - 1]
        detail = f"{quoted(name)} is constant, or follows from the {coding.kind} before it."
        raise RefusalError("invalid_contrast", detail)
    rows = np.vstack([given, basis.T[len(spanned) :]])
    spare = (name for i in range(1, 2 * count) if (name := f"orthogonal {i}") not in coding.rows)
    names = [*coding.rows, *spare][: count - 1]
    return Coding(names, rows if coding.kind == "codes" else _paired(rows))
