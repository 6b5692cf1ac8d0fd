"""Fitting and building regression models."""

from typing import Any

from betahat_schemas.base import Spec

SPECS: tuple[type[Spec[Any]], ...] = ()
