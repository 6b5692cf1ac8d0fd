"""Reports on a factor's coding."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from betahat.analyses.findings import Findings
from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.columns import CustomCoding, label_of
from betahat.core.design.coding import coding_of, sums_to_zero
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted
from betahat.tables.levels import core_coding, tidy
from betahat.tables.table import Table
from betahat_schemas.basics.contrasts import ContrastCheck

Rows = Mapping[str, Sequence[float] | Floats]


def run(spec: ContrastCheck, table: Table) -> Findings:
    wanted = core_coding(spec.coding)
    labels = _labels(spec, wanted)
    kind, given = ("codes", {}) if isinstance(wanted, str) else (wanted.kind, wanted.rows)
    sides: dict[str, Rows] = {}
    notices = []
    try:
        coding = coding_of(labels, wanted)
        sides["codes"] = dict(zip(coding.names, coding.codes, strict=True))
        sides["contrasts"] = dict(zip(coding.names, coding.weights, strict=True))
    except RefusalError as refusal:
        notices.append(Notice(refusal.code, f"A regression would refuse this. {refusal.detail}"))
    checked = sides[kind] = {**sides.get(kind, {}), **given}
    products = _dot_products(np.array(list(checked.values())))
    is_centred = all(map(sums_to_zero, checked.values()))
    fields = {
        "levels": labels,
        "codes": sides.get("codes"),
        "estimates": sides.get("contrasts"),
        "sum_to_zero": is_centred,
        "orthogonal": is_centred and not np.triu(products, 1).any(),
        "dot_products": {
            name: dict(zip(checked, row, strict=True))
            for name, row in zip(checked, products.tolist(), strict=True)
        },
    }
    return Findings(fields, notices)


def _labels(spec: ContrastCheck, coding: str | CustomCoding) -> list[str]:
    """The levels' labels, unless the request is of a shape that nothing can be said of."""
    size = max(len(spec.levels), 0 if isinstance(coding, str) else len(coding.rows))
    budget.require("max_design_columns", size, "levels or contrasts", "/levels")
    budget.claim(seconds=size**2 * 1e-6, memory=size**2 * 300)
    # A whole number can be too large for a float.
    labels = [str(v) if type(v) is int else label_of(tidy(v)) for v in spec.levels]
    if twice := [label for label, count in Counter(labels).items() if count > 1]:
        raise RefusalError("invalid_request", f"levels lists {listed(twice)} twice.", "/levels")
    if isinstance(coding, CustomCoding):
        for name, row in coding.rows.items():
            if len(row) != len(labels) or max(map(abs, row)) > 1e70:
                detail = f"{quoted(name)} needs {len(labels)} numbers within ±1e70, one per level."
                pointer = pointer_to("coding", coding.kind, name)
                raise RefusalError("invalid_contrast", detail, pointer)
    return labels


def _dot_products(rows: Floats) -> Floats:
    """Zero to the same rounding as a sum of weights is: that of fractions typed to many digits."""
    products = rows @ rows.T
    lengths = np.sqrt(products.diagonal())
    return np.where(np.abs(products) > 1e-8 * np.outer(lengths, lengths), products, 0.0)
