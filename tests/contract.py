"""Checks requests and replies against the OpenAPI document."""

from functools import cache

from jsonschema_rs import Draft202012Validator

from betahat.api.openapi import document

DOCUMENT = document()


def resolved(part):
    """The part of the document that `part` is, or refers to."""
    if "$ref" not in part:
        return part
    _, _, kind, name = part["$ref"].split("/")
    return DOCUMENT["components"][kind][name]


def validator(schema):
    return Draft202012Validator({**schema, "components": DOCUMENT["components"]})


@cache
def _reply_validator(path, method, status, media_type):
    responses = DOCUMENT["paths"][path][method]["responses"]
    return validator(resolved(responses[str(status)])["content"][media_type]["schema"])


def assert_documented(reply):
    """An httpx reply has a status, media type and body that its operation lists."""
    media_type = reply.headers["content-type"].partition(";")[0]
    request = reply.request
    check = _reply_validator(
        request.url.path, request.method.lower(), reply.status_code, media_type
    )
    check.validate(reply.json() if media_type.endswith("json") else reply.text)
