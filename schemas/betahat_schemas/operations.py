"""Every POST operation: the analyses, and those that read files or gather analyses."""

from typing import Any

from betahat_schemas.analyses import AREAS
from betahat_schemas.base import Spec

SECTIONS: dict[str, tuple[type[Spec[Any]], ...]] = {**AREAS}

OPERATIONS: dict[str, type[Spec[Any]]] = {
    spec.path: spec for specs in SECTIONS.values() for spec in specs
}
