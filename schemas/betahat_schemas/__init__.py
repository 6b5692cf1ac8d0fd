"""The wire contract of betahat, and a client for it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from betahat_schemas.client import AsyncClient, Client, ProblemError

__all__ = ["AsyncClient", "Client", "ProblemError"]


def __getattr__(name: str) -> Any:
    # The service and the command line use the contract, and need not wait for httpx to load.
    if name in __all__:
        return getattr(import_module("betahat_schemas.client"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
