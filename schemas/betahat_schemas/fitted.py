"""A fitted model that callers store and send back."""

from betahat_schemas.base import Request


class FittedModel(Request):
    """A fitted model, with no rows in it. Store it, and send it back unchanged."""
