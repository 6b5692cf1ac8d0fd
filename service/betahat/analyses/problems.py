"""Refusals as problem details."""

from betahat.core.problems import RefusalError
from betahat_schemas.problems import Mistake, Problem

PROBLEM_JSON = "application/problem+json"

#: Every code that is not listed is a 422.
STATUSES = {
    "invalid_json": 400,
    "unauthorized": 401,
    "not_found": 404,
    "method_not_allowed": 405,
    "too_large": 413,
    "unsupported_media_type": 415,
    "internal_error": 500,
    "busy": 503,
    "timeout": 504,
}


def problem_of(refusal: RefusalError) -> Problem:
    """The reply to a refused request."""
    more = f" ({len(refusal.others)} more in errors.)" if refusal.others else ""
    return Problem(
        type=f"urn:betahat:problem:{refusal.code}",
        title=refusal.code.replace("_", " ").capitalize().replace("json", "JSON"),
        status=STATUSES.get(refusal.code, 422),
        detail=refusal.detail + more,
        code=refusal.code,
        errors=[Mistake.model_validate(mistake) for mistake in (refusal, *refusal.others)],
    )


def internal_error(cause: str = "The service failed on this request.") -> RefusalError:
    """A failure that is not the caller's doing."""
    cure = "If it happens again, give the service's operator the X-Request-ID of this reply."
    return RefusalError("internal_error", f"{cause} {cure}")
