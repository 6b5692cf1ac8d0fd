"""What the GET endpoints answer."""

from pydantic import Field

from betahat.api.settings import Limits
from betahat_schemas.base import Reply


class Health(Reply):
    """The service is up."""

    status: str = Field(description="Always `ok`: a service that is not ready answers 503.")


class StatedLimits(Limits, Reply):
    """The limits of this service. Each is a setting."""
