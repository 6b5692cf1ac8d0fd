"""Describing and correlating."""

from typing import Any

from betahat_schemas.base import Spec

SPECS: tuple[type[Spec[Any]], ...] = ()
