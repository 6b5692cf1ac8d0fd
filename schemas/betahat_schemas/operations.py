"""Every POST operation: the analyses, and those that read files or gather analyses."""

from typing import Any

from betahat_schemas.analyses import AREAS
from betahat_schemas.base import Spec
from betahat_schemas.batch import Batch
from betahat_schemas.datasets import ReadDataset
from betahat_schemas.report import WriteReport

SECTIONS: dict[str, tuple[type[Spec[Any]], ...]] = {
    **AREAS,
    "Files and batches": (ReadDataset, Batch, WriteReport),
}

OPERATIONS: dict[str, type[Spec[Any]]] = {
    spec.path: spec for specs in SECTIONS.values() for spec in specs
}
